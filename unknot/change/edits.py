"""A change to a program, cut into the smallest edits that can be taken or left one by one."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from unknot.change.alignment import equal_pairs
from unknot.change.edit_groups import group
from unknot.core.source import lines
from unknot.program.pieces import Piece, ended, read

_MAX_PAIRINGS = 40_000
"""Past this many pairs of changed statements in one run, they are paired in order."""

Edits = frozenset[int]
Pairing = tuple[int | None, int | None]
"""The places of two items that go together. None is for one that has no partner."""
_Span = tuple[range, range]


@dataclass(frozen=True)
class Edit:
    old_rows: range
    """The lines that it replaces, counted from 0."""
    new_rows: range
    old: str
    new: str


@dataclass(frozen=True)
class Change:
    """Both programs must compile."""

    before: str
    after: str

    @cached_property
    def edits(self) -> Sequence[Edit]:
        """In source order. When the final newline comes or goes, that is the last, empty one."""
        old, new = lines(ended(self.before)), lines(ended(self.after))
        blocks = _blocks(read(self.before).pieces), _blocks(read(self.after).pieces)
        spans = list(_Differ(old, new).between(*blocks, (range(len(old)), range(len(new)))))
        if _is_open(self.before) != _is_open(self.after):
            spans.append((range(len(old), len(old)), range(len(new), len(new))))
        return tuple(Edit(a, b, _text(old, a), _text(new, b)) for a, b in spans)

    def apply(self, chosen: Collection[int]) -> str:
        """`before` with these edits. Only all of them and none of them are sure to compile."""
        out, is_open = lines(ended(self.before)), _is_open(self.before)
        for index in sorted(set(chosen), reverse=True):
            edit = self.edits[index]
            out[edit.old_rows.start : edit.old_rows.stop] = lines(edit.new)
            if not (edit.old or edit.new):
                is_open = not is_open
        return "".join(out).removesuffix("\n") if is_open else "".join(out)

    def variants(self, kept: Edits, choices: Iterable[Edits]) -> Iterator[tuple[Edits, str]]:
        return ((chosen, self.apply(chosen)) for chosen in choices)

    @property
    def old_rows(self) -> set[int]:
        """The lines of `before` that change, counted from 0."""
        return {row for edit in self.edits for row in edit.old_rows}

    @property
    def whole(self) -> Edits:
        return frozenset(range(len(self.edits)))

    @cached_property
    def groups(self) -> list[Edits]:
        """Every edit once, together with those that it evidently depends on. In source order."""
        spans = [(edit.old_rows, edit.new_rows) for edit in self.edits]
        return group(self.before, self.after, spans)


def _is_open(code: str) -> bool:
    return ended(code) != code


def _text(source: list[str], rows: range) -> str:
    return "".join(source[rows.start : rows.stop])


@dataclass
class _Block:
    """A logical line, and the lines indented under it."""

    first: Piece
    head: range
    stop: int
    words: set[str]
    body: "list[_Block]"

    @property
    def rows(self) -> range:
        return range(self.head.start, self.stop)

    @property
    def kind(self) -> str:
        return "import" if self.first.is_import else ".".join(self.first.scope)


def _blocks(pieces: Sequence[Piece]) -> list[_Block]:
    top: list[_Block] = []
    path: list[_Block] = []
    for piece in pieces:
        if piece.packed:
            path[-1].head = range(path[-1].head.start, piece.rows.stop)
        else:
            del path[piece.depth :]
            block = _Block(piece, piece.rows, piece.rows.stop, set(), [])
            (path[-1].body if path else top).append(block)
            path.append(block)
        for block in path:
            block.stop = piece.rows.stop
            block.words |= piece.words
    return top


class _Differ:
    def __init__(self, old: list[str], new: list[str]) -> None:
        self._old, self._new = old, new

    def between(self, old: list[_Block], new: list[_Block], span: _Span) -> Iterator[_Span]:
        """The edits within `span`, whose code is these two lists of sibling blocks."""
        i = j = 0
        row, new_row = span[0].start, span[1].start
        for was, now in self._pairs(old, new):
            gap = range(row, old[was].head.start), range(new_row, new[now].head.start)
            yield from self._unpaired(old[i:was], new[j:now], gap)
            yield from self._paired(old[was], new[now])
            i, j, row, new_row = was + 1, now + 1, old[was].stop, new[now].stop
        gap = range(row, span[0].stop), range(new_row, span[1].stop)
        yield from self._unpaired(old[i:], new[j:], gap)

    def _pairs(self, old: list[_Block], new: list[_Block]) -> Iterator[tuple[int, int]]:
        texts = [_text(self._old, b.rows) for b in old], [_text(self._new, b.rows) for b in new]
        i = j = 0
        for was, now in [*equal_pairs(*texts), (len(old), len(new))]:
            yield from ((i + a, j + b) for a, b in _most_alike(old[i:was], new[j:now]))
            yield from [(was, now)] if was < len(old) else []
            i, j = was + 1, now + 1

    def _paired(self, old: _Block, new: _Block) -> Iterator[_Span]:
        if _text(self._old, old.rows) == _text(self._new, new.rows):
            return
        if not _same_frame(old, new):
            yield old.rows, new.rows
            return
        if _text(self._old, old.head) != _text(self._new, new.head):
            yield old.head, new.head
        span = range(old.head.stop, old.stop), range(new.head.stop, new.stop)
        yield from self.between(old.body, new.body, span)

    def _unpaired(self, old: list[_Block], new: list[_Block], gap: _Span) -> Iterator[_Span]:
        """Each block that goes or comes is an edit, with the changed lines above it."""
        gone, come = self._trimmed(old, new, gap)
        if not (old or new):
            yield from [(gone, come)] if gone or come else []
            return
        for rows in _cut(gone, old):
            yield rows, range(come.start, come.start)
        for rows in _cut(come, new):
            yield range(gone.stop, gone.stop), rows

    def _trimmed(self, old: list[_Block], new: list[_Block], gap: _Span) -> _Span:
        """Without the comments and blank lines at either end that both sides have."""
        gone, come = gap
        code = {row for block in old for row in block.rows}
        new_code = {row for block in new for row in block.rows}

        def shared(row: int, new_row: int) -> bool:
            is_code = row in code or new_row in new_code
            return not is_code and self._old[row] == self._new[new_row]

        while gone and come and shared(gone[0], come[0]):
            gone, come = gone[1:], come[1:]
        while gone and come and shared(gone[-1], come[-1]):
            gone, come = gone[:-1], come[:-1]
        return gone, come


def _cut(rows: range, blocks: list[_Block]) -> list[range]:
    stops = [block.stop for block in blocks[:-1] if block.first.keyword != "@"]
    bounds = zip([rows.start, *stops], [*stops, rows.stop], strict=True)
    return [range(start, stop) for start, stop in bounds if start < stop]


def _same_frame(old: _Block, new: _Block) -> bool:
    """Either header can stand over either body."""
    if not (old.body and new.body) or old.body[0].first.indent != new.body[0].first.indent:
        return False
    keywords = {old.first.keyword, new.first.keyword}
    return len(keywords) == 1 or keywords <= {"if", "elif", "else"} or keywords == {"for", "while"}


def _likeness(old: _Block, new: _Block) -> float:
    if old.kind != new.kind:
        return 0
    shared = len(old.words & new.words) / (len(old.words | new.words) or 1)
    same_head = 1 if old.first.key == new.first.key else 0
    same_keyword = 0.1 if old.first.keyword == new.first.keyword else 0
    return shared + same_head + same_keyword + 0.001


def _most_alike(old: list[_Block], new: list[_Block]) -> list[tuple[int, int]]:
    if len(old) * len(new) > _MAX_PAIRINGS:
        return [(place, place) for place in range(min(len(old), len(new)))]
    likeness = [[_likeness(ours, theirs) for theirs in new] for ours in old]
    return [(i, j) for i, j in best_pairing(likeness, len(new)) if i is not None and j is not None]


def best_pairing(gains: Sequence[Sequence[float]], columns: int) -> Iterator[Pairing]:
    """Rows with columns, both in order, for the greatest total gain."""
    best = [[0.0] * (columns + 1) for _ in range(len(gains) + 1)]
    for i in reversed(range(len(gains))):
        row, below = best[i], best[i + 1]
        for j in reversed(range(len(gains[i]))):
            row[j] = max(below[j], row[j + 1], below[j + 1] + gains[i][j])
    i = j = 0
    while i < len(gains) or j < columns:
        if i < len(gains) and best[i][j] == best[i + 1][j]:
            yield i, None
            i += 1
        elif best[i][j] == best[i][j + 1]:
            yield None, j
            j += 1
        else:
            yield i, j
            i, j = i + 1, j + 1
