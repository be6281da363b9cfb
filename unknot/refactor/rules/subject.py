"""The program that a rule is applied to: its model, with patterns and the student's own text."""

import ast
import builtins
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from keyword import iskeyword
from tokenize import COMMENT
from typing import TypeAlias

from unknot.program.effects import failure_points
from unknot.program.flow import jumps
from unknot.program.model import ProgramModel
from unknot.program.nodes import FUNCTIONS, IMPORTS, SCOPES, Code, NodeT, contains, last_name, names
from unknot.program.renaming import fresh_name
from unknot.program.spans import has_elif, line_range, position
from unknot.program.tokens import tokens
from unknot.refactor.rules.brackets import grouped
from unknot.refactor.rules.edits import Import
from unknot.refactor.rules.patterns import Holes, fit, same

Place: TypeAlias = ast.stmt | ast.expr

REACH = 60
"""How many statements, or operands, a rule looks along. It keeps long programs from taking long."""
_ATOMS = (ast.Name, ast.Call, ast.Subscript, ast.Attribute, ast.List, ast.ListComp, ast.Constant)
_NOT_PLAIN_PLURALS = ("ss", "us", "is", "_s", "ses", "xes", "hes", "ices", "ves", "oes")
_CLOSED = (ast.ClassDef, ast.JoinedStr)


class Subject(ProgramModel):
    def places(self, *kinds: type[NodeT]) -> list[NodeT]:
        """Nodes in reading order, except where new code would mean something else.

        A comprehension in a class body cannot see the class's names, and quotes end an f-string.
        """
        return [node for node in self._places if isinstance(node, kinds)]

    @cached_property
    def _places(self) -> list[ast.AST]:
        found = [
            node
            for node in self.parent
            if isinstance(node, ast.stmt | ast.expr)
            and not isinstance(self.around(node, *SCOPES, ast.JoinedStr), _CLOSED)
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

    def has_comments(self, *nodes: Place, inside: bool = False) -> bool:
        """On the lines from the first to the last; or with `inside`, before the last line."""
        rows = range(nodes[0].lineno, line_range(nodes[-1])[1] + (not inside))
        return not self._comment_rows.isdisjoint(rows)

    @cached_property
    def _comment_rows(self) -> set[int]:
        found = tokens(self.code) if "#" in self.code else ()
        return {token.start[0] for token in found if token.type == COMMENT}

    def statement_of(self, node: ast.AST) -> ast.stmt:
        return next(up for up in (node, *self.ancestors(node)) if isinstance(up, ast.stmt))

    def is_tested(self, node: ast.expr) -> bool:
        """Whether all that matters of its value is if it counts as true."""
        parent = self.parent[node]
        if isinstance(parent, ast.BoolOp):
            return self.is_tested(parent)
        is_negated = isinstance(parent, ast.UnaryOp) and isinstance(parent.op, ast.Not)
        return is_negated or node in (getattr(parent, "test", None), *getattr(parent, "ifs", ()))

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

        With `values`, the value must fit one of these patterns. None if a handler would see the
        variable as `statement` leaves it half done.
        """
        if isinstance(variable, ast.Attribute):
            return self._attribute_setup(variable, statement, values)
        if not isinstance(variable, ast.Name) or self.is_shared(variable.id, statement):
            return None
        if self.flow(self.scope_of(statement)).is_read_after_failure(variable.id, statement):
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

    def _attribute_setup(
        self, attribute: ast.Attribute, statement: ast.stmt, values: Sequence[str]
    ) -> ast.Assign | None:
        """The object outlives a failure, and any method may look at it meanwhile."""
        calls = self.impure_calls(statement)
        is_quiet = all(same(getattr(call.func, "value", None), attribute) for call in calls)
        if not is_quiet or self.is_guarded(statement) or contains(statement, ast.Raise):
            return None
        match self.before(statement)[-1:]:
            case [ast.Assign([target], value) as start] if same(target, attribute):
                return start if values and self.fits(value, *values) else None
        return None

    def _can_wait(self, name: str, assignment: ast.Assign, between: list[ast.stmt]) -> bool:
        """Whether it would do the same after these statements."""
        flow = self.flow(self.scope_of(assignment))
        skips = jumps(between, ast.Break, ast.Continue)
        if any(flow.is_read(name, flow.before[jump]) for jump in skips):
            return False
        value = assignment.value
        if between and failure_points(value) and not self.is_pure(between):
            return False
        return self.is_pure(value) and self.reads(value).isdisjoint(self.changed(between))

    def fresh(self, *wishes: str, near: ast.AST | None = None) -> str:
        """A name that the program does not use, other than in functions apart from `near`."""
        around = [up for up in self.ancestors(near) if isinstance(up, FUNCTIONS)] if near else []
        home = self.names.scopes[around[-1]] if around else self.names.module
        taken = {
            name
            for scope, name in self.names.variables
            if not scope or not scope.parent or home in scope.outwards
        }
        return next((wish for wish in wishes if wish not in taken), None) or fresh_name(
            wishes[0], taken.__contains__
        )

    def item_name(self, collection: ast.expr) -> str:
        """A free name for one of its items: `mark` for `marks`."""
        plural = last_name(collection)
        one = plural[:-3] + "y" if plural.endswith("ies") else plural.removesuffix("s")
        is_word = len(one) > 2 and one != plural and not plural.endswith(_NOT_PLAIN_PLURALS)
        wishes = [one] if is_word and not iskeyword(one) and not hasattr(builtins, one) else []
        wishes += ["char"] if self.kind(collection) is str else []
        return self.fresh(*wishes, "item", "element", "entry", near=collection)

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
