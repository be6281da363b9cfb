"""The files that a run leaves. Each is written as a stream, and replaces the last all at once."""

import csv
import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, astuple, fields
from pathlib import Path
from typing import Any, TextIO

from unknot.core.errors import InputError
from unknot.eval import store
from unknot.eval.ledger import Ledger
from unknot.eval.manifest import manifest
from unknot.eval.options import Options
from unknot.eval.programs import Program
from unknot.eval.report import render
from unknot.eval.scoring import Measures
from unknot.eval.summary import Summary
from unknot.eval.tasks import ANSWER, FEW_SHOT, FIRST_ROUND

RESULTS, MANIFEST, SUMMARY, REPORT = "results.jsonl", "manifest.json", "summary.json", "report.html"
_TABLES = ("programs.csv", "samples.csv", "skipped.csv")
_MEASURES = [each.name for each in fields(Measures)]
_SIZES = _MEASURES[:5]


def check_unused(folder: Path) -> None:
    names = (RESULTS, MANIFEST, SUMMARY, REPORT, *_TABLES)
    taken = [name for name in names if os.path.exists(folder / name)]  # noqa: PTH110 - never raises
    if taken and not (folder / store.FILE_NAME).exists():
        raise InputError(f"{folder} has a {taken[0]} but no run to go on with; name another folder")


@contextmanager
def growing_results(ledger: Ledger, folder: Path) -> Iterator[Callable[[Program], None]]:
    """Adds answers as they come, for whoever watches. The store alone says what is done."""

    def add(program: Program) -> None:
        if row := ledger.row(program, ANSWER):
            file.write(_line(ledger, program, row))

    with _replacing(folder / RESULTS) as file:
        for program in ledger.programs:
            if ledger.store.done(ledger.key(program, ANSWER)):
                add(program)
    with (folder / RESULTS).open("a", buffering=1) as file:
        yield add


def write_all(ledger: Ledger, options: Options, summary: Summary) -> None:
    folder, made_under = options.output, manifest(ledger, options)
    with _replacing(folder / RESULTS) as file:
        file.writelines(_line(ledger, program, row) for program, row in ledger.answers())
    for name, value in ((MANIFEST, made_under), (SUMMARY, asdict(summary))):
        with _replacing(folder / name) as file:
            print(json.dumps(value, indent=1), file=file)
    for name, rows in zip(_TABLES, (_programs, _samples, _skipped), strict=True):
        with _replacing(folder / name, "utf-8-sig") as file:  # Excel needs the mark
            csv.writer(file).writerows(map(_as_text, rows(ledger)))
    with _replacing(folder / REPORT) as file:
        file.writelines(render(ledger, summary, made_under))


@contextmanager
def _replacing(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    draft = path.with_name(f".{path.name}.part")
    with draft.open("w", encoding=encoding, errors="backslashreplace", newline="") as file:
        yield file
    draft.replace(path)


def _line(ledger: Ledger, program: Program, row: dict[str, Any]) -> str:
    trial = ledger.trial(program, FEW_SHOT if FEW_SHOT in ledger.conditions else FIRST_ROUND)
    raw = trial and {
        "n": len(trial.samples),
        "passed": len(trial.passing),
        "rewrites": trial.rewrites,
    }
    where = {"program": program.name, "assignment": program.assignment, "sha256": program.digest}
    file = str(ledger.course.root / program.name)
    return json.dumps({"file": file} | where | row | {"raw": raw}) + "\n"


def _as_text(row: Sequence[object]) -> list[object]:
    """A spreadsheet would run a cell that starts like a formula."""
    return [
        f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell
        for cell in row
    ]


def _programs(ledger: Ledger) -> Iterable[Sequence[object]]:
    sizes = [f"{name}_before" for name in _SIZES]
    yield ["program", "assignment", "status", "source", *sizes, *_MEASURES, "lessons"]
    for program, row in ledger.answers():
        yield [
            *(program.name, program.assignment, row["status"], row["source"]),
            *(row["before"][name] for name in _SIZES),
            *(row["measures"][name] for name in _MEASURES),
            " ".join(step["name"] for step in row["steps"]),
        ]


def _samples(ledger: Ledger) -> Iterable[Sequence[object]]:
    yield ["program", "condition", "sample", "compiles", "passes", "copy", "cc_before", *_MEASURES]
    for condition in ledger.conditions:
        for program, original, trial in ledger.trials(condition, ledger.programs):
            for number, each in enumerate(trial.samples):
                flags = map(int, (each.compiles, bool(each.measures), each.copy))
                measured = astuple(each.measures) if each.measures else [None] * len(_MEASURES)
                yield [program.name, str(condition), number, *flags, original.cc, *measured]


def _skipped(ledger: Ledger) -> Iterable[Sequence[object]]:
    yield ["program", "reason"]
    yield from ledger.course.skipped.items()
    for program, condition, error in ledger.errors():
        yield [program.name, f"error in {condition}: {error}"]
