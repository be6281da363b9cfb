"""An assignment's programs, and the ones nearest to a student's."""

import copy
import heapq
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz.distance import Levenshtein

from unknot.change.functions import FunctionText, functions
from unknot.core.cache import digest
from unknot.core.errors import SourceError
from unknot.core.source import parse
from unknot.peers.index import ShapeIndex
from unknot.program.metrics import cyclomatic
from unknot.program.shapes import shape, tree_key
from unknot.sandbox.judge import Judge


@dataclass(frozen=True)
class Peer:
    author: str
    code: str


SameTree = list[Peer]
"""Programs with one syntax tree."""


class _Indexes:
    """Each index is built when it is first asked for."""

    def __init__(self, peers: Iterable[Peer]) -> None:
        self.peers = tuple(peers)
        self.digest = digest([(peer.author, peer.code) for peer in self.peers])
        self.authors_of: dict[str, set[str]] = defaultdict(set)
        for peer in self.peers:
            self.authors_of[peer.code].add(peer.author)

    @cached_property
    def groups(self) -> list[SameTree]:
        found: dict[str, SameTree] = {}
        for peer in self.peers:
            try:
                found.setdefault(tree_key(peer.code), []).append(peer)
            except SourceError:
                continue
        return list(found.values())

    @cached_property
    def programs(self) -> ShapeIndex[SameTree]:
        index = ShapeIndex[SameTree]()
        for group in self.groups:
            index.add(shape(group[0].code), group)
        return index

    @cached_property
    def programs_by_cc(self) -> dict[int, ShapeIndex[SameTree]]:
        """Apart, or near programs that are no simpler would crowd out those that are."""
        indexes: dict[int, ShapeIndex[SameTree]] = defaultdict(ShapeIndex)
        for group in self.groups:
            indexes[cyclomatic(parse(group[0].code))].add(shape(group[0].code), group)
        return dict(indexes)

    @cached_property
    def functions_by_cc(self) -> dict[tuple[str, int], ShapeIndex[SameTree]]:
        indexes: dict[tuple[str, int], ShapeIndex[SameTree]] = defaultdict(ShapeIndex)
        for group in self.groups:
            for function in functions(group[0].code):
                indexes[function.name, function.cc].add(shape(function.code), group)
        return dict(indexes)


class Classmates:
    """Safe to share between threads. Nothing here is judged, except by `accepted`."""

    def __init__(self, peers: Iterable[Peer] = ()) -> None:
        self._indexes = _Indexes(peers)
        self._left_out = frozenset[str]()

    def __bool__(self) -> bool:
        return any(peer.author not in self._left_out for peer in self._indexes.peers)

    @property
    def peers(self) -> tuple[Peer, ...]:
        """Every attempt, by author and in time order, even those that do not compile."""
        return tuple(peer for peer in self._indexes.peers if peer.author not in self._left_out)

    @property
    def digest(self) -> str:
        """Changes with anything that can change what is found."""
        return digest(self._indexes.digest, sorted(self._left_out))

    def without(self, authors: Iterable[str]) -> "Classmates":
        """It shares this one's indexes."""
        view = copy.copy(self)
        view._left_out = self._left_out.union(authors)
        return view

    def others(self, code: str) -> "Classmates":
        """Without whoever handed in this very text: a student is not their own classmate."""
        return self.without(self._indexes.authors_of.get(code, ()))

    def nearest(self, code: str) -> list[Peer]:
        """The closest in structure first, and one for each syntax tree. `code` need not compile."""
        return self._closest(code, self._indexes.programs)

    def accepted(self, code: str, judge: Judge) -> Iterator[Peer]:
        """Those of `nearest` that pass the tests. Each is judged only as it is asked for."""
        return (peer for peer in self.nearest(code) if judge.screen(peer.code).accepted)

    def with_cc(self, code: str, cc: int) -> list[Peer]:
        """As `nearest`, among the programs of one complexity."""
        return self._closest(code, self._indexes.programs_by_cc.get(cc))

    def with_function(self, function: FunctionText, cc: int) -> list[Peer]:
        """As `nearest`, by their function of this name, where it has this complexity."""
        index = self._indexes.functions_by_cc.get((function.name, cc))
        return self._closest(function.code, index)

    def by_edit_distance(
        self, ours: Sequence[Hashable], form: Callable[[str], Sequence[Hashable] | None], most: int
    ) -> list[Peer]:
        """The distinct attempts whose `form` is nearest to `ours`, also if they do not compile.

        It compares them all, since a small patch needs the very nearest.
        """
        first = {peer.code: peer for peer in reversed(self.peers)}
        forms = {peer.code: form(peer.code) for peer in self.peers}
        far = {code: Levenshtein.distance(ours, it) for code, it in forms.items() if it}
        return [first[code] for code in heapq.nsmallest(most, far, key=far.__getitem__)]

    def _closest(self, code: str, index: ShapeIndex[SameTree] | None) -> list[Peer]:
        found = [group for _, group in index.nearest(shape(code))] if index else []
        allowed = (
            next((p for p in each if p.author not in self._left_out), None) for each in found
        )
        return [peer for peer in allowed if peer]
