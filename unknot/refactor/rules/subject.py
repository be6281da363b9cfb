"""The program that a rule is applied to: its model, with patterns and the student's own text."""

import ast
from collections import Counter
from collections.abc import Mapping
from typing import TypeAlias

from unknot.program.flow import jumps
from unknot.program.model import ProgramModel
from unknot.program.nodes import IMPORTS, SCOPES, Code, NodeT, names
from unknot.program.renaming import fresh_name
from unknot.program.spans import has_elif, position
from unknot.refactor.rules.brackets import grouped
from unknot.refactor.rules.edits import Import
from unknot.refactor.rules.patterns import Holes, fit

Place: TypeAlias = ast.stmt | ast.expr

REACH = 60
"""How many statements, or operands, a rule looks along. It keeps long programs from taking long."""
_ATOMS = (ast.Name, ast.Call, ast.Subscript, ast.Attribute, ast.List, ast.ListComp, ast.Constant)
_CLOSED = (ast.ClassDef, ast.JoinedStr)


class Subject(ProgramModel):
    def places(self, *kinds: type[NodeT]) -> list[NodeT]:
        """Nodes in reading order, except where new code would mean something else.

        A comprehension in a class body cannot see the class's names, and quotes end an f-string.
        """
        found = [
            node
            for node in self.every(*kinds)
            if not isinstance(self.around(node, *SCOPES, ast.JoinedStr), _CLOSED)
            and not (isinstance(node, ast.BoolOp) and len(node.values) > REACH)
        ]
        return sorted(found, key=position)

    def is_elif(self, statement: ast.stmt) -> bool:
        parent = self.parent[statement]
        return has_elif(parent) and statement in vars(parent)["orelse"]

    def written(self, node: Place, swaps: Mapping[ast.expr, str] | None = None) -> str:
        """The student's own text for `node`, with other text for some of its parts."""
        return self.spans.text(node, swaps)

    def text(self, node: ast.expr, swaps: Mapping[ast.expr, str] | None = None) -> str:
        """As `written`, and safe to paste into any expression."""
        written = self.written(node, swaps)
        return written if isinstance(node, _ATOMS) else grouped(written)

    def match(self, code: Code, *patterns: str, **known: ast.expr) -> Holes | None:
        """The holes of the first pattern that fits, where those that are `known` hold that code.

        A pattern's other names must be the built-in ones.
        """
        for pattern in patterns:
            if (holes := fit(pattern, code, self.is_shadowed, known)) is not None:
                return holes
        return None

    def fits(self, code: Code, *patterns: str, **known: ast.expr) -> bool:
        return self.match(code, *patterns, **known) is not None

    def setup(self, variable: ast.expr, statement: ast.stmt, *values: str) -> ast.Assign | None:
        """The `variable = value` above `statement`, if it could just as well stand right before it.

        With `values`, the value must fit one of these patterns.
        """
        if not isinstance(variable, ast.Name) or self.is_shared(variable.id, statement):
            return None
        between: list[ast.stmt] = []
        for earlier in reversed(self.before(statement)[-REACH:]):
            match earlier:
                case ast.Assign([ast.Name(variable.id)], value):
                    is_wanted = not values or self.fits(value, *values)
                    return (
                        earlier
                        if is_wanted and self._can_wait(variable.id, earlier, between)
                        else None
                    )
            if variable.id in names(earlier):
                return None
            between.append(earlier)
        return None

    def _can_wait(self, name: str, assignment: ast.Assign, between: list[ast.stmt]) -> bool:
        """Whether it would do the same after these statements."""
        flow = self.flow(self.scope_of(assignment))
        skips = jumps(between, ast.Break, ast.Continue)
        if any(flow.is_read(name, flow.before[jump]) for jump in skips):
            return False
        value = assignment.value
        return self.is_pure(value) and self.reads(value).isdisjoint(self.changed(between))

    def fresh(self, *wishes: str) -> str:
        """A name that the program does not use."""
        taken = {name for _, name in self.names.variables}
        return next((wish for wish in wishes if wish not in taken), None) or fresh_name(
            wishes[0], taken.__contains__
        )

    def imported(self, module: str, name: str, place: Place) -> tuple[str, list[Import]]:
        """How to write `module.name` at `place`, and the import that this takes, if any."""
        for node in self.tree.body:
            if isinstance(node, IMPORTS) and node.lineno < place.lineno:
                for alias in node.names:
                    local = alias.asname or alias.name
                    if self.bindings.get(local) != [alias]:
                        continue
                    if isinstance(node, ast.Import) and alias.name == module:
                        return f"{local}.{name}", []
                    if isinstance(node, ast.ImportFrom) and (node.module, alias.name) == (
                        module,
                        name,
                    ):
                        return local, []
        local = self.fresh(name, f"{module}_{name}")
        renamed = f" as {local}" if local != name else ""
        return local, [Import(f"from {module} import {name}{renamed}")]

    def quoted(self, text: str) -> str:
        """A string literal in the quotes that the student uses most."""
        ends = Counter(self.written(node)[-1] for node in self.places(ast.Constant))
        quote = "'" if ends["'"] > ends['"'] else '"'
        return quote + repr(text)[1:-1] + quote if quote not in text else repr(text)
