"""The random choices behind one generated input."""

import ast
import random
from dataclasses import dataclass
from enum import Enum, auto
from itertools import product
from typing import Any

from unknot.program.nodes import names

LONGEST = 130
_MOST_WORDS, _MOST_SYMBOLS = 24, 7
_READ_FRACTIONS = ("float", "Decimal", "Fraction", "eval")


class ValueRange(Enum):
    """One range holds for a whole input, so that its values tie, or are all negative, together."""

    TINY = auto()
    SMALL = auto()
    SEEN = auto()
    EDGE = auto()
    NEGATIVE = auto()
    LARGE = auto()
    EXTREME = auto()


_WEIGHTS = (22, 20, 24, 12, 8, 11, 3)


@dataclass(frozen=True)
class Constants:
    """The numbers and strings written in a program: likely boundaries and keywords."""

    numbers: tuple[float, ...] = ()
    texts: tuple[str, ...] = ()
    fractions: bool = False
    """The program reads or computes with numbers that are not whole."""

    @property
    def words(self) -> list[str]:
        """The shortest texts, and each two of the symbols among them side by side."""
        texts = sorted(self.texts, key=len)[:_MOST_WORDS]
        symbols = [
            *dict.fromkeys("".join(t for t in texts if len(t) == 1 or not any(map(str.isalnum, t))))
        ]
        return [*texts, *map("".join, product(symbols[:_MOST_SYMBOLS], repeat=2))]

    @classmethod
    def of(cls, tree: ast.AST) -> "Constants":
        found = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)]
        numbers = {v for v in found if isinstance(v, int | float) and abs(v) < 1e19}
        texts = {v for v in found if isinstance(v, str) and 0 < len(v) <= 30 and v.isprintable()}
        fractions = float in map(type, found) or not names(tree).isdisjoint(_READ_FRACTIONS)
        return cls(tuple(sorted(numbers)), tuple(sorted(texts)), fractions)


class InputRandom(random.Random):
    def __init__(self, seed: int, constants: Constants) -> None:
        super().__init__(seed)
        self.constants = constants
        self.new_input(unbounded=False)

    def new_input(self, unbounded: bool) -> None:
        """Starts a new input. An unbounded one may leave the ranges that the tests show."""
        self.unbounded = unbounded
        self.values = self.choices(list(ValueRange), _WEIGHTS)[0]
        self.reuse = self.choice((0.0, 0.15, 0.15, 0.5))
        self.drawn: dict[type, list[Any]] = {int: [], float: [], str: []}

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def size(self, least: int, seen: int) -> int:
        """A collection's length: mostly short, sometimes longer than any test's."""
        roll = self.random()
        if roll < 0.25:
            return least + self.randrange(3)
        if roll < 0.85:
            return max(least, self.randint(2, 6))
        if roll < 0.98 or not self.constants.numbers:
            return max(least, self.randint(4, min(seen + 8, 24)))
        size = int(self.choice(self.constants.numbers)) + self.randint(-1, 1)
        return size if least <= size <= LONGEST else least + 1
