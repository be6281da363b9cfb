"""The shape of `.call` tests: one expression whose literals are holes to fill."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import permutations
from typing import Any

from unknot.sandbox.differential.dice import Dice
from unknot.sandbox.differential.fields import Field
from unknot.sandbox.differential.order import Order
from unknot.sandbox.differential.shape import Fit

_HOLE = "__hole__"
_SEQUENCES = (list, tuple)
_COLLECTIONS = (list, tuple, set, dict)


class _Holes(ast.NodeTransformer):
    def __init__(self, named: Mapping[str, Any]) -> None:
        self.named = named
        self.values: list[Any] = []

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.JoinedStr | ast.Lambda | ast.Slice):
            return node
        if isinstance(node, ast.Subscript):  # the index picks from the result; it is no input
            node.value = self.visit(node.value)
            return node
        try:
            known = isinstance(node, ast.Name) and node.id in self.named
            self.values.append(self.named[node.id] if known else ast.literal_eval(node))  # type: ignore
        except (ValueError, TypeError):
            return self.generic_visit(node)
        return ast.Name(_HOLE)


def split(call: str, named: Mapping[str, Any]) -> tuple[str, list[Any]]:
    """The call with holes, and what was in them. `named` holds the prelude's literals."""
    holes = _Holes(named)
    return ast.unparse(holes.visit(ast.parse(call, mode="eval").body)), holes.values


def literals(prelude: ast.Module) -> dict[str, Any]:
    named = {}
    for statement in prelude.body:
        match statement:
            case ast.Assign([ast.Name(name)], value):
                template, values = split(ast.unparse(value), {})
                if template == _HOLE:
                    named[name] = values[0]
    return named


def _write(value: Any) -> str:
    """`repr`, without its dependence on this process's hash seed."""
    if isinstance(value, set) and value:
        return "{" + ", ".join(sorted(map(_write, value))) + "}"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_write(k)}: {_write(v)}" for k, v in value.items()) + "}"
    if isinstance(value, _SEQUENCES):
        inner = ", ".join(map(_write, value))
        return f"[{inner}]" if isinstance(value, list) else f"({inner}{',' * (len(value) == 1)})"
    return repr(value)


def _items(value: Any) -> list[Any]:
    if isinstance(value, set):
        return sorted(value, key=repr)
    return list(value.items() if isinstance(value, dict) else value)


class Slot:
    """The values at one place of a call: scalars, records such as `("F", 19)`, or collections."""

    def __init__(self, seen: Sequence[Any], nested: bool = False) -> None:
        self._seen = seen
        scalars = [value for value in seen if not isinstance(value, _COLLECTIONS)]
        groups = [value for value in seen if isinstance(value, _COLLECTIONS)]
        rows = [_items(group) for group in groups]
        self._scalar = Field(scalars, settled=False) if scalars else None
        self._columns: list[Slot] = []
        self._item: Slot | None = None
        self._order = Order.of([group for group in groups if isinstance(group, _SEQUENCES)])
        self._longest = max(map(len, rows), default=0)
        self._nested = nested
        if _are_records(groups, nested):
            self._columns = [Slot(column, nested=True) for column in zip(*rows, strict=True)]
        elif rows:
            self._item = Slot([item for row in rows for item in row] or [1], nested=True)
        self._grid = self._longest > 1 and all(map(_is_grid, rows))
        self._square = self._grid and all(len(row) == len(row[0]) for row in rows if row)

    def draw(self, dice: Dice, size: int | None = None) -> Any:
        like = dice.choice(self._seen)
        if not isinstance(like, _COLLECTIONS):
            return self._scalar and self._scalar.draw(dice)
        if self._item is None:
            return type(like)(column.draw(dice) for column in self._columns)
        if size is None:
            size = min(dice.size(0, self._longest), 5 if self._nested or self._grid else 999)
        width = size if self._square else dice.randint(1, 4) if self._grid else None
        items = self._order.arrange([self._item.draw(dice, width) for _ in range(size)])
        return type(like)(items)

    def fits(self, value: Any) -> bool:
        if not isinstance(value, _COLLECTIONS):
            return self._scalar is not None and self._scalar.fits(value)
        items = _items(value)
        if self._item is None:
            columns = self._columns
            return len(items) == len(columns) and all(map(Slot.fits, columns, items))
        if self._grid and not _is_grid(items):
            return False
        if self._square and items and len(items) != len(items[0]):
            return False
        ordered = not isinstance(value, _SEQUENCES) or self._order.holds(items)
        return ordered and all(map(self._item.fits, items))


def _are_records(groups: Sequence[Any], nested: bool) -> bool:
    if not all(isinstance(group, _SEQUENCES) for group in groups):
        return False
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


def _length(value: Any) -> int | None:
    return len(value) if isinstance(value, (*_SEQUENCES, str)) else None


def _counts(value: Any, other: Any) -> bool:
    return type(value) is int and value == _length(other)


def _matches(value: Any, other: Any) -> bool:
    return isinstance(value, _SEQUENCES) and len(value) == _length(other)


def _within(value: Any, other: Any) -> bool:
    return type(value) is int and isinstance(other, _SEQUENCES) and 0 <= value <= len(other)


class CallShape:
    def __init__(self, template: str, rows: Sequence[Sequence[Any]]) -> None:
        self._template = template
        self._slots = [Slot(column) for column in zip(*rows, strict=True)]
        different = len(set(map(repr, rows)))

        def links(holds: Callable[[Any, Any], bool], evidence: int) -> list[tuple[int, int]]:
            pairs = permutations(range(len(self._slots)), 2) if different >= evidence else ()
            return [(a, b) for a, b in pairs if all(holds(row[a], row[b]) for row in rows)]

        self._counts = links(_counts, 2)
        self._matches = [(a, b) for a, b in links(_matches, 2) if a > b]
        self._within = links(_within, 4)

    def make(self, dice: Dice) -> str:
        values = [slot.draw(dice) for slot in self._slots]
        for a, b in self._matches:
            values[a] = self._slots[a].draw(dice, len(values[b]))
        for a, b in () if dice.wild else self._within:
            values[a] = dice.randint(0, len(values[b]))
        for a, b in self._counts:
            values[a] = len(values[b])
        return self._fill(values)

    def fit(self, text: str) -> Fit:
        try:
            template, values = split(text, {})
        except (SyntaxError, ValueError):
            return Fit.BROKEN
        if (
            template != self._template
            or not all(map(Slot.fits, self._slots, values))
            or not all(_counts(values[a], values[b]) for a, b in self._counts)
            or not all(_matches(values[a], values[b]) for a, b in self._matches)
        ):
            return Fit.BROKEN
        usual = all(_within(values[a], values[b]) for a, b in self._within)
        return Fit.USUAL if usual else Fit.UNUSUAL

    def shorter(self, text: str) -> Iterator[str]:
        template, values = split(text, {})
        for at, value in enumerate(values if template == self._template else ()):
            for less in _without_parts(value):
                changed = [*values[:at], less, *values[at + 1 :]]
                for a, b in self._counts:
                    changed[a] = len(changed[b])
                yield self._fill(changed)

    def _fill(self, values: Sequence[Any]) -> str:
        texts = map(_write, values)
        return re.sub(_HOLE, lambda _: next(texts), self._template)


def _without_parts(value: Any) -> Iterator[Any]:
    if not isinstance(value, (*_COLLECTIONS, str)):
        return
    items = _items(value)
    build: Any = "".join if isinstance(value, str) else type(value)
    half = len(items) // 2
    if half > 1:
        yield from (build(items[:half]), build(items[half:]))
    for at, item in enumerate(items[:20]):
        yield build(items[:at] + items[at + 1 :])
        if isinstance(value, _SEQUENCES):
            yield from (build([*items[:at], x, *items[at + 1 :]]) for x in _without_parts(item))
