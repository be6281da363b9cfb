"""Reading users' files, with errors that name the file and the cause."""

import io
import math
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeVar

from pydantic import BaseModel, ValidationError

from unknot.core.errors import InputError
from unknot.core.limits import MAX_TEST_BYTES, MIB
from unknot.core.source import BOM, plain_text, read_bytes

# In order of preference. Allowed any encoding, the library misreads a short file with one accent.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
# Almost any bytes decode as cp1252. In Western text, those beyond ASCII stand among ASCII letters.
_OTHER_SCRIPT = re.compile(rb"[\x80-\xff]{3}|(?<![A-Za-z])[\xc0-\xff]{2}(?![A-Za-z])")

M = TypeVar("M", bound=BaseModel)


def encoding_of(data: bytes, where: object) -> str:
    """UTF-8, UTF-16 or UTF-32 with its byte order mark, or what Windows saves in the West."""
    import charset_normalizer  # slow to import

    fitting = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    found = min((match.encoding for match in fitting), key=_ENCODINGS.index, default=None)
    if found is None or (found == "cp1252" and _OTHER_SCRIPT.search(data)):
        raise InputError(f"{where} is not UTF-8, UTF-16 or Western Windows text; save it as UTF-8")
    return found


def decode(data: bytes, where: object) -> str:
    """The text of a user's file, with no byte order mark. `where` names the file in an error."""
    return data.decode(encoding_of(data, where)).removeprefix(BOM)


def read_text(path: Path, limit: int = MAX_TEST_BYTES) -> str:
    """Text with `\\n` line ends and no byte order mark."""
    return plain_text(decode(read_bytes(path, limit), path))


@contextmanager
def open_text(source: Path | bytes, where: object) -> Iterator[IO[str]]:
    """A file of any size as a stream of text, with its own line ends."""
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
            encoding = encoding_of(_sample(file), where).replace("utf_8", "utf_8_sig")
            file.seek(0)
            yield io.TextIOWrapper(file, encoding, newline="")
    except OSError as error:
        raise InputError(f"cannot read {where}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{where} mixes encodings; save it as UTF-8") from error


def _sample(file: IO[bytes]) -> bytes:
    """The first block that is not ASCII, ended between two characters."""
    while block := file.read(MIB):
        if not block.isascii():
            return block if b"\0" in block else block + file.readline(MAX_TEST_BYTES)
    return b""


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error


def read_record(model: type[M], path: Path, limit: int = MAX_TEST_BYTES) -> M:
    """A file that holds one JSON object."""
    try:
        return model.model_validate_json(read_text(path, limit))
    except ValidationError as error:
        raise invalid(path, error) from error


def validated(model: type[M], data: object, where: object) -> M:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise invalid(where, error) from error


def invalid(where: object, error: ValidationError) -> InputError:
    return InputError(f"{where}: {problems(error.errors())}")


def problems(errors: Sequence[Mapping[str, Any]]) -> str:
    """One line for what pydantic found wrong."""
    return "; ".join(map(_problem, errors[:10]))


def _problem(error: Mapping[str, Any]) -> str:
    key = ".".join(map(str, error["loc"]))[:100]
    cause: str = "unknown key" if error["type"] == "extra_forbidden" else error["msg"]
    return f"{key}: {cause}" if key else cause
