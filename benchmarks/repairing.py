"""Repair on a course's failing programs, in a seeded order that can be stopped at any point.

python -m benchmarks repairing COURSE FILE [--sources LIST] [--alone] [--count N] [--only TEXT]
                    [--after FILE]

FILE gains a line a program, and the figures are those of all its lines. Repairs of Refactory are
then compared with the reference on `valid_inputs.py`. With `--after`, only the programs that an
earlier run failed on are tried, the shortest first, and its rows stand for all the others.
"""

import os
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import fmean, median

from benchmarks.support.arguments import parser_for
from benchmarks.support.saved_rows import append, read
from benchmarks.support.valid_inputs import valid_inputs
from unknot.core.cache import digest
from unknot.core.settings import load_settings
from unknot.core.source import Source
from unknot.course.assignment import Assignment
from unknot.course.folder import load_assignment
from unknot.eval.programs import read_course
from unknot.eval.tasks import EvalStage, WorkItem
from unknot.eval.worker import repair_row
from unknot.gate.behaviour.runs import Trial, outcomes
from unknot.loop.runtime import Runtime
from unknot.peers import Classmates, classmates_for
from unknot.sandbox.compare import same_value

VALID_INPUTS = 100


def cpu() -> float:
    return sum(os.times()[:4])


def repair_one(course, program, runtime: Runtime, alone: bool) -> tuple[Assignment, dict]:
    assignment, classmates = read_assignment(course.folders[program.assignment], alone)
    source = course.source(program)
    task = WorkItem(
        EvalStage.REPAIR, source, assignment, program.digest, classmates, program.author
    )
    where = {"file": program.name, "assignment": program.assignment}
    return assignment, where | repair_row(task, runtime)


@cache
def read_assignment(folder: Path, alone: bool) -> tuple[Assignment, Classmates]:
    assignment = load_assignment(folder)
    if alone:
        return replace(assignment, reference=""), Classmates()
    return assignment, classmates_for(assignment, load_settings().peers)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("course", type=Path)
    parser.add_argument("file", type=Path)
    parser.add_argument("--sources", default="rules,peers")
    parser.add_argument("--alone", action="store_true", help="no classmates and no reference")
    parser.add_argument("--count", type=int, help="stop at this many programs")
    parser.add_argument("--only", default="", help="programs whose path holds this text")
    parser.add_argument("--after", type=Path, help="the rows of a run with fewer sources")
    asked = parser.parse_args()
    if asked.after and not asked.after.exists():
        parser.error(f"there is no file {asked.after}")
    rows, earlier = read(asked.file), read(asked.after) if asked.after else []
    course, done = read_course(asked.course), {row["file"] for row in rows}
    programs = sorted(course.programs, key=lambda program: digest(program.name))
    if asked.after:
        failed = {row["file"] for row in earlier if row["status"] != "repaired"}
        left = (program for program in programs if program.name in failed)
        programs = sorted(left, key=lambda program: len(course.source(program).code))
    with Runtime(load_settings(repair={"sources": asked.sources})) as runtime:
        for program in (p for p in programs if asked.only in p.name and p.name not in done):
            if asked.count is not None and len(rows) >= asked.count:
                break
            started = cpu()
            assignment, row = repair_one(course, program, runtime, asked.alone)
            if row["status"] != "already_passes":
                row["cpu"] = cpu() - started
                rows.append(row | checks(runtime, assignment, asked.course / program.name, row))
                append(asked.file, rows[-1])
    if asked.after:
        report("tried again", rows)
    rows = list({row["file"]: row for row in [*earlier, *rows]}.values())
    report("all", rows)
    if not all(row["own_fix_passes"] is not False for row in rows):
        report("the author's own later version passes", [r for r in rows if r["own_fix_passes"]])


def checks(runtime: Runtime, assignment: Assignment, path: Path, row: dict) -> dict:
    later, own, valid = path.with_name("02.py"), None, None
    if path.name == "01.py" and later.exists():
        own = runtime.judge_for(assignment).judge(Source.read(later).code).accepted
    if (
        assignment.name.startswith("question_")
        and assignment.reference
        and row["status"] == "repaired"
    ):
        ours = answers(runtime, assignment, Source(row["code"]).code)
        theirs = reference_answers(runtime, assignment)
        valid = all(
            right.error
            or (not got.error and same_value(right.value, got.value, assignment.settings))
            for right, got in zip(theirs, ours, strict=True)
        )
    return {"own_fix_passes": own, "matches_reference": valid}


def answers(runtime: Runtime, assignment: Assignment, code: str) -> list:
    kind = assignment.tests[0].kind
    with runtime.sandbox.session(code, assignment) as session:
        return list(outcomes(session, trials(assignment.name, kind), 0.05))


@cache
def trials(problem: str, kind) -> list[Trial]:
    return [Trial(kind, text) for text in valid_inputs(problem, VALID_INPUTS)]


@cache
def reference_answers(runtime: Runtime, assignment: Assignment) -> list:
    return answers(runtime, assignment, assignment.reference)


def report(title: str, rows: list[dict]) -> None:
    def share(count: int) -> str:
        return f"{count} ({count / len(rows):.1%})"

    fixed = [row for row in rows if row["status"] == "repaired"]
    sizes = [size for row in fixed if (size := row["relative_patch_size"]) is not None]
    print(f"{title}: {len(rows)} failing programs")
    if not fixed:
        return
    print(f"  compile {share(sum(row['compiles'] for row in rows))}, repaired {share(len(fixed))}")
    print(f"  rewrites {sum(row['rewrite'] for row in fixed)}", end=", ")
    print(f"nearest patch from {dict(Counter(row['source'] for row in fixed))}")
    print(f"  mean token distance {fmean(row['distance'] for row in fixed):.1f}")
    if sizes:
        print(f"  relative patch size: mean {fmean(sizes):.3f}, median {median(sizes):.3f}", end="")
        print(f" ({len(sizes)} programs)")
    if any(row["matches_reference"] is not None for row in fixed):
        print(f"  match the reference {share(sum(bool(r['matches_reference']) for r in fixed))}")
    print(f"  median CPU seconds {median(row['cpu'] for row in rows):.2f}")
