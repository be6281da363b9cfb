"""The syntax, built-ins, methods and modules that a program uses, and where."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache

from unknot.core.source import parse
from unknot.course.rules import RECURSION, is_syntax
from unknot.program.nodes import DEFINITIONS, FUNCTIONS
from unknot.program.references import References, is_use_of

METHODS = frozenset(
    name
    for kind in (str, bytes, list, tuple, dict, set, int, float)
    for name in dir(kind)
    if not name.startswith("_")
)
# An exception's class comes with `try` or `raise`, and needs no permission of its own.
BUILT_INS = frozenset(
    name for name in [*dir(builtins), "exit", "quit"] if name.islower() and name[0] != "_"
)
_TAUGHT = (ast.stmt, ast.expr, ast.operator, ast.unaryop)
_JUMPS = (ast.Return, ast.Raise, ast.Break, ast.Continue)


class Usage:
    def __init__(self, tree: ast.Module) -> None:
        self._tree = tree
        self._references = References(tree)

    @cached_property
    def constructs(self) -> frozenset[str]:
        """Whatever a level can hold: syntax, built-ins, and methods of the built-in types."""
        nodes, modules = self._references.nodes, self._references.modules
        found = {type(node).__name__ for node in nodes if isinstance(node, _TAUGHT)}
        for reference in self._references.used - modules:
            owner, dot, name = reference.rpartition(".")
            if owner not in modules and name in (METHODS if dot else BUILT_INS):
                found.add(name)
        return frozenset(found - {"FormattedValue"} | ({RECURSION} if self._recursive else set()))

    @cached_property
    def imports(self) -> frozenset[str]:
        """Modules, and what is taken from them: `math` and `math.sqrt`."""
        references = self._references
        roots = {module.partition(".")[0] for module in references.modules}
        own = {f"{module}.{name}" for module in references.stars for name in BUILT_INS}
        return frozenset(name for name in references.used - own if name.partition(".")[0] in roots)

    def has_name(self, name: str) -> bool:
        return any(is_use_of(name, reference) for reference in self._references.used)

    def has_syntax(self, name: str) -> bool:
        if name == RECURSION:
            return bool(self._recursive)
        return any(isinstance(node, vars(ast)[name]) for node in self._references.nodes)

    def homes(self, construct: str) -> set[str]:
        """The definitions in which it can run, by qualified name. The top level is ``."""
        if construct == RECURSION:
            return self._recursive
        return {home for home, node in self._live if self._is(node, construct)}

    def _is(self, node: ast.AST, construct: str) -> bool:
        if is_syntax(construct):
            return isinstance(node, vars(ast)[construct])
        is_read = isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load)
        names = self._references.dotted(node) if is_read else set()
        return any(is_use_of(construct, name) for name in names)

    @cached_property
    def _live(self) -> list[tuple[str, ast.AST]]:
        return list(_live(self._tree, ""))

    @cached_property
    def _recursive(self) -> set[str]:
        """The functions that call themselves, if only through others."""
        defined = {node: home for home, node in self._live if isinstance(node, FUNCTIONS)}
        calls: dict[str, set[str]] = defaultdict(set)
        for home, node in self._live:
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                calls[home] |= {defined[b] for b in self._references.bindings(node) if b in defined}
            elif method := _own_method(node):
                calls[home] |= {name for name in defined.values() if name.endswith(f".{method}")}
        return {name for name in defined.values() if name in _reached(calls, name)}


@lru_cache(maxsize=128)
def usage(code: str) -> Usage:
    """Raises `SourceError`."""
    return Usage(parse(code))


def _live(node: ast.AST, home: str) -> Iterator[tuple[str, ast.AST]]:
    """Every node with the definition that it is in, but for those straight after a jump."""
    if isinstance(node, DEFINITIONS):
        home = f"{home}.{node.name}".removeprefix(".")
    yield home, node
    for _, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST):
                yield from _live(child, home)
            if isinstance(child, _JUMPS):
                break


def _own_method(node: ast.AST) -> str | None:
    """The method called, unless it is more likely a built-in type's or a base class's."""
    match node:
        case ast.Call(ast.Attribute(ast.Call(ast.Name("super")))):
            return None
        case ast.Call(ast.Attribute(ast.Name("self" | "cls"), name)):
            return name
        case ast.Call(ast.Attribute(attr=name)) if name not in METHODS:
            return name
    return None


def _reached(calls: dict[str, set[str]], start: str) -> set[str]:
    reached: set[str] = set()
    new = calls[start]
    while new:
        reached |= new
        new = {name for caller in new for name in calls[caller]} - reached
    return reached
