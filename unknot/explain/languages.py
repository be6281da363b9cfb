"""How large a file may be, and how its bytes become text."""

from importlib.util import decode_source

from unknot.core.errors import SourceError
from unknot.core.limits import MIB
from unknot.program.languages import Language

MAX_FILE_BYTES = MIB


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
