"""Which files are read, and how their bytes become text."""

from enum import StrEnum
from importlib.util import decode_source
from pathlib import PurePosixPath

from unknot.core.errors import SourceError
from unknot.core.limits import MIB

MAX_FILE_BYTES = MIB


class Language(StrEnum):
    PYTHON = "python"
    CPP = "cpp"


HEADERS = (".h", ".hh", ".hpp", ".hxx", ".h++")
SUFFIXES = {
    ".py": Language.PYTHON,
    **dict.fromkeys((".cpp", ".cc", ".cxx", ".c++", ".c", ".tpp", ".ipp", *HEADERS), Language.CPP),
}


def language_of(path: str) -> Language | None:
    return SUFFIXES.get(PurePosixPath(path).suffix.lower())


def decoded(data: bytes, language: Language | None) -> str:
    """As Python reads a file; or as a C++ compiler does, which lets any byte pass."""
    if b"\0" in data:
        raise SourceError("it is UTF-16, or not text; save it as UTF-8")
    try:
        if language is Language.PYTHON:
            return decode_source(data)
        return data.decode(errors="backslashreplace")
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise SourceError(f"Python cannot decode it ({error}); save it as UTF-8") from error
