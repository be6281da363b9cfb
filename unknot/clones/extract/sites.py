"""One copy in its surroundings."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from unknot.clones.groups import Fragment
from unknot.core.errors import InputError
from unknot.program.flow import Flow, FlowNode, reach
from unknot.program.model import ProgramModel
from unknot.program.nodes import blocks, walk
from unknot.program.pieces import indent_of
from unknot.program.scopes import Mention, Scope, Variable
from unknot.program.spans import has_elif, line_range


class Declined(InputError):
    """The copies cannot safely be made one function. The message says why."""


class SourceModule(ProgramModel):
    def __init__(self, file: str, code: str, is_library: bool) -> None:
        super().__init__(code)
        self.file, self.rows, self.is_library = file, self.spans.lines, is_library
        self.exported = [name for name in self.names.module.bound if is_library or name.isupper()]

    def assignments(self, variable: Variable) -> list[Mention]:
        return [each for each in self.names.variables[variable] if each.binds]


@dataclass(frozen=True, eq=False)
class Site:
    module: SourceModule
    fragment: Fragment
    body: list[ast.stmt]

    def decline(self, why: str, node: ast.AST | None = None) -> Declined:
        line = getattr(node, "lineno", self.fragment.start)
        return Declined(f"{self.fragment.file}:{line}: {why}")

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(walk(self.body))

    @cached_property
    def around(self) -> list[ast.AST]:
        return list(self.module.ancestors(self.body[0]))

    @cached_property
    def scope(self) -> Scope:
        """That of its function, or the module's."""
        scope = self.module.scope_of(self.body[0])
        if isinstance(scope.node, ast.ClassDef):
            raise self.decline("it is part of a class's body, not of a function")
        return scope

    @cached_property
    def enclosing(self) -> list[ast.AST]:
        """The statements around it, within its scope."""
        return self.around[: self.around.index(self.scope.node)]

    @property
    def flow(self) -> Flow:
        return self.module.flow(self.scope)

    @property
    def entries(self) -> list[FlowNode]:
        return self.flow.before[self.body[0]]

    @property
    def exits(self) -> list[FlowNode]:
        """Where it has run to its end."""
        return self.flow.after[self.body[-1]]

    @cached_property
    def escapes(self) -> list[FlowNode]:
        """Where its exceptions and jumps lead."""
        return [step for step in self.paths() if not self.holds(step.line)]

    def paths(self, name: str = "") -> Iterator[FlowNode]:
        """The steps that one run of it reaches with `name` as it was, and its first steps out."""
        return reach(self.entries, name, lambda at: self.holds(at.line) and at not in self.exits)

    def reads_first(self, name: str) -> bool:
        return any(name in step.reads and self.holds(step.line) for step in self.paths(name))

    def may_end(self, name: str = "") -> bool:
        """Whether it can run to its end, and do so with `name` as it was."""
        return any(step in self.exits for step in self.paths(name))

    def mentions(self, variable: Variable, inside: bool) -> list[Mention]:
        every = self.module.names.variables[variable]
        return [each for each in every if self.holds(vars(each.node)["lineno"]) == inside]

    def holds(self, line: int) -> bool:
        return self.fragment.start <= line <= self.fragment.end

    @property
    def indent(self) -> str:
        return indent_of(self.module.rows[self.fragment.start - 1])


def lines_of(module: SourceModule, body: list[ast.stmt]) -> Fragment:
    return Fragment(module.file, line_range(body[0])[0], line_range(body[-1])[1])


def locate(module: SourceModule, fragment: Fragment) -> Site:
    for node in ast.walk(module.tree):
        for block in [vars(node)["body"]] if has_elif(node) else blocks(node):
            body = [s for s in block if fragment.start <= line_range(s)[0] <= fragment.end]
            if body and lines_of(module, body) == fragment:
                return _alone_on_its_lines(Site(module, fragment, body))
    raise Declined(f"{fragment} is not a run of whole statements")


def _alone_on_its_lines(site: Site) -> Site:
    if site.module.spans.before(site.body[0]).strip():
        raise site.decline("it shares its first line with other code")
    if "\\" in site.module.rows[site.fragment.end - 1].rstrip()[-1:]:
        raise site.decline("its last line is continued")
    return site
