"""Reading users' files, with errors that name the file and the cause."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from unknot.core.errors import InputError
from unknot.core.limits import MAX_TEST_BYTES
from unknot.core.source import read_bytes


def read_text(path: Path, limit: int = MAX_TEST_BYTES) -> str:
    """UTF-8 text with `\\n` line ends and no byte order mark."""
    try:
        text = read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 (byte {error.start}); save it as UTF-8") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error


def invalid(where: object, error: ValidationError) -> InputError:
    """One line for everything that pydantic found wrong."""
    problems = (
        ".".join(map(str, item["loc"]))
        + ": "
        + ("unknown key" if item["type"] == "extra_forbidden" else item["msg"])
        for item in error.errors()
    )
    return InputError(f"{where}: {'; '.join(problems)}")
