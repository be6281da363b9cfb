"""A program's comments, each with the statement that it is about."""

from dataclasses import dataclass

from unknot.change.comments import FOR_THE_INTERPRETER
from unknot.program.pieces import ProgramText, indent_of, is_comment


@dataclass(frozen=True)
class Remark:
    """One `#` comment."""

    text: str
    row: int
    """Counted from 0."""
    owner: int
    """The place of the piece that it is about, or -1 if that is the whole program."""


def remarks(program: ProgramText) -> list[Remark]:
    """A comment on an `else` is about the first statement under it."""
    pieces, found = program.pieces, []
    for place, piece in enumerate(pieces):
        owner = place + 1 if piece.keyword == "else" else place
        for row, line in enumerate(piece.above, piece.rows.start - len(piece.above)):
            if is_comment(line):
                closes = place and len(indent_of(line)) > len(piece.indent)
                closes = closes and pieces[place - 1].depth > piece.depth
                is_title = not place or FOR_THE_INTERPRETER.match(line)
                about = -1 if is_title else place - 1 if closes else owner
                found.append(Remark(line.strip(), row, about))
        found += [Remark(text.strip(), piece.rows.start + row, owner) for row, text in piece.inner]
        if piece.trailing_comment:
            found.append(Remark(piece.trailing_comment.strip(), piece.rows.stop - 1, owner))
    for row, line in enumerate(program.ending, pieces[-1].rows.stop if pieces else 0):
        if is_comment(line):
            found.append(Remark(line.strip(), row, len(pieces) - 1 if indent_of(line) else -1))
    return found
