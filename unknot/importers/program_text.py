"""A program's comments, strings and statements, found by scanning: it need not be valid Python."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

_LITERAL = re.compile(
    r"""(?P<mark>\#)(?P<comment>[^\r\n]*)
      | (?P<long>'{3}|"{3})(?P<block>(?:\\.|[^\\])*?)(?:(?P=long)|\\?\Z)
      | (?P<short>['"])(?P<string>(?:\\\r\n|\\.|[^\\\r\n])*?)(?:(?P=short)|(?=[\r\n])|\\?\Z)""",
    re.X | re.S,
)
_FORMATTED = re.compile(r"(?<!\w)(f|fr|rf)\Z", re.I)
_STRUCTURE = re.compile(r"[(\[{]|[)\]}]|\\\r?\n|[\r\n]")


class PartKind(Enum):
    CODE = auto()
    COMMENT = auto()
    STRING = auto()
    F_STRING = auto()


@dataclass(frozen=True)
class TextPart:
    """A stretch of code with its quotes and `#`, or the inside of a comment or a string."""

    kind: PartKind
    text: str


@dataclass(frozen=True)
class LogicalLine:
    parts: tuple[TextPart, ...]

    @property
    def code(self) -> str:
        """With its strings empty, and no comments."""
        return "".join(p.text for p in self.parts if p.kind is PartKind.CODE).replace("#", "")


def logical_lines(text: str) -> list[LogicalLine]:
    """All of `text`, in order. A line goes on while a bracket is open, or after a backslash."""
    lines, parts, depth = [], [], 0
    for part in _parts(text):
        start = 0
        for mark in _STRUCTURE.finditer(part.text) if part.kind is PartKind.CODE else ():
            if mark[0] in ("(", "[", "{"):
                depth += 1
            elif mark[0] in (")", "]", "}"):
                depth = max(0, depth - 1)
            elif mark[0] in ("\r", "\n") and not depth:
                parts.append(TextPart(part.kind, part.text[start : mark.end()]))
                lines.append(LogicalLine(tuple(parts)))
                parts, start = [], mark.end()
        parts.append(TextPart(part.kind, part.text[start:]))
    return [*lines, LogicalLine(tuple(parts))]


def _parts(text: str) -> Iterator[TextPart]:
    position = 0
    for literal in _LITERAL.finditer(text):
        group = literal.lastgroup or "comment"
        prefix = text[max(0, literal.start() - 3) : literal.start()]
        kind = PartKind.F_STRING if _FORMATTED.search(prefix) else PartKind.STRING
        yield TextPart(PartKind.CODE, text[position : literal.start(group)])
        yield TextPart(PartKind.COMMENT if group == "comment" else kind, literal[group])
        position = literal.end(group)
    yield TextPart(PartKind.CODE, text[position:])
