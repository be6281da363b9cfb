"""The languages that `explain` and `slim` read."""

from enum import StrEnum
from pathlib import PurePosixPath


class Language(StrEnum):
    PYTHON = "python"
    CPP = "cpp"


HEADERS = (".h", ".hh", ".hpp", ".hxx", ".h++")
SUFFIXES = {
    **dict.fromkeys((".py", ".ipynb"), Language.PYTHON),
    **dict.fromkeys((".cpp", ".cc", ".cxx", ".c++", ".c", ".tpp", ".ipp", *HEADERS), Language.CPP),
}


def language_of(path: str) -> Language | None:
    return SUFFIXES.get(PurePosixPath(path).suffix.lower())
