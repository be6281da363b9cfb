"""Reading users' files, with errors that name the file and the cause."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from unknot.core.errors import InputError
from unknot.core.limits import MAX_TEST_BYTES
from unknot.core.source import plain_text, read_bytes


def read_text(path: Path, limit: int = MAX_TEST_BYTES) -> str:
    """UTF-8 text with `\\n` line ends and no byte order mark."""
    try:
        return plain_text(read_bytes(path, limit).decode())
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 (byte {error.start}); save it as UTF-8") from error


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error


def invalid(where: object, error: ValidationError) -> InputError:
    return InputError(f"{where}: {problems(error.errors())}")


def problems(errors: Sequence[Mapping[str, Any]]) -> str:
    """One line for what pydantic found wrong."""
    return "; ".join(
        ".".join(map(str, item["loc"]))[:100]
        + ": "
        + ("unknown key" if item["type"] == "extra_forbidden" else item["msg"])
        for item in errors[:10]
    )
