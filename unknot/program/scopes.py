"""Which variable each name in a program refers to."""

import ast
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from unknot.program.nodes import COMPREHENSIONS, DEFINITIONS, FUNCTIONS


@dataclass(eq=False)
class Scope:
    node: ast.AST
    parent: "Scope | None" = None
    bound: set[str] = field(default_factory=set)
    declared: dict[str, type[ast.AST]] = field(default_factory=dict)
    """Names in its `global` and `nonlocal` statements."""

    @property
    def path(self) -> tuple[str, ...]:
        """The names of the definitions that it is, or is in."""
        outer = self.parent.path if self.parent else ()
        return (*outer, self.node.name) if isinstance(self.node, DEFINITIONS) else outer

    @property
    def outwards(self) -> "list[Scope]":
        return [self, *(self.parent.outwards if self.parent else ())]

    def owner(self, name: str) -> "Scope | None":
        """The scope whose variable `name` means here. None for a built-in or an unknown name."""
        chain = self.outwards
        for scope in chain:
            if scope.declared.get(name) is ast.Global:
                return chain[-1] if name in chain[-1].bound else None
            visible = scope is self or not isinstance(scope.node, ast.ClassDef)
            if visible and name in scope.bound:
                return scope
        return None


@dataclass(frozen=True)
class Mention:
    node: ast.AST
    name: str
    scope: Scope
    binds: bool


Variable = tuple[Scope | None, str]


class Names:
    """Every mention of a name, and the mentions of each variable."""

    def __init__(self, tree: ast.Module) -> None:
        self.module = Scope(tree)
        self.scopes: dict[ast.AST, Scope] = {tree: self.module}
        self.mentions: list[Mention] = []
        self._visit_all(tree.body, self.module)
        self.variables: dict[Variable, list[Mention]] = defaultdict(list)
        self.variable_at: dict[ast.AST, Variable] = {}
        for mention in self.mentions:
            variable = (mention.scope.owner(mention.name), mention.name)
            self.variables[variable].append(mention)
            self.variable_at[mention.node] = variable

    def _visit_all(self, nodes: Iterable[ast.AST], scope: Scope) -> None:
        for node in nodes:
            self._visit(node, scope)

    def _visit(self, node: ast.AST, scope: Scope) -> None:
        if name := bound_name(node):
            self._bind(node, name, scope)
        match node:
            case ast.Name(ctx=ast.Load()):
                self.mentions.append(Mention(node, node.id, scope, binds=False))
            case ast.Global() | ast.Nonlocal():
                scope.declared |= dict.fromkeys(node.names, type(node))
                self.mentions += [Mention(node, name, scope, binds=False) for name in node.names]
            case ast.NamedExpr():
                self._visit(node.value, scope)
                home = next(s for s in scope.outwards if not isinstance(s.node, COMPREHENSIONS))
                self._visit(node.target, home)
            case _:
                self._visit_children(node, scope)

    def _visit_children(self, node: ast.AST, scope: Scope) -> None:
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, (*DEFINITIONS, ast.Lambda)):
            body = node.body if isinstance(node.body, list) else [node.body]
            inside = set(body)
            self._visit_all((child for child in children if child not in inside), scope)
            inner = self.scopes[node] = Scope(node, scope)
            for parameter in parameters(node):
                self._bind(parameter, parameter.arg, inner)
            self._visit_all(body, inner)
        elif isinstance(node, COMPREHENSIONS):
            first = node.generators[0]
            self._visit(first.iter, scope)
            rest = [child for child in children if child is not first]
            self._visit_all([first.target, *first.ifs, *rest], Scope(node, scope))
        else:
            self._visit_all(children, scope)

    def _bind(self, node: ast.AST, name: str, scope: Scope) -> None:
        if name not in scope.declared:
            scope.bound.add(name)
        elif scope.declared[name] is ast.Global:
            self.module.bound.add(name)
        self.mentions.append(Mention(node, name, scope, binds=True))


def bound_name(node: ast.AST) -> str | None:
    """The name that this node gives a value to, other than a parameter's."""
    match node:
        case ast.Name(ctx=ast.Store() | ast.Del()):
            return node.id
        case ast.alias() if node.name != "*":
            return node.asname or node.name.partition(".")[0]
        case ast.MatchMapping():
            return node.rest
    named = (*DEFINITIONS, ast.ExceptHandler, ast.MatchAs, ast.MatchStar)
    return node.name if isinstance(node, named) else None


def parameters(node: ast.AST) -> list[ast.arg]:
    if not isinstance(node, (*FUNCTIONS, ast.Lambda)):
        return []
    args = node.args
    listed = [*args.posonlyargs, *args.args, args.vararg, *args.kwonlyargs, args.kwarg]
    return [parameter for parameter in listed if parameter]
