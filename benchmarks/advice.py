"""Prints random answers that change a program, to be read as a teacher would.

    python -m benchmarks advice COURSE -o answers.jsonl [--answers 50] [--seed 0] [--not-in FILE...]

Programs are drawn from each assignment in turn, and refactored with the `--sources`. Every
program tried is kept in the output file, from which a stopped run goes on. `--not-in` takes the
files of earlier runs, whose programs are then left out. docs/results.md has the figures.
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import TypeAdapter

from benchmarks.support import saved_rows
from benchmarks.support.arguments import parser_for
from benchmarks.support.programs import programs_in_turn
from unknot.core.settings import load_settings
from unknot.loop.runtime import Runtime
from unknot.refactor.pipeline import refactor
from unknot.refactor.results import Refactoring

Row = dict[str, Any]
_NO_HURRY = 3600  # seconds, so that a busy machine changes no answer
_ANSWER = TypeAdapter(Refactoring)


def changed(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row["steps"]]


def show(number: int, row: Row) -> None:
    print(f"\n===== {number}. {row['file']}: CC {row['before']['cc']} -> {row['after']['cc']}")
    for bug in row.get("likely_bugs", ()):
        print(f"-- Possible bug on line {bug['line']}: {bug['message']}")
    for each in (*row["steps"], *row["tips"]):
        print(f"-- {each['name']} ({each.get('source', 'tip')}): {each['lesson']}")
        print(each["diff"].split("\n", 2)[-1], end="")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("course", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--answers", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sources", default="rules,peers")
    parser.add_argument("--not-in", type=Path, nargs="+", default=[])
    options = parser.parse_args()
    rows = saved_rows.read(options.output)
    earlier = [row for file in options.not_in for row in saved_rows.read(file)]
    done = {row["file"] for row in (*rows, *earlier)}
    asked = {"sources": options.sources, "time_budget": _NO_HURRY}
    with (
        TemporaryDirectory() as cache,
        Runtime(load_settings(cache_dir=cache, refactor=asked)) as runtime,
    ):
        for file, source, assignment in programs_in_turn(runtime, options.course, options.seed):
            if len(changed(rows)) >= options.answers:
                break
            if (name := str(file.relative_to(options.course.resolve()))) not in done:
                answer = _ANSWER.dump_python(refactor(source, assignment, runtime), mode="json")
                rows.append({"file": name, **answer})
                saved_rows.append(options.output, rows[-1])
    for number, row in enumerate(changed(rows), 1):
        show(number, row)
    print(f"\n{len(changed(rows))} of {len(rows)} programs changed.")
