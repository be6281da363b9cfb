"""Refactors a seeded choice of a course's programs, one at a time, as a student would wait.

python benchmarks/refactoring.py COURSE COUNT RESULTS.jsonl [SERVER_URL]

Settings come from the environment. With a URL, the programs go to that `unknot serve --course`.
Run again, it goes on from RESULTS.jsonl.
"""

import json
import sys
import time
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from statistics import mean, median

import httpx
from programs import accepted_programs

from unknot.core.settings import load_settings
from unknot.loop.workshop import Workshop
from unknot.refactor.pipeline import refactor


def read(results: Path) -> list[dict]:
    return list(map(json.loads, results.read_text().splitlines())) if results.exists() else []


def run(course: Path, count: int, results: Path, url: str | None) -> None:
    done = {row["file"] for row in read(results)}
    with Workshop(load_settings(cache_size=0)) as workshop:
        programs = [p for p in accepted_programs(workshop, course, count) if str(p[0]) not in done]
        if programs and not url and "model" in workshop.settings.refactor.sources:
            workshop.engine.start()
        for file, source, assignment in programs:
            started = time.perf_counter()
            if url:
                job = {"code": source.saved, "assignment": assignment.name}
                answer = (
                    httpx.post(f"{url}/v1/refactor", json=job, timeout=None)
                    .raise_for_status()
                    .json()
                )
            else:
                answer = asdict(refactor(source, assignment, workshop))
            row = {"file": str(file), "seconds": time.perf_counter() - started} | answer
            with results.open("a") as out:
                print(json.dumps(row), file=out)


def report(rows: list[dict]) -> None:
    before, after = (mean(row[key]["cc"] for row in rows) for key in ("before", "after"))
    seconds = [row["seconds"] for row in rows]
    print(f"improved {sum(row['status'] == 'improved' for row in rows)} of {len(rows)}")
    print(f"lower CC in {sum(row['after']['cc'] < row['before']['cc'] for row in rows)}")
    print(f"mean CC {before:.2f} -> {after:.2f} ({after / before - 1:.1%})")
    print(f"seconds a program: mean {mean(seconds):.1f}, median {median(seconds):.1f}")
    print("answers by", dict(Counter(row["source"] for row in rows)))
    fates = (c["fate"] for row in rows for c in row["candidates"] if c["source"] == "model")
    print("the model's candidates", {str(fate): n for fate, n in Counter(fates).most_common()})


if __name__ == "__main__":
    run(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]), (*sys.argv, None)[4])
    report(read(Path(sys.argv[3])))
