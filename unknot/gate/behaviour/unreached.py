"""The gate's safety net: what no input reached must be the same in both versions of a program."""

import ast
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence, Set
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from unknot.core.unparsing import unparse
from unknot.gate.behaviour.coverage import Coverage, Gap
from unknot.program.facts import facts
from unknot.program.model import ProgramModel
from unknot.program.nodes import DEFINITIONS, SCOPES, called, nodes_of, walk
from unknot.program.reasoning import Ordered, outcome_of

# Each sign as another, with whether the sides swap and whether the outcome turns round.
_PLAIN_SIGNS: dict[type[ast.cmpop], tuple[type[ast.cmpop], bool, bool]] = {
    ast.Gt: (ast.Lt, True, False),
    ast.GtE: (ast.Lt, False, True),
    ast.LtE: (ast.Lt, True, True),
    ast.NotEq: (ast.Eq, False, True),
    ast.NotIn: (ast.In, False, True),
    ast.IsNot: (ast.Is, False, True),
}


class Version(StrEnum):
    BEFORE = "before"
    AFTER = "after"


@dataclass(frozen=True)
class Unreached:
    """Code that the change touches, and that no input ran, or ran both ways."""

    version: Version
    start: int
    end: int
    text: str

    def __str__(self) -> str:
        whose = "the original" if self.version is Version.BEFORE else "the new version"
        return f"In {whose}, {self.text}."


class Untested:
    """The gaps that some inputs leave in a program, in a form that another version can match."""

    def __init__(self, coverage: Coverage, reached: Set[str]) -> None:
        self._coverage, self._model = coverage, coverage.model
        self._reached = reached
        self._gaps = [gap for gap in coverage.gaps(reached) if not self._is_settled(gap)]
        self._unrun = {node for gap in self._gaps if gap.never is None for node in walk(gap.nodes)}
        self._parts = list(self._keyed())

    def __bool__(self) -> bool:
        return bool(self._gaps)

    def changed_in(self, other: "Untested") -> tuple[Unreached, ...]:
        """A gap that the change only touches is in both, and is named once."""
        if ours := (*self._beyond(other, Version.BEFORE), *self._out_of_sight(other)):
            return ours
        return other._beyond(self, Version.AFTER) or tuple(other._with_new_sign(self))

    def _with_new_sign(self, old: "Untested") -> Iterator[Unreached]:
        """`==` and `>=` differ only where the left side is greater, so that is a branch too."""
        signs, seen = (
            defaultdict[Hashable, set[Hashable]](set),
            defaultdict[Hashable, set[str]](set),
        )
        for link, _, orders in old._coverage.orders(old._reached):
            signs[_sides(link)].add(_condition(link, True)[:-1])
            seen[_sides(link)] |= _in_order(link, orders)
        for link, line, orders in self._coverage.orders(self._reached):
            known, orders = signs[_sides(link)], _in_order(link, orders) | seen[_sides(link)]
            if known and _condition(link, True)[:-1] not in known and 0 < len(orders) < 3:
                text = f"line {line}: `{unparse(link)}` never has its sides in every order"
                yield Unreached(Version.AFTER, line, line, text)

    def _out_of_sight(self, other: "Untested") -> Iterator[Unreached]:
        """Text that the program evaluates may name any import or function."""
        calls = [call for call in self._model.every(ast.Call) if called(call) in ("eval", "exec")]
        for name, nodes in self._model.bindings.items() if calls else ():
            if name not in other._model.bindings and isinstance(
                nodes[0], (ast.alias, *DEFINITIONS)
            ):
                line = nodes[0].lineno
                text = f"line {line}: `{called(calls[0])}` may use `{name}`"
                yield Unreached(Version.BEFORE, line, line, text)

    def _is_settled(self, gap: Gap) -> bool:
        """The tests before it leave a condition one outcome, so it has no other branch to see."""
        test, place = gap.expression, gap.nodes[0]
        if not test or gap.never is None or not self._model.is_pure(place):
            return False
        known = facts(self._model, place)
        if isinstance(place, ast.Compare) and gap.link:
            sides = [place.left, *place.comparators]
            earlier = zip(sides, place.ops, sides[1 : sides.index(gap.link.left) + 1], strict=False)
            known += [(ast.Compare(left, [sign], [right]), True) for left, sign, right in earlier]
        return outcome_of(test, known, self._kind) is (not gap.never)

    def _kind(self, term: ast.expr) -> type | None:
        """As the runs saw it, or else as the code shows it."""
        seen = self._types.get(ast.dump(term), {"other"})
        if "other" in seen or ("str" in seen and len(seen) > 1):
            return self._model.kind(term)
        return int if seen == {"int"} else str if "str" in seen else Ordered

    @cached_property
    def _types(self) -> dict[str, set[str]]:
        return self._coverage.types(self._reached)

    def _beyond(self, other: "Untested", version: Version) -> tuple[Unreached, ...]:
        spare = Counter(key for key, _ in other._parts)
        found = {}
        for key, gap in self._parts:
            spare[key] -= 1
            if spare[key] < 0:
                found[id(gap)] = Unreached(version, gap.start, gap.end, str(gap))
        return tuple(found.values())

    def _keyed(self) -> Iterator[tuple[Hashable, Gap]]:
        """Unrun code is known by its text, by the condition before it, and by what it needs."""
        guards: dict[ast.AST, Hashable] = {}
        for gap in self._gaps:
            scope = self._model.around(gap.nodes[0], *SCOPES)
            if gap.expression and gap.never is not None:
                guards[scope] = _condition(gap.expression, gap.never)
                yield guards[scope], gap
                continue
            setting = tuple(map(ast.dump, self._setting(gap)))
            for node in [gap.link] if gap.link else gap.nodes:
                guard = guards.get(scope) if isinstance(node, ast.stmt) else None
                yield (ast.dump(node), guard, setting, self._needs(node)), gap

    def _setting(self, gap: Gap) -> Sequence[ast.AST]:
        """The code that decides when the gap would run: a signature, a pattern, or a `try`."""
        parent = self._model.parent[gap.nodes[0]]
        if isinstance(parent, ast.Tuple):  # of a handler's types
            parent = self._model.parent[parent]
        match parent:
            case ast.FunctionDef() | ast.AsyncFunctionDef() if self._coverage.is_whole_function(
                gap
            ):
                return [ast.Name(parent.name), parent.args, *parent.decorator_list]
            case ast.ExceptHandler() if gap.nodes[0] not in parent.body[1:]:
                attempt = self._model.parent[parent]
                return [*vars(attempt)["body"], *filter(None, [parent.type])]
            case ast.match_case():
                return [parent.pattern]
        return []

    def _needs(self, node: ast.AST) -> frozenset[Hashable]:
        """The variables that it reads. For one that only unrun code reads, all that sets it."""
        names, needs = self._model.names, set[Hashable]()
        for name in nodes_of(node, ast.Name):
            variable = names.variable_at.get(name)
            if variable and variable[0] and isinstance(name.ctx, ast.Load):
                outside = [m.node for m in names.variables[variable] if m.node not in self._unrun]
                needs.add(name.id)
                if not any(_is_read(self._model, mention) for mention in outside):
                    needs.update(_source(self._model, mention) for mention in outside)
        return frozenset(needs)


def _sides(link: ast.Compare) -> Hashable:
    return frozenset(map(ast.dump, (link.left, *link.comparators)))


def _in_order(link: ast.Compare, orders: set[str]) -> set[str]:
    """The same for a comparison that is mirrored."""
    is_mirrored = ast.dump(link.left) > ast.dump(link.comparators[0])
    return {"GEL"["LEG".index(each)] for each in orders} if is_mirrored else orders


def _condition(test: ast.expr, never: bool) -> tuple[Hashable, ...]:
    """The same for a comparison that is mirrored or negated."""
    if not isinstance(test, ast.Compare):
        return ast.dump(test), never
    kind = type(test.ops[0])
    sign, swaps, turns = _PLAIN_SIGNS.get(kind, (kind, False, False))
    sides = [ast.dump(test.left), ast.dump(test.comparators[0])]
    sides = sorted(sides) if sign in (ast.Eq, ast.Is) else sides[:: -1 if swaps else 1]
    return sign, *sides, never != turns


def _is_read(model: ProgramModel, mention: ast.AST) -> bool:
    """To add to a collection is not to read it."""
    if not isinstance(getattr(mention, "ctx", None), ast.Load):
        return False
    match list(model.ancestors(mention))[:3]:
        case [ast.Attribute(), ast.Call(), ast.Expr()] | [ast.Subscript(ctx=ast.Store()), *_]:
            return False
    return True


def _source(model: ProgramModel, mention: ast.AST) -> str:
    """The statement that it is in, unless that has a body, which is checked on its own."""
    if isinstance(mention, ast.alias):
        return ast.dump(mention) + str(getattr(model.parent[mention], "module", ""))
    statement = mention if isinstance(mention, ast.stmt) else model.around(mention, ast.stmt)
    return "" if hasattr(statement, "body") else ast.dump(statement)
