"""Whether the tests keep a collection sorted, or free of repeats, on purpose."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

_SORTED_BY_LUCK = 0.05
_DISTINCT_BY_LUCK = 0.001


@dataclass(frozen=True)
class SortOrder:
    descending: bool | None = None
    """None where the tests' order could be chance."""

    @classmethod
    def of(cls, collections: Sequence[Sequence[Any]]) -> "SortOrder":
        different = list({repr(items): items for items in collections}.values())
        orders = math.prod(math.factorial(min(_variety(items), 10)) for items in different)
        if orders >= 1 / _SORTED_BY_LUCK:
            for order in (cls(False), cls(True)):
                if all(_comparable(items) and order.holds(items) for items in different):
                    return order
        return cls()

    def arrange(self, items: Sequence[Any]) -> list[Any]:
        if self.descending is None or not _comparable(items):
            return list(items)
        return sorted(items, reverse=self.descending)

    def holds(self, items: Sequence[Any]) -> bool:
        return self.descending is None or self.arrange(items) == list(items)


def kept_distinct(collections: Sequence[Sequence[Any]]) -> bool:
    """True where so many draws from so few values would surely have repeated one."""
    if any(_variety(items) < len(items) for items in collections):
        return False
    pool = _variety([item for items in collections for item in items])
    drawn = sum(map(len, collections))
    luck = math.prod(1 - taken / pool for items in collections for taken in range(len(items)))
    return drawn >= 2.5 * pool and luck < _DISTINCT_BY_LUCK


def _variety(items: Sequence[Any]) -> int:
    return len(set(map(repr, items)))


def _comparable(items: Sequence[Any]) -> bool:
    try:
        sorted(items)
    except TypeError:
        return False
    return True
