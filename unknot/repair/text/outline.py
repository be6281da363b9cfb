"""A program as logical lines with their depths, and the way back to the student's own text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from keyword import iskeyword
from typing import NamedTuple

from unknot.core.errors import SourceError
from unknot.core.source import parse
from unknot.program.pieces import CLAUSES, indent_of
from unknot.program.tokens import BRACKETS
from unknot.repair.text.tokens import OPENERS, is_string, rows, spans, words

_JUMPS = frozenset({"return", "break", "continue", "raise"})
_TESTS = frozenset({"==", "!=", "<=", ">="})
_GOES_ON = frozenset({*OPENERS, ",", "+", "-", "*", "/", "%", "and", "or"})
_LONGEST_STATEMENT = 200  # lines
_NEEDS_CONTEXT = re.compile(r"outside (of )?(an? )?(async\w* )?(function|loop)|in loop|nonlocal")
_FRAMES = {
    "elif": "if 0: 0\n{}",
    "else": "if 0: 0\n{}",
    "except": "try: 0\n{}",
    "finally": "try: 0\n{}",
    "try": "{}\nfinally: 0",
    "@": "{}\ndef f(): 0",
}


class Line(NamedTuple):
    text: str
    """Without its indentation and trailing comment. It may span several rows."""
    depth: int
    indent: str | None = None
    """None for a line that is new, or has moved."""
    above: str = ""
    """The blank lines and comments before it."""
    trail: str = ""
    row: int = 0
    """Counted from 1. A new line has none."""

    @property
    def words(self) -> tuple[str, ...]:
        return words(self.text)

    @property
    def is_header(self) -> bool:
        return self.text.endswith(":")

    @property
    def is_prose(self) -> bool:
        return is_string(self.text) and len(self.words) == 1

    @property
    def next_depth(self) -> int:
        """The deepest that the line after it may stand."""
        return self.depth + 1 if self.is_header else self.depth

    @property
    def last_row(self) -> int:
        return self.row + self.text.count("\n")

    def at(self, depth: int) -> "Line":
        return self if depth == self.depth else self._replace(depth=depth, indent=None)

    def with_text(self, text: str) -> "Line":
        return self._replace(text=text)


@dataclass(frozen=True)
class Outline:
    lines: tuple[Line, ...]
    ending: str
    """What follows the last line, from its line end on."""

    @cached_property
    def step(self) -> str:
        """One level of indentation, as the student writes it."""
        for outer, inner in pairwise(self.lines):
            if outer.is_header and not outer.indent and inner.indent:
                return inner.indent
        return "    "

    @cached_property
    def parents(self) -> list[int]:
        """The header above each line, or -1."""
        found: list[int] = []
        path: list[int] = []
        for at, line in enumerate(self.lines):
            del path[line.depth :]
            found.append(path[-1] if path else -1)
            path.append(at)
        return found

    def end(self, at: int) -> int:
        """The place after the line at `at` and everything indented under it."""
        depth, later = self.lines[at].depth, range(at + 1, len(self.lines))
        return next((n for n in later if self.lines[n].depth <= depth), len(self.lines))

    def statement_end(self, at: int) -> int:
        """As `end`, but past its `elif` and `else` too."""
        depth, at = self.lines[at].depth, self.end(at)
        while at < len(self.lines) and self.lines[at].depth == depth:
            if self.lines[at].words[0] not in CLAUSES:
                break
            at = self.end(at)
        return at

    def spliced(self, start: int, stop: int, new: Iterable[Line]) -> str:
        return self.write([*self.lines[:start], *new, *self.lines[stop:]])

    def write(self, lines: Sequence[Line]) -> str:
        """Indents by depth, as the student did. A line with no text leaves only its comments."""
        parts, indents = [], [""]
        for at, line in enumerate(lines):
            if not line.text:
                comment = line.trail.strip()
                parts.append(line.above + (comment and f"{line.indent or ''}{comment}\n"))
                continue
            del indents[line.depth + 1 :]
            if line.depth >= len(indents):
                indents.append(self._block_indent(lines[at:], indents[-1]))
            parts.append(f"{line.above}{indents[-1]}{line.text}{line.trail}\n")
        return "".join(parts).removesuffix("\n") + self.ending

    def _block_indent(self, lines: Sequence[Line], outer: str) -> str:
        for line in lines:
            if line.text and line.depth < lines[0].depth:
                break
            own = line.indent if line.text and line.depth == lines[0].depth else None
            if own and own != outer and own.startswith(outer):
                return own
        return outer + self.step


@lru_cache(maxsize=256)
def outline(code: str) -> Outline:
    lines: list[Line] = []
    above, row, widths = "", 1, [0]
    for text in _statements(rows(code)):
        if tokens := spans(text):
            indent, end = indent_of(text), tokens[-1].end()
            width = len(indent.rpartition("\f")[2].expandtabs())
            widths = [*(each for each in widths if each < width), width]
            trail = text[end:].removesuffix("\n")
            lines.append(Line(text[len(indent) : end], len(widths) - 1, indent, above, trail, row))
            above = ""
        else:
            above += text
        row += text.count("\n")
    is_ended = bool(above) or code.endswith("\n")
    return Outline(tuple(lines), f"\n{above}" if lines and is_ended else above)


def _statements(physical: list[str]) -> Iterator[str]:
    at = 0
    while at < len(physical):
        size = _size(physical[at : at + _LONGEST_STATEMENT]) if _is_open(physical[at]) else 1
        yield "".join(physical[at : at + size])
        at += size


def _is_open(row: str) -> bool:
    return unclosed(row) > 0 or words(row)[-1:] == ("\\",)


def _size(physical: list[str]) -> int:
    """How many rows the statement takes. A bracket that was left open by mistake takes one."""
    depth = 0
    for size, row in enumerate(physical, 1):
        depth += unclosed(row)
        if depth <= 0 and words(row)[-1:] != ("\\",):
            meant = depth == 0 and words(physical[0])[-1] in _GOES_ON
            text = "".join(physical[:size])
            return size if meant or not fault(text[: spans(text)[-1].end()].lstrip()) else 1
    return 1


def flaws(lines: Sequence[Line]) -> int:
    """How many blocks are empty, and how many statements do nothing or can never run."""
    kept = [line for line in lines if line.text]
    return sum(is_idle(line.text) for line in kept) + sum(
        b.depth <= a.depth if a.text[-1] == ":" else a.depth == b.depth and a.words[0] in _JUMPS
        for a, b in pairwise([*kept, Line("", -1)])
    )


@lru_cache(maxsize=1 << 14)
def is_idle(text: str) -> bool:
    """It only names a value."""
    own = words(text)
    is_active = any(word == "(" or (word[-1] == "=" and word not in _TESTS) for word in own)
    return not (
        is_active or iskeyword(own[0]) or is_string(own[0]) or own[-1] == ":" or own[0] in "@."
    )


def unclosed(text: str) -> int:
    return sum(BRACKETS.get(word, 0) for word in words(text))


@lru_cache(maxsize=4096)
def fault(text: str) -> int:
    """0 for a logical line that is valid by itself, or else how far from its end the fault is."""
    first = words(text)[0] if words(text) else ""
    whole = f"{text} 0" if text.endswith(":") else text
    if first == "match" and text.endswith(":"):
        whole = text + "\n case _: 0"
    elif first == "case" and ":" in words(text) and "=" not in words(text):
        whole = "match 0:\n " + whole
    error = syntax_error(_FRAMES.get(first, "{}").format(whole))
    if error is None or _NEEDS_CONTEXT.search(error.msg):
        return 0
    return max(1, len(text) - (error.offset or 0) + 2)


def syntax_error(code: str) -> SyntaxError | None:
    try:
        parse(code)
    except SourceError as error:
        cause = error.__cause__
        return cause if isinstance(cause, SyntaxError) else SyntaxError(str(error))
    return None
