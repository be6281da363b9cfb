"""Which calls may have effects, and which variables a piece of code may alter."""

import ast
from collections.abc import Iterator, Mapping
from functools import cached_property

from unknot.program.assignments import Aliases
from unknot.program.effects import CONSUMERS, PURE_FUNCTIONS, PURE_LIBRARY, PURE_METHODS
from unknot.program.inference import Inference
from unknot.program.nodes import FUNCTIONS, Code, called, last_name, nodes_of, root_name, walk
from unknot.program.scopes import Names, bound_name
from unknot.program.types import COLLECTIONS, FILLING, IMMUTABLE

_NEED_AN_ARGUMENT = ("get", "join", "count", "index", "find")
"""Without one it is another class's method, such as a queue's `get` or a thread's `join`."""
_NOTICED = (ast.Raise, ast.Assert, ast.Yield, ast.YieldFrom, ast.Global, ast.Nonlocal, ast.With)


class Alterations:
    def __init__(
        self, parent: Mapping[ast.AST, ast.AST], names: Names, inference: Inference
    ) -> None:
        self._parent, self._names, self._inference = parent, names, inference
        self._tree = names.module.node
        self._computes: dict[ast.AST, bool] = {}
        self._changes: dict[ast.AST, set[str]] = {}

    def is_pure(self, call: ast.Call) -> bool:
        """Whether the call itself has no effect. A familiar name alone does not show that."""
        name = called(call)
        if name in _NEED_AN_ARGUMENT and not call.args:
            return False
        uses_up = name in CONSUMERS and any(map(self._is_stored_iterator, call.args))
        return not uses_up and all(map(self._is_pure_function, _functions_in(call)))

    def _is_stored_iterator(self, node: ast.expr) -> bool:
        return bool(root_name(node)) and self._kind(node) is Iterator

    def _is_pure_function(self, function: ast.expr) -> bool:
        if imported := self._inference.imported_as(function):
            return imported.startswith(PURE_LIBRARY)
        match function:
            case ast.Name(name):
                if self._is_own(function):
                    sources = self._inference.reaching(function)
                    return len(sources) == 1 and self._only_computes(sources[0])
                return name in PURE_FUNCTIONS
            case ast.Attribute(receiver, name) if name in PURE_METHODS:
                kind = self._kind(receiver)
                return kind in COLLECTIONS or not (kind or self._inference.is_own_member(name))
        return isinstance(function, ast.Lambda)

    def _only_computes(self, function: ast.AST) -> bool:
        """Whether a student's function uses nothing but its arguments, and alters nothing."""
        if not isinstance(function, ast.FunctionDef) or function.decorator_list:
            return False
        if function not in self._computes:
            self._computes[function] = False  # so a function that calls itself is not one
            self._computes[function] = all(self._is_quiet(node) for node in walk(function.body))
        return self._computes[function]

    def _is_quiet(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Name):
            scope, _ = self._names.variable_at[node]
            is_global = scope is not None and scope.node not in self._around(node)
            sources = self._inference.reaching(node) if is_global else []
            return not is_global or [type(each) for each in sources] in (
                [ast.FunctionDef],
                [ast.alias],
            )
        if isinstance(node, ast.Call) and not self.is_pure(node):
            return called(node) in FILLING and self.is_new(getattr(node.func, "value", node))
        return not isinstance(node, _NOTICED) and all(map(self.is_new, self._altered_by(node)))

    def _around(self, node: ast.AST) -> Iterator[ast.AST]:
        """The nodes that it is in, up to its function."""
        while not isinstance(node, ast.FunctionDef):
            node = self._parent[node]
            yield node

    def _is_own(self, function: ast.expr) -> bool:
        """Whether calling it may run the program's own code."""
        if isinstance(function, ast.Attribute):
            is_built_in = self._kind(function.value) in COLLECTIONS
            return not is_built_in and self._inference.is_own_member(function.attr)
        return function not in self._names.variable_at or bool(self._names.variable_at[function][0])

    def _kind(self, node: ast.expr) -> type | None:
        return self._inference.type_of(node).kind

    def changed(self, code: Code) -> set[str]:
        parts = [code] if isinstance(code, ast.AST) else code
        self._changes |= {part: self._changed(part) for part in parts if part not in self._changes}
        return {name for part in parts for name in self._changes[part]}

    def _changed(self, code: ast.AST) -> set[str]:
        rebound = {name for node in walk(code) if (name := bound_name(node))}
        altered = self._altered(code)
        calls = (call for call in nodes_of(code, ast.Call) if not self.is_pure(call))
        if any(self._is_own(part) for call in calls for part in _functions_in(call)):
            rebound |= {name for scope in self._names.scopes.values() for name in scope.declared}
            altered |= self._altered_by_functions
        return rebound | altered

    def _altered(self, code: Code) -> set[str]:
        """The names whose values `code` may change in place."""
        found: set[str] = set()
        for node in walk(code):
            for value in self._altered_by(node):
                is_new = self.is_new(value) and value not in getattr(node, "args", ())
                for name in () if self._kind(value) in IMMUTABLE else root_name(value):
                    found |= {name} | self._aliases.sharing(name, is_new) & self._mutable
        return found

    def is_new(self, value: ast.expr) -> bool:
        """Whether it is a variable that only ever gets collections that are made for it."""
        sources = self._inference.reaching(value) if isinstance(value, ast.Name) else []
        given = [self._parent[source] for source in sources]
        return bool(given) and all(map(self._makes_new, given))

    def _makes_new(self, binder: ast.AST) -> bool:
        if not isinstance(binder, ast.Assign | ast.AnnAssign) or not binder.value:
            return isinstance(binder, ast.AugAssign)
        is_taken = isinstance(
            binder.value, ast.Name | ast.Attribute | ast.Subscript | ast.IfExp | ast.BoolOp
        )
        is_own = isinstance(binder.value, ast.Call) and self._is_own(binder.value.func)
        return not is_taken and not is_own and self._kind(binder.value) in COLLECTIONS

    def _altered_by(self, node: ast.AST) -> list[ast.expr]:
        match node:
            case ast.Subscript(holder) | ast.Attribute(holder) if type(node.ctx) is not ast.Load:
                return [holder]
            case ast.AugAssign(ast.Name() as target, _, value):
                is_value = self._kind(value) in (int, float) or self._kind(target) in (
                    *IMMUTABLE,
                    tuple,
                )
                return [] if is_value else [target]
            case ast.Call(function, given) if not self.is_pure(node):
                receiver = [function.value] if isinstance(function, ast.Attribute) else []
                only_keeps = last_name(function) in ("print", "append", "add", "insert", "remove")
                if only_keeps and not self._is_own(function):
                    return receiver
                return [*receiver, *given, *(each.value for each in node.keywords)]
        return []

    @cached_property
    def _altered_by_functions(self) -> set[str]:
        """What any function alters in place, of the variables around it."""
        found: set[str] = set()
        for node, scope in self._names.scopes.items():
            if isinstance(node, (*FUNCTIONS, ast.Lambda)):
                found |= self._altered(node) - scope.bound
        return found

    @cached_property
    def _aliases(self) -> Aliases:
        return Aliases(self._tree)

    @cached_property
    def _mutable(self) -> set[str]:
        read = (node for node in nodes_of(self._tree, ast.Name) if isinstance(node.ctx, ast.Load))
        return {node.id for node in read if self._kind(node) not in IMMUTABLE}


def _functions_in(call: ast.Call) -> list[ast.expr]:
    """What it calls, and the functions that it hands over to be called."""
    keys = [each.value for each in call.keywords if each.arg == "key"]
    return [call.func, *keys, *(call.args[:1] if called(call) == "map" else [])]
