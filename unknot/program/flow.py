"""The control-flow graph of one function or module, and what it does to the variables."""

import ast
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from unknot.core.unparsing import unparse
from unknot.program.nodes import COMPREHENSIONS, DEFINITIONS, JUMPS, LOOPS, walk
from unknot.program.scopes import Names, Scope, bound_name, parameters

_MAY_SKIP = (ast.BoolOp, ast.IfExp, ast.Assert, *COMPREHENSIONS)
# Any other context manager may swallow an exception, and so end its block early.
_LETS_THROUGH = ("open", "lock", "closing", "temporary", "patch", "catch_warnings", "redirect_")


@dataclass(eq=False)
class FlowNode:
    line: int
    next: list["FlowNode"]
    raises: "FlowNode | None" = None
    """Where an exception leads, before any of `writes` has happened."""
    reads: set[str] = field(default_factory=set)
    writes: set[str] = field(default_factory=set)
    deletes: set[str] = field(default_factory=set)

    def successors(self, name: str = "") -> list["FlowNode"]:
        """Those that are reached with `name` as it was."""
        normal = [] if name in self.writes else self.next
        return [*normal, self.raises] if self.raises else normal


@dataclass(frozen=True)
class _Targets:
    raises: FlowNode
    returns: FlowNode
    breaks: FlowNode | None = None
    continues: FlowNode | None = None


def reach(
    starts: Iterable[FlowNode], name: str = "", within: Callable[[FlowNode], bool] = lambda _: True
) -> Iterator[FlowNode]:
    """The steps on paths that give `name` no new value and go on only from steps `within`."""
    waiting = list(starts)
    seen = set(waiting)
    while waiting:
        yield (step := waiting.pop())
        new = [each for each in step.successors(name) if each not in seen] if within(step) else []
        seen.update(new)
        waiting += new


def leaves(block: Sequence[ast.stmt]) -> bool:
    """Whether running `block` never reaches its end."""
    match block[-1:]:
        case [ast.If(body=body, orelse=orelse)]:
            return leaves(body) and leaves(orelse)
    return bool(block) and isinstance(block[-1], JUMPS)


def jumps(block: Iterable[ast.AST], *kinds: type[ast.stmt]) -> list[ast.stmt]:
    """The statements of these kinds that leave `block`, and not just a loop or function in it."""
    found: list[ast.stmt] = []
    for node in block:
        if isinstance(node, kinds):
            found.append(node)
        elif isinstance(node, LOOPS):
            found += jumps(node.body, *{*kinds} - {ast.Break, ast.Continue})
            found += jumps(node.orelse, *kinds)
        elif not isinstance(node, (*DEFINITIONS, ast.expr)):
            found += jumps(ast.iter_child_nodes(node), *kinds)
    return found


def may_swallow(node: ast.AST) -> bool:
    """Whether it is a `try` or a `with` that may end an exception raised in its body."""
    if isinstance(node, ast.With | ast.AsyncWith):
        managers = (unparse(item.context_expr).partition("(")[0] for item in node.items)
        return not all(any(word in each.lower() for word in _LETS_THROUGH) for each in managers)
    return isinstance(node, ast.Try | ast.TryStar)


class Flow:
    def __init__(self, scope: Scope, names: Names, exported: Collection[str]) -> None:
        """`exported` is what others may read once the scope has run to its end."""
        self._scope, self._names = scope, names
        self._steps: list[FlowNode] = []
        self.before: dict[ast.AST, list[FlowNode]] = defaultdict(list)
        self.after: dict[ast.AST, list[FlowNode]] = defaultdict(list)
        """Several for a statement under `finally`, which is laid out once for each way in."""
        self._handlers: dict[ast.AST, list[FlowNode]] = defaultdict(list)
        self.end = FlowNode(0, [], reads=set(exported))
        body = self._block(vars(scope.node)["body"], self.end, _Targets(FlowNode(0, []), self.end))
        self._start = FlowNode(0, [body], writes={each.arg for each in parameters(scope.node)})
        self._live: dict[str, set[FlowNode]] = {}
        self._readers: dict[str, list[FlowNode]] = defaultdict(list)
        self._earlier: dict[FlowNode, list[FlowNode]] = defaultdict(list)
        for step in reach(set().union(*self.before.values(), *self.after.values())):
            for name in step.reads:
                self._readers[name].append(step)
            for later in step.successors():
                self._earlier[later].append(step)

    def exits(self, statement: ast.stmt) -> list[FlowNode]:
        """Where control goes from it: on to its end, by a jump, or to a handler around it."""
        ways = jumps([statement], ast.Break, ast.Continue)
        onwards = (step for jump in ways for step in self.before[jump])
        return [*self.after[statement], *onwards, *self._handlers[statement]]

    def is_read_after_failure(self, name: str, statement: ast.stmt) -> bool:
        """Whether the value that it has when `statement` raises may be used."""
        return self.is_read(name, self._handlers[statement])

    def is_read(self, name: str, starts: Iterable[FlowNode]) -> bool:
        """Whether the value that it has there may be used."""
        if name not in self._live:
            live = self._live[name] = set(waiting := self._readers[name])
            while waiting:
                step = waiting.pop()
                new = {e for e in self._earlier[step] if step in e.successors(name)} - live
                live |= new
                waiting += new
        return not self._live[name].isdisjoint(starts)

    def is_bound(self, name: str, places: Collection[FlowNode]) -> bool:
        deleted = (after for step in self._steps if name in step.deletes for after in step.next)
        return not any(step in places for step in reach([self._start, *deleted], name))

    def _step(
        self, at: ast.AST, parts: Iterable[ast.AST | None], then: Sequence[FlowNode], to: _Targets
    ) -> FlowNode:
        step = FlowNode(vars(at)["lineno"], list(then), to.raises)
        self._steps.append(step)
        for part in filter(None, parts):
            nodes = list(ast.walk(part))
            doubtful = {node.target for node in nodes if isinstance(node, ast.NamedExpr)}
            sure = not any(map(_may_skip, nodes))
            for node in nodes:
                scope, name = self._names.variable_at.get(node, (None, ""))
                if scope is self._scope and (sure or node not in doubtful):
                    _note(step, node, name)
        return step

    def _block(self, body: Sequence[ast.stmt], then: FlowNode, to: _Targets) -> FlowNode:
        for node in reversed(body):
            self.after[node].append(after := FlowNode(node.lineno, [then]))
            then = FlowNode(node.lineno, [self._statement(node, after, to)])
            self.before[node].append(then)
            self._handlers[node].append(to.raises)
        return then

    def _statement(self, node: ast.stmt, then: FlowNode, to: _Targets) -> FlowNode:
        match node:
            case ast.If():
                ways = [self._block(body, then, to) for body in (node.body, node.orelse)]
                return self._step(node, [node.test], ways, to)
            case ast.While() | ast.For() | ast.AsyncFor():
                return self._loop(node, then, to)
            case ast.With() | ast.AsyncWith():
                return self._with(node, then, to)
            case ast.Try() | ast.TryStar():
                return self._try(node, then, to)
            case ast.Match():
                return self._match(node, then, to)
        return self._simple(node, then, to)

    def _simple(self, node: ast.stmt, then: FlowNode, to: _Targets) -> FlowNode:
        jumps = {ast.Return: to.returns, ast.Break: to.breaks, ast.Continue: to.continues}
        target = None if isinstance(node, ast.Raise) else jumps.get(type(node), then)
        declares = isinstance(node, ast.AnnAssign) and not node.value
        step = self._step(node, [] if declares else [node], [target] if target else [], to)
        if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            step.reads.add(node.target.id)
        if isinstance(node, DEFINITIONS):
            step.writes &= {node.name}
        return step

    def _loop(
        self, node: ast.While | ast.For | ast.AsyncFor, then: FlowNode, to: _Targets
    ) -> FlowNode:
        test = node.test if isinstance(node, ast.While) else None
        endless = isinstance(test, ast.Constant) and test.value
        head = self._step(node, [test], [] if endless else [self._block(node.orelse, then, to)], to)
        body = self._block(node.body, head, replace(to, breaks=then, continues=head))
        if isinstance(node, ast.While):
            head.next.append(body)
            return head
        head.next.append(self._step(node, [node.target], [body], to))
        return self._step(node, [node.iter], [head], to)

    def _with(self, node: ast.With | ast.AsyncWith, then: FlowNode, to: _Targets) -> FlowNode:
        inner = to
        if may_swallow(node):
            inner = replace(to, raises=FlowNode(node.lineno, [then, to.raises]))
        step = self._block(node.body, self._step(node, [], [then], inner), inner)
        for item in reversed(node.items):
            step = self._step(node, [item], [step], to if item is node.items[0] else inner)
        return step

    def _try(self, node: ast.Try | ast.TryStar, then: FlowNode, to: _Targets) -> FlowNode:
        final = node.finalbody
        if any(getattr(each, "finalbody", None) for each in walk(final)):
            # One copy serves every way in, since copies of copies would grow exponentially.
            onwards = FlowNode(node.lineno, [then, *filter(None, vars(to).values())])
            then = self._block(final, onwards, to)
            to = _Targets(then, then, then, then)
        elif final:
            then = self._block(final, then, to)
            ways = {way: at and self._block(final, at, to) for way, at in vars(to).items()}
            to = _Targets(**ways)
        caught = FlowNode(node.lineno, [to.raises])
        after = FlowNode(node.lineno, [then, caught]) if isinstance(node, ast.TryStar) else then
        for handler in node.handlers:
            own = {handler.name} if handler.name else set()
            self._steps.append(done := FlowNode(handler.lineno, [after], deletes=own))
            bound = FlowNode(handler.lineno, [self._block(handler.body, done, to)], writes=own)
            caught.next.append(self._step(handler, [handler.type], [bound], to))
        return self._block(
            node.body, self._block(node.orelse, then, to), replace(to, raises=caught)
        )

    def _match(self, node: ast.Match, then: FlowNode, to: _Targets) -> FlowNode:
        rest = [then]
        for case in reversed(node.cases):
            body, pattern = self._block(case.body, then, to), case.pattern
            guard = self._step(pattern, [case.guard], [body, *rest] if case.guard else [body], to)
            always = isinstance(pattern, ast.MatchAs) and not pattern.pattern
            rest = [self._step(pattern, [pattern], [guard], to), *([] if always else rest)]
        return self._step(node, [node.subject], rest, to)


def _may_skip(node: ast.AST) -> bool:
    return isinstance(node, _MAY_SKIP) or (isinstance(node, ast.Compare) and len(node.ops) > 1)


def _note(step: FlowNode, node: ast.AST, name: str) -> None:
    if isinstance(getattr(node, "ctx", None), ast.Del):
        step.reads.add(name)
        step.deletes.add(name)
    else:
        (step.writes if bound_name(node) else step.reads).add(name)
