"""`unknot explain`: a change's refactorings and behaviour changes, as a table or as JSON."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unknot.cli.options import AsJson, printable, say, say_json
from unknot.core.errors import InputError

if TYPE_CHECKING:
    from unknot.analysis.explain import Explanation, Place
    from unknot.analysis.explain.history import Author, Explained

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
    repo: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The repository of a range.", show_default=False),
    ] = None,
    summary: Annotated[
        bool, typer.Option("--summary", help="For a range, print only the table of authors.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Name the refactorings and the behaviour changes in Python or C++ code."""
    from unknot.analysis.explain.paths import explain_paths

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
    from unknot.analysis.explain.history import by_author, explain_range

    history = []
    for commit, found in explain_range(repo, revisions):
        history.append((commit, found))
        if not (as_json or summary):
            say(f"{commit.id[:8]}  {commit.author}: {commit.subject}")
            _show(found, with_files=True)
            say("")
    if as_json:
        authors = [asdict(each) for each in by_author(history)]
        typer.echo(json.dumps(_merged(history) | {"authors": authors}))
    elif history:
        _show_authors(by_author(history))
        if skipped := sum(len(found.skipped) for _, found in history):
            say(f"Versions of files that were skipped, and so not counted: {skipped}.")
    else:
        say(f"There is no commit in {revisions}.")


def _merged(history: Sequence["Explained"]) -> dict[str, object]:
    """The keys of one explanation, with each entry's commit and author."""
    return {
        key: [
            asdict(each) | {"commit": commit.id, "author": commit.author}
            for commit, found in history
            for each in getattr(found, key)
        ]
        for key in ("refactorings", "behavior_changes", "skipped")
    }


def _show(found: "Explanation", with_files: bool) -> None:
    groups = {"Refactoring": found.refactorings, "Behaviour change": found.behavior_changes}
    for title, findings in groups.items():
        rows = [
            [
                each.type,
                *(_where(p, with_files) for p in (each.before, each.after)),
                each.description,
            ]
            for each in findings
        ]
        if rows:
            _table([title, "Before", "After", "What"], rows)
    if not any(groups.values()):
        say("No refactoring and no behaviour change.")
    for each in found.skipped:
        say(f"Skipped {each.file}: {each.reason}")


def _where(places: Sequence["Place"], with_files: bool) -> str:
    shown, file = [], None
    for place in sorted(places)[:_MOST_RANGES]:
        lines = f"{place.start}-{place.end}" if place.end > place.start else str(place.start)
        shown.append(f"{place.file}:{lines}" if with_files and place.file != file else lines)
        file = place.file
    return ", ".join(shown + ["…"] * (len(places) > _MOST_RANGES))


def _show_authors(authors: Sequence["Author"]) -> None:
    def row(each: "Author") -> list[object]:
        lines = each.refactored_lines + each.changed_lines
        return [
            each.name,
            each.commits,
            f"{each.refactorings} on {each.refactored_lines} lines",
            f"{each.behavior_changes} on {each.changed_lines} lines",
            f"{each.refactored_lines / lines:.0%}" if lines else "",
        ]

    heads = ["Author", "Commits", "Refactorings", "Other changes", "Refactoring share"]
    _table(heads, [row(each) for each in authors])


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
