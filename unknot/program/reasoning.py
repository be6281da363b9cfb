"""Whether some conditions settle another.

Each condition is read as comparisons of a few unknowns with constants. Only the values around those
constants can differ in outcome, so all their combinations are tried.
"""

import ast
import math
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, permutations, product
from typing import Any, TypeAlias

from unknot.program.nodes import SIGNS, number_value, string_value, strings

Fact: TypeAlias = tuple[ast.expr, bool]
"""A test, and how it came out."""
Kinds: TypeAlias = Callable[[ast.expr], type | None]
"""What the caller knows of an expression: its class, `Ordered`, or None. A `float` may be NaN."""


class Ordered:
    """Values of which one is always smaller, unless they are equal. NaN and sets are not."""


ORDERED = (Ordered, int, bool, str)
_SIZED = (str, list, tuple, set, dict)
COMPARE: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_MOST_CASES = 3000


@dataclass(eq=False)
class _Unknown:
    whole: bool = False
    ordered: bool = True
    least: float = -math.inf
    most: float = math.inf
    marks: set[Any] = field(default_factory=set)
    """The constants that it is compared with: all numbers, or all strings."""

    def values(self) -> list[Any]:
        if all(isinstance(mark, str) for mark in self.marks):
            return [*self.marks, None]
        marks = sorted(filter(math.isfinite, {*self.marks, self.least, self.most})) or [0]
        if self.whole:
            near = {math.floor(mark) + step for mark in marks for step in (-1, 0, 1)}
        else:
            near = {*marks, -math.inf, math.inf, *((a + b) / 2 for a, b in pairwise(marks))}
        within = [value for value in near if self.least <= value <= self.most]
        return within if self.ordered else [*within, math.nan]


_Case: TypeAlias = dict[_Unknown, Any]


@dataclass(frozen=True)
class _Formula:
    holds: Callable[[_Case], bool]
    about: frozenset[_Unknown]


def outcome_of(test: ast.expr, known: Sequence[Fact], kinds: Kinds) -> bool | None:
    """The outcome of `test`, if the facts settle it. All of them must be free of effects."""
    reader = _Reader(kinds)
    asked = reader.formula(test)
    told = [reader.formula(fact) if held else _not(reader.formula(fact)) for fact, held in known]
    told += reader.divisibility()
    about, used = set(asked.about), []
    for _ in range(2):  # a fact may matter only through another
        for each in told:
            if each not in used and each.about & about and _size(about | each.about) <= _MOST_CASES:
                about |= each.about
                used.append(each)
    if _size(about) > _MOST_CASES:
        return None
    found = {asked.holds(case) for case in _cases(about) if all(f.holds(case) for f in used)}
    return found.pop() if len(found) == 1 else None


def _size(unknowns: Iterable[_Unknown]) -> int:
    return math.prod(len(each.values()) for each in unknowns)


def _cases(unknowns: set[_Unknown]) -> Iterator[_Case]:
    for values in product(*(each.values() for each in unknowns)):
        yield dict(zip(unknowns, values, strict=True))


def _not(formula: _Formula) -> _Formula:
    return _Formula(lambda case: not formula.holds(case), formula.about)


def _joined(word: Callable[[Iterable[bool]], bool], parts: list[_Formula]) -> _Formula:
    about = frozenset(unknown for part in parts for unknown in part.about)
    return _Formula(lambda case: word(part.holds(case) for part in parts), about)


def _compared(unknown: _Unknown, sign: str, mark: object, flipped: bool = False) -> _Formula:
    unknown.marks.add(mark)
    step = -1 if flipped else 1
    return _Formula(
        lambda case: COMPARE[sign](*(case[unknown], mark)[::step]), frozenset({unknown})
    )


def _key(node: ast.expr) -> str:
    return ast.dump(node).replace("Store()", "Load()")


class _Reader:
    """Turns conditions into formulas that share their unknowns."""

    def __init__(self, kinds: Kinds) -> None:
        self._kinds = kinds
        self._unknowns: dict[tuple[str, ...], _Unknown] = {}
        self._remainders: dict[tuple[str, int], _Unknown] = {}

    def formula(self, test: ast.expr) -> _Formula:
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                return _not(self.formula(operand))
            case ast.BoolOp(word, values):
                return _joined(all if type(word) is ast.And else any, [*map(self.formula, values)])
            case ast.Compare(left, signs, rest):
                links = zip(pairwise([left, *rest]), signs, strict=True)
                return _joined(all, [self._link(a, SIGNS[type(op)], b) for (a, b), op in links])
        if self._kinds(test) in _SIZED:
            return _compared(self._length(test), ">", 0)
        if self._kinds(test) is int:
            return _compared(self._number(test), "!=", 0)
        return self._opaque("truth", _key(test))

    def divisibility(self) -> list[_Formula]:
        """What divides by 100 also divides by 4."""
        return [
            _joined(any, [_compared(large, "!=", 0), _compared(small, "==", 0)])
            for ((one, by), large), ((other, part), small) in permutations(
                self._remainders.items(), 2
            )
            if one == other and by % part == 0
        ]

    def _link(self, left: ast.expr, sign: str, right: ast.expr) -> _Formula:
        if sign in ("not in", "is not", "!="):
            positive = {"not in": "in", "is not": "is", "!=": "=="}[sign]
            return _not(self._link(left, positive, right))
        options = getattr(right, "elts", [])
        if sign == "in" and options and all(isinstance(x, ast.Constant) for x in options):
            return _joined(any, [self._link(left, "==", option) for option in options])
        if sign not in COMPARE:
            return self._opaque(sign, _key(left), _key(right))
        for term, constant in ((left, right), (right, left)):
            if found := self._with_constant(term, sign, constant, flipped=term is right):
                return found
        keys = _key(left), _key(right)
        is_ordered = self._kinds(left) in ORDERED and self._kinds(right) in ORDERED
        difference = self._unknown(_Unknown(ordered=is_ordered), "difference", *sorted(keys))
        return _compared(difference, sign, 0, flipped=keys[0] > keys[1])

    def _with_constant(
        self, term: ast.expr, sign: str, constant: ast.expr, flipped: bool
    ) -> _Formula | None:
        if (number := number_value(constant)) is not None and abs(number) < 2**52:
            return _compared(self._number(term), sign, number, flipped)
        is_empty = string_value(constant) == "" or getattr(constant, "elts", None) == []
        if sign == "==" and is_empty and self._kinds(term) is self._kinds(constant) in _SIZED:
            return _compared(self._length(term), "==", 0)
        if sign == "==" and (texts := strings([constant])):
            return _compared(self._unknown(_Unknown(), "text", _key(term)), sign, texts[0])
        return None

    def _number(self, term: ast.expr) -> _Unknown:
        kind = self._kinds(term)
        new = _Unknown(kind in (int, bool), kind in ORDERED)
        match term:
            case ast.Call(ast.Name("len"), [collection]) if kind is int:
                return self._length(collection)
            case ast.Call(ast.Name("abs")) | ast.Call(ast.Attribute(_, "count")) if kind is int:
                new.least = 0
            case ast.BinOp(whole, ast.Mod(), ast.Constant(int(by))) if kind is int and by:
                new.least, new.most = 0, by - 1
                new = self._remainders.setdefault((_key(whole), by), new)
        return self._unknown(new, "number", _key(term))

    def _length(self, collection: ast.expr) -> _Unknown:
        return self._unknown(_Unknown(whole=True, least=0), "length", _key(collection))

    def _opaque(self, *key: str) -> _Formula:
        return _compared(self._unknown(_Unknown(True, least=0, most=1), *key), "==", 1)

    def _unknown(self, new: _Unknown, *key: str) -> _Unknown:
        known = self._unknowns.setdefault(key, new)
        known.whole, known.ordered = known.whole and new.whole, known.ordered and new.ordered
        return known
