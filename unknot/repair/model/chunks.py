"""The lines around a syntax error, with the control flow that holds them."""

from dataclasses import dataclass

from unknot.core.source import lines
from unknot.program.pieces import CLAUSES, indent_of
from unknot.repair.text.outline import outline

_CONTROL = frozenset({"if", "for", "while", "try", "with", *CLAUSES})
_REACH = 3  # statements before and after


@dataclass(frozen=True)
class Chunk:
    before: str
    text: str
    """Without the indentation that its lines share."""
    after: str
    indent: str = ""

    def merged(self, text: str) -> str:
        """The program, with `text` in the chunk's place."""
        inner = "".join(self.indent + row if row.strip() else row for row in lines(text))
        return self.before + inner + self.after


def chunk(code: str, row: int) -> Chunk:
    """The error's neighbours at its depth, and the nearest statement around, with every branch."""
    program = outline(code)
    own = program.lines
    if not own:
        return Chunk("", code, "")
    at = max((n for n, line in enumerate(own) if line.row <= row), default=0)
    start, stop = at, program.statement_end(at)
    while start > max(0, at - _REACH) and own[start - 1].depth == own[at].depth:
        start -= 1
    while stop < min(len(own), at + 1 + _REACH) and own[stop].depth >= own[at].depth:
        stop = program.statement_end(stop)
    if (parent := program.parents[at]) >= 0 and own[parent].words[0] in _CONTROL:
        start = parent
    while start and (own[start].words[0] in CLAUSES or own[start].depth > own[at].depth):
        start -= 1
        while start and own[start].depth > own[start + 1].depth:
            start -= 1
    stop = max(stop, program.statement_end(start))
    rows, first, last = lines(code), own[start].row - 1, own[stop - 1].last_row
    indent = min((indent_of(text) for text in rows[first:last] if text.strip()), key=len)
    text = "".join(text.removeprefix(indent) for text in rows[first:last])
    return Chunk("".join(rows[:first]), text, "".join(rows[last:]), indent)
