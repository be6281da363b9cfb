"""The rules' time on programs of several lengths.

    python -m benchmarks long_programs REFACTORY [--lines 100 300 1000]

Each is made of accepted programs of a course with call tests. Their functions get a number each,
and each brings three of its tests. The settings are the default ones, with the rules alone.
"""

import ast
import re
import resource
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.support.arguments import parser_for
from benchmarks.support.programs import Program, programs_in_turn
from unknot.core.settings import load_settings
from unknot.core.source import Source, parse
from unknot.course.assignment import Assignment
from unknot.loop.runtime import Runtime
from unknot.refactor.pipeline import refactor


def joined(programs: Iterator[Program], lines: int) -> tuple[Source, Assignment]:
    code, tests = "", []
    for number, (_, source, task) in enumerate(programs):
        body = parse(source.code).body
        if task.prelude or not all(isinstance(node, ast.FunctionDef) for node in body):
            continue
        names = re.compile(rf"(?<![\w.])({'|'.join(node.name for node in body)})(?=\()")
        code += names.sub(rf"\1_{number}", source.code).strip() + "\n\n"
        for test in task.tests[:: len(task.tests) // 3][:3]:
            call = names.sub(rf"\1_{number}", test.given)
            tests.append(replace(test, name=f"{number}-{test.name}", given=call))
        if code.count("\n") >= lines:
            return Source(code), Assignment(tuple(tests))
    raise SystemExit("the course has too few programs of functions alone")


def cpu_seconds() -> float:
    return sum(sum(resource.getrusage(who)[:2]) for who in (0, resource.RUSAGE_CHILDREN))


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("course", type=Path)
    parser.add_argument("--lines", type=int, nargs="+", default=[100, 300, 1000])
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    first = None
    with Runtime(load_settings(cache_size=0, refactor={"sources": "rules"})) as runtime:
        for lines in given.lines:
            source, task = joined(programs_in_turn(runtime, given.course, given.seed), lines)
            started, cpu = time.monotonic(), cpu_seconds()
            answer = refactor(source, task, runtime)
            seconds = time.monotonic() - started
            print(
                f"{answer.before.loc} lines, {len(task.tests)} tests: {seconds:.1f} s, "
                f"{seconds / (first := first or seconds):.1f} times the first; "
                f"{cpu_seconds() - cpu:.1f} CPU seconds; "
                f"CC {answer.before.cc} to {answer.after.cc} in {len(answer.steps)} steps",
                *answer.notes,
                flush=True,
            )
