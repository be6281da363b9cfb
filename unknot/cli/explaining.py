"""`unknot explain`: a change's refactorings and behaviour changes, as a table or as JSON."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unknot.cli.options import AsJson, option, printable, say, say_json
from unknot.core.errors import InputError

if TYPE_CHECKING:
    from unknot.explain import Explanation, Finding, Place
    from unknot.explain.history import Author, Explained

_MOST_RANGES = 4


def explain(
    before: Annotated[
        str,
        typer.Argument(
            metavar="BEFORE", help="A file or a folder; or alone, a git range such as main..work."
        ),
    ],
    after: Annotated[
        Path | None, typer.Argument(metavar="[AFTER]", help="Its new version.", show_default=False)
    ] = None,
    repo: Annotated[Path | None, option("--repo", "DIR", "The repository of a range.")] = None,
    summary: Annotated[
        bool, option("--summary", None, "For a range, print only the table of authors.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Name the refactorings and the behaviour changes in Python or C++ code."""
    from unknot.explain.paths import explain_paths

    if after is None:
        if Path(before).is_file() or (Path(before).is_dir() and "/" in before):
            raise InputError(f"give a second version to compare {before} with, or a git range")
        _explain_range(repo or Path(), before, summary, as_json)
    elif repo or summary:
        raise InputError("--repo and --summary go with a git range, such as main..work")
    elif as_json:
        say_json(explain_paths(Path(before), after))
    else:
        _show(explain_paths(Path(before), after), with_files=after.is_dir())


def _explain_range(repo: Path, revisions: str, summary: bool, as_json: bool) -> None:
    from unknot.explain.history import by_author, explain_range

    history = []
    for work in explain_range(repo, revisions):
        history.append(work)
        if not (as_json or summary):
            say(f"{work.commit.id[:8]}  {work.commit.author}: {work.commit.subject}\n")
            _show(work.explanation, with_files=True)
    if as_json:
        authors = [asdict(each) for each in by_author(history)]
        typer.echo(json.dumps(_merged(history) | {"authors": authors}))
    elif history:
        _show_authors(by_author(history))
        if skipped := sum(len(work.explanation.skipped) for work in history):
            say(f"Versions of files that were skipped, and so not counted: {skipped}.")
    else:
        say(f"There is no commit in {revisions}.")


def _merged(history: Sequence["Explained"]) -> dict[str, object]:
    """The keys of one explanation, with each entry's commit and author."""
    return {
        key: [
            asdict(each) | {"commit": work.commit.id, "author": work.commit.author}
            for work in history
            for each in getattr(work.explanation, key)
        ]
        for key in ("refactorings", "behavior_changes", "skipped")
    }


def _show(found: "Explanation", with_files: bool) -> None:
    def file_of(each: "Finding") -> str:
        return (each.after or each.before)[0].file if with_files else ""

    groups = {"Refactoring": found.refactorings, "Behaviour change": found.behavior_changes}
    for title, findings in groups.items():
        rows = []
        for file, group in groupby(sorted(findings, key=file_of), file_of):
            rows += [["", "", "", f"{file}:"]] if file else []
            rows += [
                [each.type, _where(each.before, file), _where(each.after, file), _what(each)]
                for each in group
            ]
        if rows:
            _table([title, "Before", "After", "What"], rows)
    if not any(groups.values()):
        say("No refactoring and no behaviour change.")
    for each in found.skipped:
        say(f"Skipped {each.file}: {each.reason}")


def _what(found: "Finding") -> str:
    return found.description.removesuffix(f" in {(found.after or found.before)[0].file}")


def _where(places: Sequence["Place"], file: str) -> str:
    """Names a file only if it is not the one of the heading."""
    shown = []
    for place in sorted(places)[:_MOST_RANGES]:
        lines = f"{place.start}-{place.end}" if place.end > place.start else str(place.start)
        shown.append(f"{Path(place.file).name}:{lines}" if file and place.file != file else lines)
    return ", ".join([*shown, "…"] if len(places) > _MOST_RANGES else shown)


def _show_authors(authors: Sequence["Author"]) -> None:
    rows = []
    for each in authors:
        lines = each.refactored_lines + each.changed_lines
        share = f"{each.refactored_lines / lines:.0%}" if lines else ""
        refactored = each.refactorings, each.refactored_lines
        changed = each.behavior_changes, each.changed_lines
        rows.append([each.name, each.commits, *refactored, *changed, share])
    counts = "Commits", "Refactorings", "Lines", "Other changes", "Lines"
    _table(["Author", *counts, "Refactoring share"], rows)


def _table(heads: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Wrapped on a terminal; in a pipe, one line a row."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(head, overflow="fold") for head in heads), box=box.SIMPLE_HEAD)
    table.show_edge = table.pad_edge = False
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    console = Console() if Console().is_terminal else Console(width=1000)
    with console.capture() as drawn:
        console.print(table)
    typer.echo("\n".join(line.rstrip() for line in drawn.get().split("\n")))
