"""The shape of tests that are code: a call, or statements, whose literals are holes to fill."""

import ast
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import permutations
from typing import Any

from unknot.core.source import parse_fragment
from unknot.core.unparsing import unparse
from unknot.gate.behaviour.randomness import InputRandom
from unknot.gate.behaviour.shape import Fit
from unknot.gate.behaviour.slots import SEQUENCES, Slot, items_of
from unknot.program.nodes import called

ARRAY_MAKERS = ("array", "Series", "DataFrame")
_DESCRIBE_A_TABLE = ("astype", "set_index", "rename_axis", "rename")
_GAPS = 0.3  # the share of made tables in which a number may be missing
_HOLE = "__hole__"
_COLLECTIONS = (list, tuple, set, dict)


class _Holes(ast.NodeTransformer):
    def __init__(self, named: Mapping[str, Any], kept: Collection[str]) -> None:
        self.named, self.kept = named, kept
        self.values: list[Any] = []
        self._of_arrays: set[ast.keyword] = set()

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Call) and called(node) in ARRAY_MAKERS:
            self._of_arrays.update(node.keywords)
        if self._stays(node):
            return node
        if isinstance(node, ast.Call) and called(node) in _DESCRIBE_A_TABLE and is_array(node):
            node.func = self.visit(node.func)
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

    def _stays(self, node: ast.AST) -> bool:
        match node:
            case ast.JoinedStr() | ast.Lambda() | ast.Slice() | ast.pattern():
                return True
            case ast.keyword("dtype" | "columns" | "name") if node in self._of_arrays:
                return True
            case ast.Call(ast.Name("__import__" | "open")) | ast.Name(ctx=ast.Store() | ast.Del()):
                return True
        return isinstance(node, ast.Constant) and node.value in self.kept


def is_array(node: ast.expr) -> bool:
    """Whether it makes an array or a table, as the recorder writes one."""
    while isinstance(node, ast.Call | ast.Attribute | ast.Subscript):
        if called(node) in ARRAY_MAKERS:
            return True
        node = node.func if isinstance(node, ast.Call) else node.value
    return False


def split(call: str, named: Mapping[str, Any], kept: Collection[str] = ()) -> tuple[str, list[Any]]:
    """The code with holes, and what was in them. `named` holds the prelude's literals."""
    holes = _Holes(named, kept)
    tree = parse_fragment(call)
    lone = tree.body[0] if len(tree.body) == 1 else None
    visited = holes.visit(lone.value if isinstance(lone, ast.Expr) else tree)
    return unparse(visited), holes.values


def fill(template: str, values: Sequence[Any]) -> str:
    texts = map(_write, values)
    return re.sub(_HOLE, lambda _: next(texts), template)


def literals(prelude: ast.Module) -> dict[str, Any]:
    named = {}
    for statement in prelude.body:
        match statement:
            case ast.Assign([ast.Name(name)], value):
                template, values = split(unparse(value), {})
                if template == _HOLE:
                    named[name] = values[0]
    return named


def _write(value: Any) -> str:
    """`repr`, without its dependence on this process's hash seed."""
    if isinstance(value, set) and value:
        return "{" + ", ".join(sorted(map(_write, value))) + "}"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_write(k)}: {_write(v)}" for k, v in value.items()) + "}"
    if isinstance(value, SEQUENCES):
        inner = ", ".join(map(_write, value))
        return (
            f"[{inner}]"
            if isinstance(value, list)
            else f"({inner}{',' if len(value) == 1 else ''})"
        )
    return repr(value)


def _length(value: Any) -> int | None:
    return len(value) if isinstance(value, (*SEQUENCES, str)) else None


def _counts(value: Any, other: Any) -> bool:
    return type(value) is int and value == _length(other)


def _matches(value: Any, other: Any) -> bool:
    return isinstance(value, SEQUENCES) and len(value) == _length(other)


def _within(value: Any, other: Any) -> bool:
    return type(value) is int and isinstance(other, SEQUENCES) and 0 <= value <= len(other)


def _with_gap(value: Any, rng: InputRandom) -> Any:
    """One float of a column, or of a list of rows, becomes None, which pandas reads as NaN."""
    if not (isinstance(value, SEQUENCES) and value):
        return None if type(value) is float else value
    at = rng.randrange(len(value))
    return type(value)([*value[:at], _with_gap(value[at], rng), *value[at + 1 :]])


def _without_gaps(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    return [item for item in value if None not in (item if isinstance(item, tuple) else [item])]


class CallShape:
    def __init__(
        self, template: str, rows: Sequence[Sequence[Any]], kept: Collection[str] = ()
    ) -> None:
        """`kept` holds the strings that name files."""
        self._template, self._kept = template, kept
        self._slots = [Slot(column) for column in zip(*rows, strict=True)]
        self._is_table = bool(re.search(r"\b(Series|DataFrame)\(", template))
        different = len(set(map(repr, rows)))

        def links(holds: Callable[[Any, Any], bool], evidence: int) -> list[tuple[int, int]]:
            pairs = permutations(range(len(self._slots)), 2) if different >= evidence else ()
            return [(a, b) for a, b in pairs if all(holds(row[a], row[b]) for row in rows)]

        self._counts = links(_counts, 2)
        self._matches = [(a, b) for a, b in links(_matches, 2) if a > b]
        self._within = links(_within, 4)

    def make(self, rng: InputRandom) -> str:
        values = [slot.draw(rng) for slot in self._slots]
        for a, b in self._matches:
            values[a] = self._slots[a].draw(rng, len(values[b]))
        for a, b in () if rng.unbounded else self._within:
            values[a] = rng.randint(0, len(values[b]))
        for a, b in self._counts:
            values[a] = len(values[b])
        if self._is_table and rng.random() < _GAPS:
            values = [_with_gap(v, rng) if isinstance(v, list) else v for v in values]
        return fill(self._template, values)

    def fit(self, text: str) -> Fit:
        try:
            template, values = split(text, {}, self._kept)
        except (SyntaxError, ValueError):
            return Fit.BROKEN
        if (
            template != self._template
            or not all(map(self._fits, self._slots, values))
            or not all(_counts(values[a], values[b]) for a, b in self._counts)
            or not all(_matches(values[a], values[b]) for a, b in self._matches)
        ):
            return Fit.BROKEN
        usual = all(_within(values[a], values[b]) for a, b in self._within)
        return Fit.USUAL if usual else Fit.UNUSUAL

    def _fits(self, slot: Slot, value: Any) -> bool:
        return slot.fits(value) or (self._is_table and slot.fits(_without_gaps(value)))

    def shorter(self, text: str) -> Iterator[str]:
        template, values = split(text, {}, self._kept)
        for at, value in enumerate(values if template == self._template else ()):
            for less in _without_parts(value):
                changed = [*values[:at], less, *values[at + 1 :]]
                for a, b in self._counts:
                    changed[a] = len(changed[b])
                yield fill(self._template, changed)


def _without_parts(value: Any) -> Iterator[Any]:
    if not isinstance(value, (*_COLLECTIONS, str)):
        return
    items = items_of(value)
    build: Any = "".join if isinstance(value, str) else type(value)
    half = len(items) // 2
    if half > 1:
        yield from (build(items[:half]), build(items[half:]))
    for at, item in enumerate(items[:20]):
        yield build(items[:at] + items[at + 1 :])
        if isinstance(value, SEQUENCES):
            yield from (build([*items[:at], x, *items[at + 1 :]]) for x in _without_parts(item))
