"""Writes out a new program with the student's own text, indentation and comments."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from unknot.change.alignment import Alignment
from unknot.change.comments import Comments
from unknot.program.layout import shifted, step, usual_step
from unknot.program.pieces import Piece, block_end


class Writer:
    def __init__(self, alignment: Alignment, ending: Sequence[str], candidate_step: str) -> None:
        self._alignment = alignment
        self._old, self._new = alignment.old, alignment.new
        self._steps = (candidate_step, usual_step(self._old) or candidate_step or "    ")
        self._scopes = {(), *(piece.scope for piece in self._old)}
        self._spellings = {piece.key: piece for piece in self._old if not piece.inner}
        self._indents = self._find_indents()
        self._margins = Comments(alignment, ending, self._indents).margins

    def text(self) -> str:
        glued = self._glued()
        out: list[str] = []
        for place in range(len(self._new)):
            margins = self._margins[place]
            if place in glued:
                out[-1] = self._old[self._alignment.origin[place]].glue
            else:
                out += [*margins.closing, *self._spacing(place), *margins.above]
                out.append(self._indents[place])
            out += [self._spelling(place), margins.trail + "\n"]
        end = self._margins[len(self._new)]
        return "".join(out + end.closing + end.above)

    def _spelling(self, place: int) -> str:
        piece, was = self._new[place], self._alignment.origin.get(place)
        own = self._spellings.get(piece.key) if was is None else self._old[was]
        if own is None:
            return shifted(_uncommented(piece), self._indents[place], self._steps)
        text = shifted(own, self._indents[place])
        if own.keyword == piece.keyword:
            return text
        return piece.keyword + text.removeprefix(own.keyword)

    def _find_indents(self) -> list[str]:
        levels: list[str] = [""]
        indents = []
        for place, piece in enumerate(self._new):
            del levels[piece.depth + 1 :]
            indents.append(levels[-1])
            if piece.is_header:
                levels.append(self._block_indent(place, levels[-1]))
        return indents

    def _block_indent(self, place: int, outer: str) -> str:
        """A block that the student wrote keeps its own indentation, even an odd one."""
        origin = self._alignment.origin
        was = origin.get(place, origin.get(place + 1, 0) - 1)
        if was < 0 or not self._old[was].is_header or self._old[was + 1].packed:
            return outer + self._steps[1]
        header, first = self._old[was : was + 2]
        if header.indent == outer:
            return first.indent
        return outer + (step(header, first) or self._steps[1])

    def _glued(self) -> set[int]:
        """Pieces that stay on the line of the piece before, as the student had them."""
        new, kept, margins = self._new, self._alignment.kept, self._margins
        glued = {
            now
            for was, now in kept.items()
            if self._old[was].packed
            and kept.get(was - 1) == now - 1
            and new[now].depth == new[now - 1].depth + (1 if new[now - 1].is_header else 0)
            and not (margins[now].above or margins[now].closing or margins[now - 1].trail)
        }
        firsts = [place for place in glued if new[place - 1].is_header]
        blocks = [range(place, block_end(new, place, new[place].depth - 1)) for place in firsts]
        return glued - {block.start for block in blocks if not glued.issuperset(block)}

    def _spacing(self, place: int) -> list[str]:
        """The candidate's blank lines stay only around imports and definitions that it added."""
        margins = self._margins[place]
        if not place or margins.closing or (margins.above and not margins.above[0].strip()):
            return []
        previous, piece = self._new[place - 1 : place + 1]
        scopes = {previous.scope, piece.scope}
        borders_helper = len(scopes) > 1 and not scopes <= self._scopes
        ends_imports = previous.is_import and not piece.is_import
        if borders_helper or (ends_imports and not any(old.is_import for old in self._old)):
            return ["\n" for _ in takewhile(lambda line: not line.strip(), piece.above)]
        return []


def _uncommented(piece: Piece) -> Piece:
    rows = dict(enumerate(piece.text.split("\n")))
    for row, comment in piece.inner:
        rows[row] = rows[row].removesuffix(comment).rstrip()
        if not rows[row]:
            del rows[row]
    quoted = frozenset(now for now, row in enumerate(rows) if row in piece.quoted)
    return replace(piece, text="\n".join(rows.values()), inner=(), quoted=quoted)
