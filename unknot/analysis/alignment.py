"""Which piece of a new program each piece of the old one became."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from unknot.analysis.pieces import Piece, block_end

_FILLERS = frozenset({"else:", "pass", "break", "continue", "try:", "finally:"})
_NEARBY = 0.6
"""What lying between the same neighbours is worth, where having every word is worth 1."""


def by_scope(pieces: Sequence[Piece]) -> dict[tuple[str, ...], list[int]]:
    places = defaultdict(list)
    for place, piece in enumerate(pieces):
        places[piece.scope].append(place)
    return dict(places)


@dataclass(frozen=True)
class Heir:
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
        self._in_order = dict(self.kept)
        self._match_moved()

    def _keep(self, was: int, now: int) -> None:
        self.kept[was], self.origin[now] = now, was

    def _match_in_order(self, old: list[int], new: list[int]) -> None:
        keys = [self.old[i].key for i in old], [self.new[j].key for j in new]
        for i, j, size in SequenceMatcher(None, *keys, autojunk=False).get_matching_blocks():
            for was, now in zip(old[i : i + size], new[j : j + size], strict=True):
                self._keep(was, now)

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

    def heir(self, was: int) -> Heir:
        if was in self.kept:
            return Heir(self.kept[was])
        piece = self.old[was]
        if piece.keyword == "else" and not (inner := self.heir(was + 1)).follows:
            return Heir(inner.place, merged=False)
        earlier, later = self._neighbours(was)
        low, high = self.kept.get(earlier, -1), self.kept.get(later, len(self.new))
        places = self._new_scopes.get(piece.scope, [])
        nearby = [place for place in places if low < place < high and place not in self.origin]
        if piece.text != "pass" and (found := self._most_alike(piece, places, nearby)) is not None:
            return Heir(found)
        if later < self._parent_end(was):
            return Heir(high, merged=False)
        if nearby or low >= 0:
            return Heir(max(nearby, default=low), merged=False, follows=True)
        return Heir(high, merged=False) if high < len(self.new) else Heir(high - 1, False, True)

    def _neighbours(self, was: int) -> tuple[int, int]:
        """The nearest old pieces on either side that stayed where they were."""
        scope = self.old[was].scope
        places = [place for place in self._old_scopes[scope] if place in self._in_order]
        if not scope or not places:
            places = list(self._in_order)
        earlier = max((place for place in places if place < was), default=-1)
        return earlier, min((place for place in places if place > was), default=len(self.old))

    def _parent_end(self, was: int) -> int:
        return block_end(self.old, was, self.old[was].depth - 1)

    def _most_alike(self, piece: Piece, places: list[int], nearby: list[int]) -> int | None:
        close, comments = set(nearby), set(piece.comments)

        def score(place: int) -> float:
            other = self.new[place]
            if place in self.origin and (other.key != piece.key or piece.text in _FILLERS):
                return 0
            shared = len(piece.words & other.words)
            likeness = shared / (len(piece.words) or 1) + shared / (len(other.words) or 1) / 10
            hinted = bool(comments) and not comments.isdisjoint(other.comments)
            stranger = other.text.startswith(("import ", "from ")) and not shared
            return likeness + hinted + _NEARBY * (place in close and not stranger)

        best = max(places, key=score, default=None)
        return best if best is not None and score(best) >= _NEARBY else None
