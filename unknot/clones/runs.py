"""Runs of statements that follow each other in one block, and how alike two runs are."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from rapidfuzz.distance import Indel

from unknot.clones.findings import Fragment, Kind
from unknot.clones.outline import Outline, Statement
from unknot.clones.spelling import UNIT

_HEAVIEST_UNIT = 20  # a long table of values says no more than a line of logic


class Level(IntEnum):
    """A place in a `Spelling`."""

    SHAPE = 0
    ANCHORED = 1
    EXACT = 2


class Run(NamedTuple):
    outline: Outline
    head: Statement
    tail: Statement

    @property
    def fragment(self) -> Fragment:
        return Fragment(self.outline.file, self.head.start, self.tail.end)

    @property
    def position(self) -> tuple[str, int, int]:
        return self.outline.file, self.head.low, self.tail.high

    @property
    def tokens(self) -> int:
        return self.tail.high - self.head.low

    @property
    def lines(self) -> int:
        return self.outline.counted[self.tail.end] - self.outline.counted[self.head.start - 1]

    def text(self, level: Level) -> str:
        return self.outline.spelling[level][self.head.low : self.tail.high]

    def units(self, level: Level) -> list[str]:
        """Its simple statements and headers."""
        return [unit for unit in self.text(level).split(UNIT) if unit not in ("", "}", ":")]

    def pattern(self) -> str:
        """Equal for two runs when one's variables can be renamed to give the other's."""
        names = self.outline.variables[self.head.first : self.tail.last]
        return names.translate({ord(name): n for n, name in enumerate(dict.fromkeys(names))})

    def longer(self, by: int = 1) -> "Run | None":
        block, place = self.tail.block, self.tail.place + by
        return Run(self.outline, self.head, block[place]) if place < len(block) else None

    def earlier(self) -> "Run | None":
        place = self.head.place
        return Run(self.outline, self.head.block[place - 1], self.tail) if place else None

    def overlaps(self, other: "Run") -> bool:
        same_file = self.outline is other.outline
        return same_file and self.head.start <= other.tail.end and other.head.start <= self.tail.end


Group = tuple[Run, ...]


def in_order(runs: Iterable[Run]) -> Group:
    return tuple(sorted(runs, key=lambda run: run.position))


def weight(units: Iterable[str]) -> int:
    return sum(min(len(unit), _HEAVIEST_UNIT) for unit in units)


def likeness(one: Run, other: Run) -> float:
    """The share of tokens that they have in common, in order, whatever the variables' names."""
    return Indel.normalized_similarity(one.text(Level.ANCHORED), other.text(Level.ANCHORED))


def are_alike(runs: Sequence[Run], level: Level) -> bool:
    same_text = len({run.text(level) for run in runs}) == 1
    return same_text and len({run.pattern() for run in runs}) == 1


def kind_of(group: Group) -> Kind:
    if are_alike(group, Level.EXACT):
        return Kind.EXACT
    return Kind.RENAMED if are_alike(group, Level.SHAPE) else Kind.EDITED
