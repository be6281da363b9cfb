"""Finds the shapes that are closest to one, without looking at them all."""

from collections import Counter, defaultdict
from typing import Generic, TypeVar

from unknot.program.shapes import Shape, closeness

T = TypeVar("T")

_RUN = 3  # tokens in a row that make one feature
_MOST_VOTES = 3000
_SHORTLIST = 100


class ShapeIndex(Generic[T]):
    """An inverted index of runs of tokens. A look-up does the same work however large it is.

    The query's runs vote for the entries that hold them, the rarest run first, until the votes are
    spent. Only the entries with the most votes are then compared with the query.
    """

    def __init__(self) -> None:
        self._entries: list[tuple[Shape, T]] = []
        self._holders: dict[Shape, list[int]] = defaultdict(list)

    def add(self, shape: Shape, item: T) -> None:
        for run in _runs(shape):
            self._holders[run].append(len(self._entries))
        self._entries.append((shape, item))

    def nearest(self, shape: Shape) -> list[tuple[float, T]]:
        """Each with its closeness, from 0 to 1, and the closest first."""
        shortlist = (self._entries[place] for place in self._shortlist(shape))
        scored = [(closeness(shape, theirs), item) for theirs, item in shortlist]
        return sorted(scored, key=lambda found: -found[0])

    def _shortlist(self, shape: Shape) -> list[int]:
        if len(self._entries) <= _SHORTLIST:
            return list(range(len(self._entries)))
        votes, left = Counter[int](), _MOST_VOTES
        for holders in sorted((self._holders.get(run, []) for run in _runs(shape)), key=len):
            votes.update(holders[:left])
            left = max(0, left - len(holders))
        return [place for place, _ in votes.most_common(_SHORTLIST)]


def _runs(shape: Shape) -> list[Shape]:
    return list(dict.fromkeys(shape[at : at + _RUN] for at in range(len(shape) - _RUN + 1)))
