"""What the tests put at one place of a call, and how to make more of it."""

from collections.abc import Sequence
from typing import Any

from unknot.gate.behaviour.fields import Field
from unknot.gate.behaviour.order import SortOrder
from unknot.gate.behaviour.randomness import LONGEST, InputRandom

SEQUENCES = (list, tuple)


def items_of(value: Any) -> list[Any]:
    if isinstance(value, set):
        return sorted(value, key=repr)
    return list(value.items() if isinstance(value, dict) else value)


def _family(value: Any) -> type:
    if isinstance(value, SEQUENCES):
        return list
    return type(value) if isinstance(value, set | dict) else object


class Slot:
    """The values at one place of a call, of whatever kinds the tests put there."""

    def __init__(self, seen: Sequence[Any], nested: bool = False) -> None:
        self._families = [_family(value) for value in seen]
        self._parts: dict[type, Field | _Record | _Collection] = {}
        for family in dict.fromkeys(self._families):
            own = [value for value in seen if _family(value) is family]
            if family is object:
                self._parts[family] = Field(own, settled=False)
            elif family is list and _are_records(own, nested):
                self._parts[family] = _Record(own)
            else:
                self._parts[family] = _Collection(own, nested)

    def draw(self, rng: InputRandom, size: int | None = None) -> Any:
        part = self._parts[rng.choice(self._families)]
        return part.draw(rng, size) if isinstance(part, _Collection) else part.draw(rng)

    def fits(self, value: Any) -> bool:
        part = self._parts.get(_family(value))
        return part is not None and part.fits(value)


class _Record:
    """A fixed number of values with a meaning each, such as `("Oslo", 19)`."""

    def __init__(self, seen: Sequence[Any]) -> None:
        self._seen = seen
        self._columns = [Slot(column, nested=True) for column in zip(*seen, strict=True)]

    def draw(self, rng: InputRandom) -> Any:
        return type(rng.choice(self._seen))(column.draw(rng) for column in self._columns)

    def fits(self, value: Any) -> bool:
        return len(value) == len(self._columns) and all(map(Slot.fits, self._columns, value))


class _Collection:
    def __init__(self, seen: Sequence[Any], nested: bool) -> None:
        rows = [items_of(value) for value in seen]
        guess = ("a", 1) if isinstance(seen[0], dict) else 1
        self._seen = seen
        self._item = Slot([item for row in rows for item in row] or [guess], nested=True)
        self._order = SortOrder.of(rows) if isinstance(seen[0], SEQUENCES) else SortOrder()
        self._longest = max(map(len, rows))
        self._grid = self._longest > 1 and all(map(_is_grid, rows))
        self._square = self._grid and all(len(row) == len(row[0]) for row in rows if row)
        self._most = 5 if nested or self._grid else LONGEST

    def draw(self, rng: InputRandom, size: int | None) -> Any:
        if size is None:
            size = min(rng.size(0, self._longest), self._most)
        width = size if self._square else rng.randint(1, 4) if self._grid else None
        items = self._order.arrange([self._item.draw(rng, width) for _ in range(size)])
        return type(rng.choice(self._seen))(items)

    def fits(self, value: Any) -> bool:
        items = items_of(value)
        if self._grid and not _is_grid(items):
            return False
        if self._square and items and len(items) != len(items[0]):
            return False
        return self._order.holds(items) and all(map(self._item.fits, items))


def _are_records(groups: Sequence[Any], nested: bool) -> bool:
    layouts = {tuple(map(type, group)) for group in groups}
    if len({len(layout) for layout in layouts}) != 1 or len(groups[0]) < 2:
        return False
    if len(layouts) == 1 and len(set(*layouts) - {int, float}) + _numeric(*layouts) > 1:
        return True
    tuples = all(isinstance(group, tuple) for group in groups)
    return tuples and (nested or (len(groups) > 1 and len(groups[0]) <= 3))


def _numeric(layout: tuple[type, ...]) -> bool:
    return int in layout or float in layout


def _is_grid(rows: Sequence[Any]) -> bool:
    return all(isinstance(row, list) for row in rows) and len(set(map(len, rows))) <= 1
