"""`unknot import`."""

import json
import sys
import time
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unknot.cli.options import AsJson, choice, option

if TYPE_CHECKING:
    from unknot.importers.records import Event, ImportSummary

_LAYOUTS = (
    "canvas, moodle, coderunner, gradescope, autograder, classroom, kattis, codenet, progsnap2 "
    "or plain"
)


def import_course(
    export: Annotated[
        Path, typer.Argument(help="The export: a zip, a folder or CodeRunner's XML.")
    ],
    course: Annotated[Path, typer.Option("--output", "-o", help="The course to make or add to.")],
    assignment: Annotated[
        str | None,
        option("--assignment", "NAME", "The assignment's name, or which of several to import."),
    ] = None,
    tests: Annotated[
        Path | None, option("--tests", "DIR", "Tests of any kind, as a folder or a zip.")
    ] = None,
    layout: Annotated[
        str | None, option("--layout", "NAME", f"{_LAYOUTS}. Recognised if left out.")
    ] = None,
    file: Annotated[
        str | None, option("--file", "PATTERN", "Which of a submission's files is the program.")
    ] = None,
    keys: Annotated[
        Path | None, option("--keys", "DIR", "Where the key and the map are kept: COURSE.keys.")
    ] = None,
    max_size: Annotated[
        int, typer.Option(min=1, metavar="MIB", help="The most that a zip may unpack to.")
    ] = 2048,
    as_json: AsJson = False,
) -> None:
    """Turn a course system's export into a course, with pseudonyms for names."""
    from unknot.core.limits import MIB
    from unknot.importers.layouts import Layout
    from unknot.importers.run import ImportOptions, import_export

    chosen = choice(Layout, layout, "layout") if layout else None
    options = ImportOptions(assignment, tests, chosen, file, keys, max_size * MIB)
    printer = _Printer(as_json)
    printer.finish(import_export(export, course, options, printer.show))


class _Printer:
    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._skipped = 0
        self._pause = 1 if sys.stderr.isatty() else 10
        self._shown = time.monotonic()

    def show(self, event: "Event") -> None:
        from unknot.importers.records import Note, SkippedItem

        if isinstance(event, SkippedItem):
            self._skipped += 1
            self._print("skipped", asdict(event), "skipped {path}: {reason}")
        elif isinstance(event, Note):
            self._print("note", asdict(event), "note: {path}: {message}")
        elif time.monotonic() - self._shown > self._pause:
            self._shown = time.monotonic()
            typer.echo(f"{event.read:,} attempts read, {event.written:,} done", err=True)

    def finish(self, summary: "ImportSummary") -> None:
        for result in summary.assignments:
            self._print(
                "assignment",
                asdict(result),
                "{assignment}: authors {authors}, attempts added {added}, "
                "already there {already_there}, tests {tests}",
            )
        totals = {
            "layout": summary.layout,
            "course": str(summary.course),
            "map": str(summary.map),
            "added": sum(result.added for result in summary.assignments),
            "skipped": self._skipped,
        }
        text = "Read as {layout}: {added} added to {course}, {skipped} skipped. Real names: {map}"
        self._print("summary", totals, text)

    def _print(self, event: str, fields: dict[str, object], template: str) -> None:
        if self._as_json:
            typer.echo(json.dumps({"event": event, **fields}))
        else:  # a file's name must not steer the terminal
            text = template.format_map(fields)
            typer.echo("".join(char if char.isprintable() else ascii(char)[1:-1] for char in text))
