"""`unknot slim`."""

from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from unknot.cli.options import AsJson, option, say, say_json
from unknot.core.errors import InputError

Choice = TypeVar("Choice", bound=StrEnum)
_ONLY = (
    "Remove nothing but: symbols, other, control, invocations, identifiers, signatures. "
    "With no ratio, all of them go."
)


def slim(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Python or C++ code.")],
    ratio: Annotated[
        float | None, option("--ratio", "R", "The share of tokens to remove, from 0 to 1.")
    ] = None,
    only: Annotated[str, option("--only", "LIST", _ONLY)] = "",
    language: Annotated[
        str | None, option("--language", "NAME", "python or cpp. The suffix tells by default.")
    ] = None,
    model: Annotated[str | None, option("--model", "NAME", "Count in this model's tokens.")] = None,
    as_json: AsJson = False,
) -> None:
    """Remove the least important tokens, for a model to read. The result does not run."""
    from unknot.core.limits import MAX_PROJECT_FILE_BYTES
    from unknot.core.source import Source
    from unknot.program.languages import language_of
    from unknot.slim import Category, Language, slim

    categories = [_choice(name, Category) for name in only.replace(",", " ").split()]
    language = language or language_of(file.name) or Language.PYTHON
    code = Source.read(file, MAX_PROJECT_FILE_BYTES).code
    count = None
    if model:
        from unknot.engine.counting import token_counter

        count = token_counter(model)
    slimmed = slim(code, ratio, _choice(language, Language), categories, count)
    if as_json:
        say_json(slimmed, file=str(file))
    else:
        say(slimmed.code.removesuffix("\n"))


def _choice(name: str, choices: Iterable[Choice]) -> Choice:
    for choice in choices:
        if choice == name.lower():
            return choice
    raise InputError(f"{name!r} is not one of {', '.join(choices)}")
