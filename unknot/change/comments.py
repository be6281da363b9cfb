"""Finds the place of each of the student's comments and blank lines in a new program."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from unknot.change.alignment import Alignment, Anchor
from unknot.change.docstrings import place_after
from unknot.program.layout import shift
from unknot.program.pieces import Piece, indent_of, is_comment

LONG_LINE = 100
FOR_THE_INTERPRETER = re.compile(r"#!|\s*#.*coding[:=]")


@dataclass
class Margins:
    """What is written around one new piece."""

    closing: list[str] = field(default_factory=list)
    """Lines that end the code before it."""
    above: list[str] = field(default_factory=list)
    trail: str = ""
    inherited: bool = False


class Comments:
    """`margins` has an entry for each new piece, and one for the end of the program."""

    def __init__(self, alignment: Alignment, ending: Sequence[str], indents: Sequence[str]) -> None:
        self.margins: dict[int, Margins] = defaultdict(Margins)
        self._alignment = alignment
        self._indents = indents
        for was, now in alignment.kept.items():
            self.margins[now].trail = alignment.old[was].trail
        for was, piece in enumerate(alignment.old):
            cut = self._closing_lines(was)
            self._close(was - 1, piece.above[:cut])
            self._carry(was, list(piece.above[cut:]))
        notes = [row for row, line in enumerate(ending) if is_comment(line) and indent_of(line)]
        cut = max(notes, default=-1) + 1
        self._close(len(alignment.old) - 1, ending[:cut])
        self.margins[len(alignment.new)].above += ending[cut:]

    def _closing_lines(self, was: int) -> int:
        """How many lines above a piece belong to what precedes it: a block, or the whole file."""
        old = self._alignment.old
        above = list(enumerate(old[was].above, 1))
        if not was:
            ends = [n for n, line in above if not line.strip() or FOR_THE_INTERPRETER.match(line)]
            return max(ends, default=0)
        if old[was - 1].depth <= old[was].depth:
            return 0
        width = len(old[was].indent)
        return max(
            (n for n, ln in above if is_comment(ln) and len(indent_of(ln)) > width), default=0
        )

    def _close(self, previous: int, lines: Sequence[str]) -> None:
        if not lines:
            return
        if previous < 0 or not self._alignment.new:
            self.margins[0].closing += lines
            return
        width = max(len(indent_of(line)) for line in lines if is_comment(line))
        earlier = (self._alignment.old[was] for was in range(previous, -1, -1))
        sibling = next(piece for piece in earlier if len(piece.indent) <= width or not piece.depth)
        self._follow(previous, sibling, lines)

    def _follow(self, previous: int, sibling: Piece, lines: Sequence[str]) -> None:
        new = self._alignment.new
        place, depth = place_after(self._alignment, previous, sibling.depth)
        level = (self._indents[j] for j in range(place - 1, -1, -1) if new[j].depth <= depth)
        indent = next(level, "")
        if 0 < place < len(new) and new[place].depth == depth:
            indent = self._indents[place]
        self.margins[place].closing += [shift(line, sibling.indent, indent) for line in lines]

    def _carry(self, was: int, above: list[str]) -> None:
        piece, kept = self._alignment.old[was], was in self._alignment.kept
        if not (kept or above or piece.comments):
            return
        anchor = self._alignment.anchor(was)
        if not kept:
            above += [f"{piece.indent}{text}\n" for _, text in piece.inner]
            if piece.trailing_comment and not self._put_beside(piece, anchor):
                above.append(f"{piece.indent}{piece.trailing_comment}\n")
        has_words = any(map(is_comment, above))
        if not anchor.follows:
            if kept or has_words or self._starts_paragraph(was, anchor):
                self._put_above(piece, anchor.place, above)
        elif has_words:
            self._follow(was, piece, above)

    def _put_beside(self, piece: Piece, anchor: Anchor) -> bool:
        if not anchor.merged or "#" in self.margins[anchor.place].trail:
            return False
        trail = piece.trail
        if trail.strip() != piece.trailing_comment.strip():
            trail = "  " + piece.trailing_comment
        text = self._indents[anchor.place] + self._alignment.new[anchor.place].text
        if len(text + trail) > max(LONG_LINE, len(piece.indent + piece.text + trail)):
            return False
        self.margins[anchor.place].trail = trail
        return True

    def _starts_paragraph(self, was: int, anchor: Anchor) -> bool:
        """The blank lines above a piece that is gone are still wanted above what replaces it."""
        old, new, origin = self._alignment.old, self._alignment.new, self._alignment.origin
        opens = anchor.place == 0 or new[anchor.place - 1].is_header
        if self.margins[anchor.place].inherited or (opens and not (was and old[was - 1].is_header)):
            return False
        if anchor.place in origin:
            return origin[anchor.place] > was and not old[origin[anchor.place]].above
        return new[anchor.place].depth >= old[was].depth

    def _put_above(self, piece: Piece, place: int, lines: list[str]) -> None:
        margins = self.margins[place]
        if margins.above and not margins.above[-1].strip():
            while lines and not lines[0].strip():
                lines.pop(0)
        margins.above += [shift(line, piece.indent, self._indents[place]) for line in lines]
        margins.inherited = True
