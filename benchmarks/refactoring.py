"""Refactors a seeded choice of a course's programs, one at a time, as a student would wait.

python -m benchmarks refactoring COURSE COUNT RESULTS.jsonl [SERVER_URL [CLIENTS]]

Settings come from the environment. With a URL, the programs go to that `unknot serve --course`.
CLIENTS of them go at once. Run again, it goes on from RESULTS.jsonl.
"""

import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict
from pathlib import Path
from statistics import mean, median

import httpx

from benchmarks.support.arguments import parser_for
from benchmarks.support.programs import Program, chosen_programs
from benchmarks.support.saved_rows import append, read
from unknot.core.settings import load_settings
from unknot.loop.runtime import Runtime
from unknot.refactor.pipeline import refactor


def run(course: Path, count: int, results: Path, url: str | None, clients: int) -> None:
    done = {row["file"] for row in read(results)}
    with Runtime(load_settings(cache_size=0)) as runtime:
        programs = [p for p in chosen_programs(runtime, course, count) if str(p[0]) not in done]
        if programs and not url and "model" in runtime.settings.refactor.sources:
            runtime.engine.start()

        def ask(program: Program) -> dict:
            file, source, assignment = program
            started = time.perf_counter()
            if url:
                job = {"code": source.saved, "assignment": assignment.name}
                reply = httpx.post(f"{url}/v1/refactor", json=job, timeout=None)
                answer = reply.raise_for_status().json()
            else:
                answer = asdict(refactor(source, assignment, runtime))
            return {"file": str(file), "seconds": time.perf_counter() - started} | answer

        with ThreadPoolExecutor(clients) as pool:
            for asked in as_completed([pool.submit(ask, program) for program in programs]):
                append(results, asked.result())


def report(rows: list[dict]) -> None:
    before, after = (mean(row[key]["cc"] for row in rows) for key in ("before", "after"))
    seconds = [row["seconds"] for row in rows]
    print(f"improved {sum(row['status'] == 'improved' for row in rows)} of {len(rows)}")
    print(f"lower CC in {sum(row['after']['cc'] < row['before']['cc'] for row in rows)}")
    print(f"mean CC {before:.2f} -> {after:.2f} ({after / before - 1:.1%})")
    print(f"seconds a program: mean {mean(seconds):.1f}, median {median(seconds):.1f}")
    print(f"answered without the engine: {sum(row.get('degraded', 0) for row in rows)}")
    print("answers by", dict(Counter(row["source"] for row in rows)))
    fates = (c["fate"] for row in rows for c in row["candidates"] if c["source"] == "model")
    print("the model's candidates", {str(fate): n for fate, n in Counter(fates).most_common()})


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("course", type=Path)
    parser.add_argument("count", type=int)
    parser.add_argument("results", type=Path)
    parser.add_argument("url", nargs="?")
    parser.add_argument("clients", type=int, nargs="?", default=1)
    given = parser.parse_args()
    run(given.course, given.count, given.results, given.url, given.clients)
    report(read(given.results))
