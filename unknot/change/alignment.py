"""Which piece of a new program each piece of the old one became."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from rapidfuzz.distance import LCSseq

from unknot.program.pieces import Piece

_FILLERS = frozenset({"else:", "pass", "break", "continue", "try:", "finally:"})
_NEARBY = 0.6
"""What lying between the same neighbours is worth, where having every word is worth 1."""
_REACH = 60
"""How many pieces to either side an anchor is looked for."""
_MAX_COMPARISONS = 90_000


def equal_pairs(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Places of equal items, in order. difflib's choice reads best, but is slow on long input."""
    if len(old) * len(new) <= _MAX_COMPARISONS:
        matcher = SequenceMatcher(None, old, new, autojunk=False)
        blocks = [(run.a, run.b, run.size) for run in matcher.get_matching_blocks()]
    else:
        ids = {item: number for number, item in enumerate([*old, *new])}
        found = LCSseq.editops([ids[item] for item in old], [ids[item] for item in new])
        blocks = [(run.a, run.b, run.size) for run in found.as_matching_blocks()]
    return [(i + step, j + step) for i, j, size in blocks for step in range(size)]


def by_scope(pieces: Sequence[Piece]) -> dict[tuple[str, ...], list[int]]:
    places = defaultdict(list)
    for place, piece in enumerate(pieces):
        places[piece.scope].append(place)
    return dict(places)


@dataclass(frozen=True)
class Anchor:
    """Where the words written about an old piece belong."""

    place: int
    """A new piece, or -1 for the top of the program."""
    merged: bool = True
    """That piece does the old one's work, and is not just its neighbour."""
    follows: bool = False
    """They go after that piece, not above it."""


class Alignment:
    def __init__(self, old: Sequence[Piece], new: Sequence[Piece]) -> None:
        self.old, self.new = old, new
        self.kept: dict[int, int] = {}
        """Old places to new ones, for pieces that mean the same."""
        self.origin: dict[int, int] = {}
        self._old_scopes, self._new_scopes = by_scope(old), by_scope(new)
        for scope, places in self._old_scopes.items():
            self._match_in_order(places, self._new_scopes.get(scope, []))
        self._in_order = {
            scope: [was for was in places if was in self.kept]
            for scope, places in self._old_scopes.items()
        } | {(): sorted(self.kept)}
        self._match_moved()

    def _keep(self, was: int, now: int) -> None:
        self.kept[was], self.origin[now] = now, was

    def _match_in_order(self, old: list[int], new: list[int]) -> None:
        keys = [self.old[i].key for i in old], [self.new[j].key for j in new]
        for i, j in equal_pairs(*keys):
            self._keep(old[i], new[j])

    def _match_moved(self) -> None:
        free = defaultdict(list)
        for place, piece in enumerate(self.new):
            if place not in self.origin and piece.text not in _FILLERS:
                free[piece.key].append(place)
        for was, piece in enumerate(self.old):
            if was not in self.kept and (places := free.get(piece.key)):
                now = min(places, key=lambda place: self.new[place].scope != piece.scope)
                places.remove(now)
                self._keep(was, now)

    def anchor(self, was: int) -> Anchor:
        if was in self.kept:
            return Anchor(self.kept[was])
        piece = self.old[was]
        has_body = was + 1 < len(self.old) and self.old[was + 1].depth > piece.depth
        if piece.keyword == "else" and has_body and not (inner := self.anchor(was + 1)).follows:
            return Anchor(inner.place, merged=False)
        earlier, later = self._neighbours(was)
        low, high = self.kept.get(earlier, -1), self.kept.get(later, len(self.new))
        places = self._within_reach(was, min(low + was - earlier, high))
        nearby = [place for place in places if low < place < high and place not in self.origin]
        if piece.text != "pass" and (found := self._most_alike(piece, places, nearby)) is not None:
            return Anchor(found)
        if self._block_reaches(was, later):
            return Anchor(high, merged=False)
        if nearby or low >= 0:
            return Anchor(max(nearby, default=low), merged=False, follows=True)
        return Anchor(high, merged=False) if high < len(self.new) else Anchor(high - 1, False, True)

    def _neighbours(self, was: int) -> tuple[int, int]:
        """The nearest old pieces on either side that stayed where they were."""
        places = self._in_order[self.old[was].scope] or self._in_order[()]
        at = bisect(places, was)
        return places[at - 1] if at else -1, places[at] if at < len(places) else len(self.old)

    def _within_reach(self, was: int, expected: int) -> list[int]:
        places = self._new_scopes.get(self.old[was].scope, [])
        start = max(0, min(bisect(places, expected) - _REACH, len(places) - 2 * _REACH))
        return places[start : start + 2 * _REACH]

    def _block_reaches(self, was: int, later: int) -> bool:
        depth = self.old[was].depth
        inside = not depth or all(piece.depth >= depth for piece in self.old[was : later + 1])
        return inside and later < len(self.old)

    def _most_alike(self, piece: Piece, places: list[int], nearby: list[int]) -> int | None:
        close, comments = set(nearby), set(piece.comments)

        def score(place: int) -> float:
            other = self.new[place]
            if place in self.origin and (other.key != piece.key or piece.text in _FILLERS):
                return 0
            shared = len(piece.words & other.words)
            similarity = shared / (len(piece.words) or 1) + shared / (len(other.words) or 1) / 10
            hinted = bool(comments) and not comments.isdisjoint(other.comments)
            is_other_import = other.is_import and not shared
            score = similarity + (1 if hinted else 0)
            return score + (_NEARBY if place in close and not is_other_import else 0)

        best = max(places, key=score, default=None)
        return best if best is not None and score(best) >= _NEARBY else None
