"""What a program takes from outside itself: built-ins, modules and methods, under any alias."""

import ast
import builtins
from collections.abc import Iterator
from functools import cached_property

from unknot.core.unparsing import unparse
from unknot.program.nodes import DEFINITIONS, called, last_name, strings
from unknot.program.scopes import Mention, Names, Variable

_ATTRIBUTE_BY_NAME = frozenset(
    {"getattr", "attrgetter", "methodcaller", "__getattribute__", "getattr_static"}
)
_IMPORT_BY_NAME = frozenset({"__import__", "import_module"})
_NAMESPACES = frozenset({"__builtins__", "__dict__", "vars", "globals", "locals", "modules"})
_MAX_ALIASES = 4
"""How many assignments in a row a name is followed through."""


class References:
    def __init__(self, tree: ast.Module) -> None:
        self.names = Names(tree)
        self.nodes = list(ast.walk(tree))
        self._called = {node.func for node in self.nodes if isinstance(node, ast.Call)}
        self._imported: dict[ast.AST, str] = {}
        self._assigned: dict[ast.AST, ast.expr] = {}
        self.stars: list[str] = []
        """The modules from which everything is imported."""
        for node in self.nodes:
            self._note(node)

    def _note(self, node: ast.AST) -> None:
        match node:
            case ast.Import():
                self._imported |= {alias: alias.name for alias in node.names}
            case ast.ImportFrom(module=module, names=[ast.alias(name="*")]):
                self.stars.append(module or "")
            case ast.ImportFrom(module=module):
                self._imported |= {alias: f"{module}.{alias.name}" for alias in node.names}
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                self._assigned |= dict(zip(targets, values, strict=False))
            case ast.Assign():
                self._assigned |= dict.fromkeys(node.targets, node.value)
            case ast.AnnAssign(target, value=value) | ast.NamedExpr(target, value) if value:
                self._assigned[target] = value

    def bindings(self, node: ast.AST) -> list[ast.AST]:
        """What gives this name its values: the value of a plain assignment, else the binder."""
        variable = self.names.variable_at.get(node)
        return self._bindings.get(variable, []) if variable else []

    @cached_property
    def _bindings(self) -> dict[Variable, list[ast.AST]]:
        return {
            variable: [self._assigned.get(m.node, m.node) for m in mentions if m.binds]
            for variable, mentions in self.names.variables.items()
        }

    def dotted(self, node: ast.AST, aliases: int = _MAX_ALIASES) -> set[str]:
        """The outside things that an expression may be: `sorted`, `math.sqrt`, or `.sort`."""
        match node:
            case ast.Name() if node in self._outside:
                return {node.id, *(f"{module}.{node.id}" for module in self.stars)}
            case ast.Name() if aliases:
                sources = [s for s in self.bindings(node) if _may_be_alias(s)]
                return {name for source in sources for name in self.dotted(source, aliases - 1)}
            case ast.alias():
                name = self._imported[node].removeprefix("builtins.")
                return {name if node.asname or name != node.name else name.partition(".")[0]}
            case ast.Attribute(value, attribute) if not self._is_own(value):
                bases = self.dotted(value, aliases) or {""}
                return {f"{base}.{attribute}".removeprefix("builtins.") for base in bases}
        return set()

    def called(self, node: ast.Call) -> set[str]:
        """The last part of each name that the called function may have."""
        return {name.rpartition(".")[2] for name in self.dotted(node.func)}

    @cached_property
    def used(self) -> frozenset[str]:
        """Everything that is named, imported or fetched by a string."""
        found = {*self._imported.values(), *self.stars}
        for node in self.nodes:
            if node in self._outside or isinstance(node, ast.Attribute):
                found |= self.dotted(node)
            found.update(self._by_string(node))
        return frozenset(name.removeprefix("builtins.") for name in found)

    @cached_property
    def modules(self) -> frozenset[str]:
        """Those that are imported, by a statement or by a string."""
        found = set()
        for node in self.nodes:
            match node:
                case ast.Import():
                    found |= {alias.name for alias in node.names}
                case ast.ImportFrom(module=str(module), level=0):
                    found.add(module)
                case ast.Call(args=[first, *_]) if self.called(node) & _IMPORT_BY_NAME:
                    found.update(strings([first]))
        return frozenset(found)

    @cached_property
    def _outside(self) -> set[ast.AST]:
        """Names that mean a built-in, or something from a star import or the prelude."""
        found = set()
        for (scope, name), mentions in self.names.variables.items():
            loads = [m for m in mentions if isinstance(m.node, ast.Name) and not m.binds]
            if scope is None:
                found |= {mention.node for mention in loads}
            elif hasattr(builtins, name) and isinstance(scope.node, ast.Module | ast.ClassDef):
                found |= {m.node for m in loads if self._is_not_yet_shadowed(m, mentions)}
        return found

    def _is_not_yet_shadowed(self, load: Mention, mentions: list[Mention]) -> bool:
        """At the top level, `sum = sum(xs)` calls the built-in."""
        first = min((m for m in mentions if m.binds), key=lambda m: vars(m.node)["lineno"])
        if load.scope is first.scope and vars(load.node)["lineno"] <= vars(first.node)["lineno"]:
            return True
        callables = (*DEFINITIONS, ast.Lambda, ast.alias, ast.Attribute)
        is_data = not any(isinstance(source, callables) for source in self.bindings(load.node))
        return is_data and load.node in self._called

    def _is_own(self, node: ast.AST) -> bool:
        """One of the program's own classes, or an object of one, that inherits nothing."""
        if isinstance(node, ast.Call):
            node = node.func
        sources = self.bindings(node)
        return bool(sources) and all(map(self._makes_own, sources))

    def _makes_own(self, source: ast.AST) -> bool:
        match source:
            case ast.ClassDef():
                return all(unparse(base) == "object" for base in source.bases)
            case ast.arg(arg="self" | "cls"):
                scope = self.names.variable_at[source][0]
                return bool(scope and scope.parent and self._makes_own(scope.parent.node))
            case ast.Call(ast.Name() as maker):
                made = self.bindings(maker)
                return any(isinstance(m, ast.ClassDef) and self._makes_own(m) for m in made)
        return False

    def _by_string(self, node: ast.AST) -> Iterator[str]:
        match node:
            case ast.Subscript(value, key) if _is_namespace(value):
                yield from strings([key])
            case ast.Call(ast.Attribute(value, "get"), [key, *_]) if _is_namespace(value):
                yield from strings([key])
            case ast.Call(args=[first, *_]) if self.called(node) & _IMPORT_BY_NAME:
                yield from strings([first])
            case ast.Call(args=[first, *_]) if self.called(node) & _ATTRIBUTE_BY_NAME:
                bases = self.dotted(first) or {""}
                yield from (f"{base}.{name}" for base in bases for name in strings(node.args))


def _may_be_alias(node: ast.AST) -> bool:
    is_read = isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load)
    return is_read or isinstance(node, ast.alias)


def _is_namespace(node: ast.AST) -> bool:
    return (called(node) or last_name(node)) in _NAMESPACES


def is_use_of(forbidden: str, reference: str) -> bool:
    """`sort` covers `xs.sort`, `heapq` all that is in it, and `list.sort` any `.sort`."""
    owner, _, method = forbidden.rpartition(".")
    if isinstance(getattr(builtins, owner, None), type) and reference.endswith(f".{method}"):
        return True
    return f".{forbidden.removeprefix('builtins.').strip('.')}." in f".{reference}."
