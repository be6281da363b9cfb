"""Files with one JSON value a line."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from unknot.core.errors import InputError
from unknot.core.files import open_text
from unknot.core.writing import replacing


def json_line(value: object) -> str:
    """ASCII only, so no character in it can be taken for a line end."""
    return json.dumps(value) + "\n"


def read_json_lines(path: Path) -> Iterator[tuple[int, Any]]:
    """Each value with its line number, as a stream. Blank lines are passed over."""
    with open_text(path, path) as file:
        for number, line in enumerate(file, 1):
            try:
                if line.strip():
                    yield number, json.loads(line)
            except (ValueError, RecursionError) as error:
                raise InputError(f"{path}, line {number}: not valid JSON: {error}") from error


def write_json_lines(path: Path, values: Iterable[object], *, private: bool = False) -> None:
    with replacing(path, private=private) as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(map(json_line, values))
