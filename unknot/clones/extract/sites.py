"""One copy in its surroundings."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from unknot.clones.extract.flow import Flow, Step, reach
from unknot.clones.findings import Fragment
from unknot.clones.outline import first_line, is_elif
from unknot.core.errors import InputError
from unknot.core.source import lines, parse
from unknot.program.pieces import FUNCTIONS, indent_of
from unknot.program.scopes import Mention, Names, Scope, Variable

_CONSUMERS = {"sum", "any", "all", "min", "max", "sorted", "list", "tuple", "set", "dict"}
_CONSUMERS |= {"frozenset", "next", "join", "extend", "update", "sort"}


class Declined(InputError):
    """The copies cannot safely be made one function. The message says why."""


class Module:
    def __init__(self, file: str, code: str, is_library: bool) -> None:
        self.file, self.code, self.rows = file, code, lines(code)
        self.tree = parse(code)
        self.names = Names(self.tree)
        self.parents = {c: node for node in ast.walk(self.tree) for c in ast.iter_child_nodes(node)}
        self.is_library = is_library
        self._flows: dict[Scope, Flow] = {}

    def flow(self, scope: Scope) -> Flow:
        if scope not in self._flows:
            names = () if scope.parent else scope.bound
            exported = [name for name in names if self.is_library or name.isupper()]
            self._flows[scope] = Flow(scope, self.names, exported)
        return self._flows[scope]

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        """From its parent outwards."""
        while node in self.parents:
            yield (node := self.parents[node])

    def runs_later(self, mention: Mention, owner: Scope) -> bool:
        """Whether it is in a function or generator, which may outlive the statement around it."""
        inner = mention.scope.outwards
        return any(self._is_deferred(scope.node) for scope in inner[: inner.index(owner)])

    def _is_deferred(self, node: ast.AST) -> bool:
        if not isinstance(node, ast.GeneratorExp | ast.Lambda):
            return isinstance(node, FUNCTIONS)
        call = self.parents[node]
        if isinstance(node, ast.Lambda):
            call = self.parents[call] if getattr(call, "arg", None) == "key" else node
        return called(call) not in _CONSUMERS


def called(node: ast.AST) -> str:
    """The last name of what a call calls."""
    function = node.func if isinstance(node, ast.Call) else None
    return getattr(function, "attr", None) or getattr(function, "id", "")


@dataclass(frozen=True, eq=False)
class Site:
    module: Module
    fragment: Fragment
    body: list[ast.stmt]

    def decline(self, why: str, node: ast.AST | None = None) -> Declined:
        line = getattr(node, "lineno", self.fragment.start)
        return Declined(f"{self.fragment.file}:{line}: {why}")

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return [node for statement in self.body for node in ast.walk(statement)]

    @cached_property
    def around(self) -> list[ast.AST]:
        return list(self.module.around(self.body[0]))

    @cached_property
    def scope(self) -> Scope:
        """That of its function, or the module's."""
        owner = next(
            n for n in self.around if isinstance(n, (*FUNCTIONS, ast.ClassDef, ast.Module))
        )
        if isinstance(owner, ast.ClassDef):
            raise self.decline("it is part of a class's body, not of a function")
        scopes = (scope for each in self.module.names.mentions for scope in each.scope.outwards)
        return next((s for s in scopes if s.node is owner), Scope(owner, self.module.names.module))

    @cached_property
    def enclosing(self) -> list[ast.AST]:
        """The statements around it, within its scope."""
        return self.around[: self.around.index(self.scope.node)]

    @property
    def flow(self) -> Flow:
        return self.module.flow(self.scope)

    @property
    def entries(self) -> list[Step]:
        return self.flow.before[self.body[0]]

    @property
    def exits(self) -> list[Step]:
        """Where it has run to its end."""
        return self.flow.after[self.body[-1]]

    @cached_property
    def escapes(self) -> list[Step]:
        """Where its exceptions and jumps lead."""
        return [step for step in self.paths() if not self._holds(step)]

    def paths(self, name: str = "") -> Iterator[Step]:
        """The steps that one run of it reaches with `name` as it was, and its first steps out."""
        return reach(self.entries, name, lambda step: self._holds(step) and step not in self.exits)

    def reads_first(self, name: str) -> bool:
        return any(name in step.reads and self._holds(step) for step in self.paths(name))

    def may_end(self, name: str = "") -> bool:
        """Whether it can run to its end, and do so with `name` as it was."""
        return any(step in self.exits for step in self.paths(name))

    def mentions(self, variable: Variable, inside: bool) -> list[Mention]:
        every = self.module.names.variables[variable]
        return [each for each in every if self.has_line(vars(each.node)["lineno"]) == inside]

    def has_line(self, line: int) -> bool:
        return self.fragment.start <= line <= self.fragment.end

    def _holds(self, step: Step) -> bool:
        return self.has_line(step.line)

    @property
    def indent(self) -> str:
        return indent_of(self.module.rows[self.fragment.start - 1])


def locate(module: Module, fragment: Fragment) -> Site:
    for node in ast.walk(module.tree):
        for name in ("body", "orelse", "finalbody"):
            block = getattr(node, name, None)
            if not isinstance(block, list) or (name == "orelse" and is_elif(node, block)):
                continue
            body = [s for s in block if fragment.start <= first_line(s) <= fragment.end]
            span = body and (first_line(body[0]), body[-1].end_lineno)
            if span == (fragment.start, fragment.end):
                return _alone_on_its_lines(Site(module, fragment, body))
    raise Declined(f"{fragment} is not a run of whole statements")


def _alone_on_its_lines(site: Site) -> Site:
    first = site.body[0]
    if len(site.indent) != first.col_offset:
        raise site.decline("it shares its first line with other code")
    if "\\" in site.module.rows[site.fragment.end - 1].rstrip()[-1:]:
        raise site.decline("its last line is continued")
    return site
