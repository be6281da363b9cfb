"""The files that a run leaves. Each is written as a stream, and replaces the last all at once."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, astuple, fields
from itertools import groupby
from pathlib import Path
from typing import Any

from unknot.core.cache import digest
from unknot.core.json_lines import json_line, write_json_lines
from unknot.core.tables import write_table
from unknot.core.writing import check_replaceable, replacing, write_file
from unknot.eval.programs import ListedProgram
from unknot.eval.repairs.report import RepairSummary
from unknot.eval.repairs.report import summarise as summarise_repairs
from unknot.eval.report import render
from unknot.eval.results import RunResults
from unknot.eval.scoring import Measures
from unknot.eval.store import holds_run
from unknot.eval.summary import Summary, summarise

RESULTS, MANIFEST, SUMMARY, REPORT = "results.jsonl", "manifest.json", "summary.json", "report.html"
SKIPPED = "skipped.csv"
_LOGS = (".log", ".out", ".err")
_MEASURES = [each.name for each in fields(Measures)]
_SIZES = _MEASURES[:5]


def check_output(folder: Path) -> None:
    """A new run needs a folder to itself. Only logs and hidden files may be there already."""

    def has_only_logs(_: Path) -> bool:
        shown = (path for path in folder.iterdir() if not path.name.startswith("."))
        return all(path.suffix in _LOGS for path in shown)

    if not holds_run(folder):
        check_replaceable(folder, has_only_logs)


@contextmanager
def growing_results(results: RunResults, folder: Path) -> Iterator[Callable[[ListedProgram], None]]:
    """Adds answers as they come, for whoever watches. The store alone says what is done."""

    def add(program: ListedProgram) -> None:
        if row := results.row(program, results.plan.final):
            file.write(json_line(results.line(program, row)))

    write_results(results, folder, only_done=True)
    with (folder / RESULTS).open("a", buffering=1) as file:
        yield add


def write_results(results: RunResults, folder: Path, only_done: bool = False) -> None:
    answers = (each for each in results.answers() if not only_done or results.is_done(each[0]))
    write_json_lines(folder / RESULTS, (results.line(*each) for each in answers), private=True)


def write_all(results: RunResults, folder: Path) -> Summary | RepairSummary:
    summary: Summary | RepairSummary
    tables: dict[str, Iterable[Sequence[object]]]
    tables = {SKIPPED: [("program", "reason"), *results.left_out()]}
    if results.plan.repair:
        rows = [row for _, row in results.answers()]
        summary = summarise_repairs(rows, sum(1 for _ in results.errors()))
    else:
        summary = summarise(results)
        tables |= {"programs.csv": _programs(results), "samples.csv": _samples(results)}
    write_results(results, folder)
    made_under = _manifest(results)
    for name, value in ((MANIFEST, made_under), (SUMMARY, asdict(summary))):
        write_file(folder / name, json.dumps(value, indent=1) + "\n", private=True)
    for name, table in tables.items():
        write_table(folder / name, table, private=True)
    with (
        replacing(folder / REPORT, private=True) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        file.writelines(render(results, summary, made_under))
    return summary


def _manifest(results: RunResults) -> dict[str, Any]:
    plan, assignments = results.plan, {}
    for name, group in groupby(plan.programs, lambda program: program.assignment):
        listed = [(program.name, program.digest) for program in group]
        assignments[name] = {
            "programs": len(listed),
            "programs_sha256": digest(listed),
            "tests_sha256": plan.assignments[name].tests,
            "examples": plan.assignments[name].examples,
        }
    run = results.store.terms() | plan.manifest["run"]
    return plan.manifest | {"run": run, "assignments": assignments}


def _programs(results: RunResults) -> Iterable[Sequence[object]]:
    sizes = [f"{name}_before" for name in _SIZES]
    yield ["program", "assignment", "status", "source", *sizes, *_MEASURES, "lessons"]
    for program, row in results.answers():
        yield [
            *(program.name, program.assignment, row["status"], row["source"]),
            *(row["before"][name] for name in _SIZES),
            *(row["measures"][name] for name in _MEASURES),
            " ".join(step["name"] for step in row["steps"]),
        ]


def _samples(results: RunResults) -> Iterable[Sequence[object]]:
    yield ["program", "condition", "sample", "compiles", "passes", "copy", "cc_before", *_MEASURES]
    for condition in results.plan.conditions:
        for program, original, drawn in results.scored(condition):
            for number, each in enumerate(drawn.samples):
                flags = map(int, (each.compiles, bool(each.measures), each.copy))
                measured = astuple(each.measures) if each.measures else [None] * len(_MEASURES)
                yield [program.name, str(condition), number, *flags, original.cc, *measured]
