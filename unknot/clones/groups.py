"""What `clones` answers. These are the JSON keys of the command line and of the HTTP API."""

from dataclasses import dataclass
from enum import StrEnum


class CloneKind(StrEnum):
    EXACT = "exact"
    """The same but for layout, comments and docstrings."""
    RENAMED = "renamed"
    """With other names or literals."""
    EDITED = "edited"


@dataclass(frozen=True, order=True)
class Fragment:
    file: str
    start: int
    """Lines count from 1, and `end` is included."""
    end: int

    def __str__(self) -> str:
        return f"{self.file}:{self.start}-{self.end}"


@dataclass(frozen=True)
class CloneGroup:
    fragments: tuple[Fragment, ...]
    recommended: bool
    kind: CloneKind
    similarity: float
    """Of the first copy and the one least like it, from 0 to 1."""
    reasons: tuple[str, ...]
    """Why extraction is recommended, or why not."""
    parts: tuple[tuple[Fragment, ...], ...] = ()
    """Closer copies within these, which may be extracted where the whole cannot."""

    @property
    def headline(self) -> str:
        first = self.fragments[0]
        lines = first.end - first.start + 1
        return f"{len(self.fragments)} {self.kind} copies of {lines} lines"
