"""`unknot init`, `record`, `check` and `level`: an instructor's commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from unknot.course.rules import Level

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="An assignment.")]
Folders = Annotated[list[Path], typer.Argument(metavar="DIR...", help="Assignments.")]
Inputs = Annotated[
    list[Path] | None,
    typer.Option("--input", metavar="FILE", help="A sample of standard input. May be repeated."),
]
Calls = Annotated[
    list[str] | None,
    typer.Option("--call", metavar="EXPR", help="A sample call, as 'f([1, 2])'. May be repeated."),
]
LevelName = Annotated[
    str | None,
    typer.Option(
        "--level", metavar="NAME", help="loops-and-ifs, built-ins, comprehensions or anything."
    ),
]


def level_named(name: str) -> "Level":
    from unknot.core.errors import InputError
    from unknot.course.rules import Level

    try:
        return Level(name)
    except ValueError:
        raise InputError(f"there is no level {name!r}; choose from {', '.join(Level)}") from None
