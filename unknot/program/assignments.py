"""Which assignments may have given a variable its value, and which names may share one value."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping

from unknot.program.nodes import LOOPS, SCOPES, blocks, nodes_of, root_name
from unknot.program.scopes import Names
from unknot.program.spans import position

_ASSIGNMENTS = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.NamedExpr)
_KEEP_ARGUMENT = frozenset({"append", "insert", "add", "setdefault"})
_GIVE_A_PART = frozenset({"get", "setdefault", "values", "items", "keys"})
_WALK = frozenset({"enumerate", "zip", "reversed", "iter"})


class Assignments:
    def __init__(self, parent: Mapping[ast.AST, ast.AST], names: Names) -> None:
        self._parent, self._names = parent, names

    def reaching(self, use: ast.Name) -> list[ast.AST]:
        """The bindings of its variable, without those that surely do not reach this use."""
        variable = self._names.variable_at[use]
        mentions = [each for each in self._names.variables[variable] if each.binds]
        nodes, around = [each.node for each in mentions], self._outwards(use)
        home = self._names.scopes[next(up for up in around if isinstance(up, SCOPES))]
        if len(nodes) < 2 or any(each.scope is not home for each in mentions):
            return nodes
        earlier = [node for node in nodes if self._done_at(node) <= position(use)]
        certain = [node for node in earlier if self._always_precedes(node, around)]
        if not certain:
            return nodes
        last = max(certain, key=self._done_at)
        loops = {up for up in around if isinstance(up, LOOPS)}.difference(self._outwards(last))
        since = {node for node in earlier if self._done_at(node) >= self._done_at(last)}
        return [n for n in nodes if n in since or not loops.isdisjoint(self._outwards(n))]

    def _outwards(self, node: ast.AST) -> list[ast.AST]:
        found = [node]
        while found[-1] in self._parent:
            found.append(self._parent[found[-1]])
        return found

    def _binder(self, node: ast.AST) -> ast.AST:
        """The statement or clause that a target belongs to."""
        while isinstance(node, ast.Name | ast.Tuple | ast.List | ast.Starred):
            node = self._parent[node]
        return node

    def _done_at(self, node: ast.AST) -> tuple[int, int]:
        binder = self._binder(node)
        if isinstance(binder, ast.For):
            return position(binder.body[0])
        if isinstance(binder, _ASSIGNMENTS):
            return binder.end_lineno or 0, vars(binder)["end_col_offset"]
        return position(node)

    def _always_precedes(self, node: ast.AST, around: list[ast.AST]) -> bool:
        binder = self._binder(node)
        if isinstance(binder, ast.For):
            return any(up in binder.body for up in around)
        if isinstance(binder, ast.Assign | ast.AugAssign):
            own = (block for block in blocks(self._parent[binder]) if binder in block)
            return not set(next(own)).isdisjoint(around)
        return isinstance(binder, ast.arg)


class Aliases:
    """Which names may share storage, by the assignments and insertions anywhere in a program."""

    def __init__(self, tree: ast.AST) -> None:
        self._taken_by: dict[str, set[str]] = defaultdict(set)
        self._linked: dict[str, set[str]] = defaultdict(set)
        for targets, value in filter(None, map(_transfer, ast.walk(tree))):
            takers = {name for target in targets for name in _held(target)}
            given = {*_held(value), *(takers if len(targets) > 1 else ())}
            for name in given:
                self._taken_by[name] |= takers
            for name in takers | given:
                self._linked[name] |= takers | given

    def sharing(self, name: str, is_new: bool) -> set[str]:
        """Those that may see a change through `name`. Altering a new list leaves its items be."""
        links = self._taken_by if is_new else self._linked
        found, waiting = {name}, [name]
        while waiting:
            waiting += (more := links[waiting.pop()] - found)
            found |= more
        return found


def _transfer(node: ast.AST) -> tuple[list[ast.expr], ast.expr] | None:
    """The places that it puts a value into, and the value."""
    match node:
        case ast.Assign(targets, value):
            return targets, value
        case ast.For(target, value) | ast.NamedExpr(target, value):
            return [target], value
        case ast.AnnAssign(target, _, ast.expr() as value):
            return [target], value
        case ast.Call(ast.Attribute(holder, method), [*_, value]) if method in _KEEP_ARGUMENT:
            return [holder], value
    return None


def _held(value: ast.expr) -> Iterator[str]:
    """The names whose storage `value` may share."""
    parts: list[ast.expr] = []
    match value:
        case ast.Tuple(parts) | ast.List(parts) | ast.BoolOp(_, parts) | ast.Dict(_, parts):
            pass
        case ast.IfExp(_, yes, no):
            parts = [yes, no]
        case ast.Call(ast.Attribute(holder, method)) if method in _GIVE_A_PART:
            parts = [holder]
        case ast.Call(ast.Name(function), arguments) if function in _WALK:
            parts = arguments
        case _ if not nodes_of(value, ast.Slice):
            yield from root_name(value)
    for part in parts:
        yield from _held(part)
