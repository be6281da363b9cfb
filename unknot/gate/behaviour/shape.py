"""What standard input and calls have in common: a shape makes inputs and recognises them."""

from collections.abc import Iterator
from enum import IntEnum
from typing import Protocol

from unknot.gate.behaviour.randomness import InputRandom


class Fit(IntEnum):
    BROKEN = 0
    """It breaks the structure: a count, a sentinel, a type or an order."""
    UNUSUAL = 1
    """It keeps the structure, with values of a kind that many tests all avoid."""
    USUAL = 2


class Shape(Protocol):
    def make(self, rng: InputRandom) -> str: ...

    def fit(self, text: str) -> Fit: ...

    def shorter(self, text: str) -> Iterator[str]:
        """The input with parts removed. Some may be broken."""
