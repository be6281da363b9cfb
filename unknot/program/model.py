"""The semantic model: where a node is, what a name binds, what is read later, what has effects."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from unknot.core.source import parse
from unknot.program.alterations import Alterations
from unknot.program.effects import CONSUMERS, SEE_VARIABLES, is_movable
from unknot.program.flow import Flow, may_swallow
from unknot.program.inference import Inference
from unknot.program.nodes import (
    DEFINITIONS,
    FUNCTIONS,
    SCOPES,
    Code,
    NodeT,
    blocks,
    called,
    last_name,
    nodes_of,
    walk,
)
from unknot.program.scopes import Mention, Names, Scope, Variable
from unknot.program.spans import Spans


class ProgramModel:
    """Each index is built when a question first needs it."""

    exported: Collection[str] = ()
    """The module's variables that other code may read once the module has run."""

    def __init__(self, code: str, grammar_only: bool = False) -> None:
        """Raises `SourceError`."""
        self.code = code
        self.tree = parse(code, grammar_only)
        self.spans = Spans(code)
        self._flows: dict[Scope, Flow] = {}

    # Where a node is

    @cached_property
    def parent(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in walk(self.tree) for child in ast.iter_child_nodes(node)}

    @cached_property
    def _by_kind(self) -> dict[type, list[ast.AST]]:
        found = defaultdict(list)
        for node in self.parent:
            found[type(node)].append(node)
        return found

    def every(self, *kinds: type[NodeT]) -> list[NodeT]:
        return [node for kind in kinds for node in self._by_kind[kind] if isinstance(node, kind)]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        """From its parent outwards."""
        while node in self.parent:
            node = self.parent[node]
            yield node

    def around(self, node: ast.AST, *kinds: type[ast.AST]) -> ast.AST:
        """The nearest enclosing node of these kinds, or else the module."""
        return next((up for up in self.ancestors(node) if isinstance(up, kinds)), self.tree)

    @cached_property
    def _positions(self) -> dict[ast.stmt, tuple[list[ast.stmt], int]]:
        lists = (block for node in {*self.parent.values()} for block in blocks(node))
        return {each: (block, index) for block in lists for index, each in enumerate(block)}

    def block(self, statement: ast.stmt) -> list[ast.stmt]:
        return self._positions[statement][0]

    def before(self, statement: ast.stmt) -> list[ast.stmt]:
        block, index = self._positions[statement]
        return block[:index]

    def after(self, statement: ast.stmt) -> list[ast.stmt]:
        block, index = self._positions[statement]
        return block[index + 1 :]

    # What a name binds

    @cached_property
    def names(self) -> Names:
        return Names(self.tree)

    @cached_property
    def bindings(self) -> dict[str, list[ast.AST]]:
        """The nodes that give each name a value, in whichever scope."""
        found = defaultdict(list)
        for mention in self.names.mentions:
            if mention.binds:
                found[mention.name].append(mention.node)
        return dict(found)

    def scope_of(self, statement: ast.stmt) -> Scope:
        return self.names.scopes[self.around(statement, *SCOPES)]

    def is_shadowed(self, name: ast.Name) -> bool:
        """Whether the program has given this name a meaning of its own here."""
        return self.names.variable_at[name][0] is not None

    @cached_property
    def sees_variables(self) -> bool:
        """Whether `eval` or the like may read a variable that no code names."""
        return any((None, name) in self.names.variables for name in SEE_VARIABLES)

    # What a value is

    @cached_property
    def inference(self) -> Inference:
        return Inference(self.parent, self.names)

    def kind(self, node: ast.expr) -> type | None:
        """Its class, as `program.types` names them, if the program gives that away."""
        return self.inference.type_of(node).kind

    def item_kind(self, node: ast.expr) -> type | None:
        return self.inference.type_of(node).item

    def origin(self, node: ast.expr) -> ast.expr:
        """The value of the one assignment that a variable can have come from; or else `node`."""
        match self.inference.reaching(node) if isinstance(node, ast.Name) else []:
            case [target] if isinstance(assignment := self.parent[target], ast.Assign):
                return assignment.value
        return node

    # What is read later

    def flow(self, scope: Scope) -> Flow:
        if scope not in self._flows:
            self._flows[scope] = Flow(scope, self.names, () if scope.parent else self.exported)
        return self._flows[scope]

    def reads(self, code: Code) -> set[str]:
        """The variables from outside `code` whose values it uses."""
        inside, found = set(walk(code)), set()
        for node in nodes_of(code, ast.Name):
            scope, name = self.names.variable_at[node]
            is_read = type(node.ctx) is not ast.Store or type(self.parent[node]) is ast.AugAssign
            if is_read and not (scope and scope.node in inside):
                found.add(name)
        return found

    def runs_later(self, mention: Mention, owner: Scope) -> bool:
        """Whether it is in a function or generator, which may outlive the statement around it."""
        inner = mention.scope.outwards
        return any(self._is_deferred(scope.node) for scope in inner[: inner.index(owner)])

    def _is_deferred(self, node: ast.AST) -> bool:
        if not isinstance(node, ast.GeneratorExp | ast.Lambda):
            return isinstance(node, FUNCTIONS)
        call = self.parent[node]
        if isinstance(node, ast.Lambda):
            call = self.parent[call] if getattr(call, "arg", None) == "key" else node
        return called(call) not in CONSUMERS

    def is_shared(self, name: str, statement: ast.stmt) -> bool:
        """Whether another function can see the variable that `name` means at `statement`."""
        scope = self.scope_of(statement)
        is_outer = scope.owner(name) not in (scope, None)
        return is_outer or (scope, name) in self._captured or self.sees_variables

    @cached_property
    def _captured(self) -> set[Variable]:
        variables = self.names.variables.items()
        return {v for v, own in variables if v[0] and any(self.runs_later(m, v[0]) for m in own)}

    def used_after(self, variables: Iterable[str], statement: ast.stmt) -> bool:
        """Whether anything may read the values that `statement` leaves in these variables."""
        flow = self.flow(self.scope_of(statement))
        exits = flow.exits(statement)
        return any(
            self.is_shared(name, statement) or flow.is_read(name, exits) for name in variables
        )

    # What happens after an exception

    def is_guarded(self, node: ast.AST) -> bool:
        """Whether the program may go on after an exception here, even in a function's caller."""
        waiting, seen = [node], set()
        while waiting:
            inner = waiting.pop()
            for outer in self.ancestors(inner):
                if may_swallow(outer) and inner in vars(outer)["body"]:
                    return True
                if isinstance(outer, DEFINITIONS) and outer.name not in seen:
                    seen.add(outer.name)
                    waiting += self._uses.get(outer.name, [])
                inner = outer
        return False

    @cached_property
    def _uses(self) -> dict[str, list[ast.AST]]:
        found: dict[str, list[ast.AST]] = defaultdict(list)
        for node in [*self.every(ast.Name), *self.every(ast.Attribute)]:
            found[last_name(node)].append(node)
        return found

    # What may have effects

    @cached_property
    def _alterations(self) -> Alterations:
        return Alterations(self.parent, self.names, self.inference)

    def is_pure(self, code: Code) -> bool:
        """Whether these expressions can be worked out more or less often with nobody noticing."""
        return is_movable(code) and not self.impure_calls(code)

    def impure_calls(self, code: Code) -> list[ast.Call]:
        """Those that may have an effect of their own, whatever their arguments do."""
        return [call for call in nodes_of(code, ast.Call) if not self._alterations.is_pure(call)]

    def changed(self, code: Code) -> set[str]:
        """Names that `code` may rebind, or whose value it may alter, even under another name."""
        return self._alterations.changed(code)

    def is_new(self, value: ast.expr) -> bool:
        """Whether it is a variable whose collection was made for it, and so is no parameter's."""
        return self._alterations.is_new(value)
