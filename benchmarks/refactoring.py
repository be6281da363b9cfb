"""Refactors a seeded choice of a course's programs, one at a time, as a student would wait.

python -m benchmarks refactoring COURSE COUNT RESULTS.jsonl [SERVER_URL [CLIENTS]]

Settings come from the environment. With a URL, the programs go to that `unknot serve --course`.
CLIENTS of them go at once. Run again, it goes on from RESULTS.jsonl.
"""

import time
from argparse import Namespace
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import nullcontext
from dataclasses import asdict
from itertools import islice, takewhile
from pathlib import Path
from statistics import mean, median

import httpx

from benchmarks.support.arguments import parser_for
from benchmarks.support.cuts import cut_in_cc
from benchmarks.support.other_checkout import refactoring_by
from benchmarks.support.programs import Program, programs_in_turn
from benchmarks.support.saved_rows import append, read
from unknot.core.settings import load_settings
from unknot.loop.runtime import Runtime
from unknot.refactor.pipeline import refactor
from unknot.refactor.search import complexity


def run(given: Namespace) -> None:
    done, url = {row["file"] for row in read(given.results)}, given.url
    with (
        Runtime(load_settings(cache_size=0)) as runtime,
        refactoring_by(given.beside) if given.beside else nullcontext() as other,
    ):
        every = programs_in_turn(runtime, given.course, given.seed)
        chosen = islice(
            (p for p in every if complexity(p[1].code)[0] >= given.least_cc), given.count
        )
        programs = [program for program in chosen if str(program[0]) not in done]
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
            row = {"file": str(file), "seconds": time.perf_counter() - started} | answer
            return row | ({"beside": other(source.saved, assignment.folder)} if other else {})

        with ThreadPoolExecutor(given.clients) as pool:
            for asked in as_completed([pool.submit(ask, program) for program in programs]):
                append(given.results, asked.result())


def report(rows: list[dict]) -> None:
    seconds = [row["seconds"] for row in rows]
    changed = [row for row in rows if row["steps"]]
    print(f"improved {len(changed)} of {len(rows)}")
    print(f"mean CC {mean(row['before']['cc'] for row in rows):.2f}, cut by {cut_in_cc(rows)}")
    print(f"before the model's first step: {cut_in_cc([*map(without_model, rows)])}")
    print(
        f"mean similarity of those changed: {mean([r['similarity'] for r in changed] or [1]):.2f}"
    )
    print(
        f"seconds: mean {mean(seconds):.1f}, median {median(seconds):.1f}, most {max(seconds):.1f}"
    )
    print(f"answered without the engine: {sum(row.get('degraded', 0) for row in rows)}")
    print("answers by", dict(Counter(row["source"] for row in rows)))
    fates = (c["fate"] for row in rows for c in row["candidates"] if c["source"] == "model")
    print("the model's candidates", {str(fate): n for fate, n in Counter(fates).most_common()})


def without_model(row: dict) -> dict:
    steps = takewhile(lambda step: step["source"] != "model", row["steps"])
    return row | {"after": {"cc": row["before"]["cc"] + sum(step["cc_change"] for step in steps)}}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("course", type=Path)
    parser.add_argument("count", type=int)
    parser.add_argument("results", type=Path)
    parser.add_argument("url", nargs="?")
    parser.add_argument("clients", type=int, nargs="?", default=1)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--least-cc", type=int, default=1, help="leave out simpler programs")
    parser.add_argument(
        "--beside", type=Path, help="another checkout, which gets each program next"
    )
    given = parser.parse_args()
    run(given)
    report(rows := read(given.results))
    if pairs := [row for row in rows if "beside" in row]:
        print("\nThis checkout, on the programs that both had:")
        report(pairs)
        print("\nThe other:")
        report([row["beside"] for row in pairs])
