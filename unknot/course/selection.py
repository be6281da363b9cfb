"""The worked examples chosen for an assignment, saved in its folder by `unknot eval`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from unknot.core.files import invalid, read_toml
from unknot.core.writing import write_file

FILE_NAME = "examples.toml"


class _Selection(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: Literal[1]
    examples: tuple[Annotated[str, Field(min_length=1)], ...]
    model: str = ""
    score: str = ""


def read_selection(path: Path | None) -> tuple[str, ...]:
    try:
        return _Selection.model_validate(read_toml(path)).examples if path else ()
    except ValidationError as error:
        raise invalid(path, error) from error


def save_selection(folder: Path, examples: Sequence[str], model: str, score: str) -> None:
    """All at once, since a server may be reading the assignment."""
    values = {"version": 1, "examples": list(examples), "model": model, "score": score}
    rows = [f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in values.items()]
    heading = "# Chosen by `unknot eval --protocol`. Delete this file to use the defaults.\n"
    write_file(folder / FILE_NAME, (heading + "".join(rows)).encode(errors="replace"))
