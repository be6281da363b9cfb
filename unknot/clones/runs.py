"""Runs of statements that follow each other in one block, and how alike two runs are."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from rapidfuzz.distance import Indel

from unknot.clones.encoded_files import EncodedFile, EncodedStatement
from unknot.clones.encoding import UNIT
from unknot.clones.groups import CloneKind, Fragment

_MAX_UNIT_WEIGHT = 20  # a long table of values says no more than a line of logic


class Detail(IntEnum):
    """Which of an `Encoding`'s strings is compared."""

    SHAPE = 0
    ANCHORED = 1
    EXACT = 2


class Segment(NamedTuple):
    """A run of statements."""

    source: EncodedFile
    head: EncodedStatement
    tail: EncodedStatement

    @property
    def fragment(self) -> Fragment:
        return Fragment(self.source.file, self.head.start, self.tail.end)

    @property
    def position(self) -> tuple[str, int, int]:
        return self.source.file, self.head.low, self.tail.high

    @property
    def tokens(self) -> int:
        return self.tail.high - self.head.low

    @property
    def lines(self) -> int:
        return self.source.counted[self.tail.end] - self.source.counted[self.head.start - 1]

    def text(self, detail: Detail) -> str:
        return self.source.encoding[detail][self.head.low : self.tail.high]

    def units(self, detail: Detail) -> list[str]:
        """Its simple statements and headers."""
        return [unit for unit in self.text(detail).split(UNIT) if unit not in ("", "}", ":")]

    def pattern(self) -> str:
        """Equal for two runs when one's variables can be renamed to give the other's."""
        names = self.source.variables[self.head.first : self.tail.last]
        return names.translate({ord(name): n for n, name in enumerate(dict.fromkeys(names))})

    def longer(self, by: int = 1) -> "Segment | None":
        block, place = self.tail.block, self.tail.place + by
        return Segment(self.source, self.head, block[place]) if place < len(block) else None

    def earlier(self) -> "Segment | None":
        place = self.head.place
        return Segment(self.source, self.head.block[place - 1], self.tail) if place else None

    def overlaps(self, other: "Segment") -> bool:
        same_file = self.source is other.source
        return same_file and self.head.start <= other.tail.end and other.head.start <= self.tail.end


Copies = tuple[Segment, ...]


def in_order(runs: Iterable[Segment]) -> Copies:
    return tuple(sorted(runs, key=lambda run: run.position))


def weight(units: Iterable[str]) -> int:
    return sum(min(len(unit), _MAX_UNIT_WEIGHT) for unit in units)


def similarity(one: Segment, other: Segment) -> float:
    """The share of tokens that they have in common, in order, whatever the variables' names."""
    return Indel.normalized_similarity(one.text(Detail.ANCHORED), other.text(Detail.ANCHORED))


def are_alike(runs: Sequence[Segment], detail: Detail) -> bool:
    same_text = len({run.text(detail) for run in runs}) == 1
    return same_text and len({run.pattern() for run in runs}) == 1


def kind_of(group: Copies) -> CloneKind:
    if are_alike(group, Detail.EXACT):
        return CloneKind.EXACT
    return CloneKind.RENAMED if are_alike(group, Detail.SHAPE) else CloneKind.EDITED
