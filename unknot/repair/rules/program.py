"""A program that is about to be changed in one place, and what is known about it."""

import ast
import builtins
import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from unknot.program.model import ProgramModel
from unknot.program.nodes import walk
from unknot.repair.text.naming import variables
from unknot.repair.text.outline import Outline, outline
from unknot.repair.text.tokens import is_name, words
from unknot.repair.trying.runner import Probe

_ATOMS = (ast.Name, ast.Constant, ast.Call, ast.Subscript, ast.Attribute, ast.List, ast.JoinedStr)


class Mutant(NamedTuple):
    cost: float
    """What mends programs more often costs less."""
    row: int
    code: str


class BuggyProgram(ProgramModel):
    """It compiles. `shown` holds visible tests only: their text may end up in a patch."""

    def __init__(self, code: str, shown: Sequence[Probe], prelude: str = "") -> None:
        super().__init__(code, grammar_only=True)
        self.shown, self._prelude = shown, prelude

    @cached_property
    def outline(self) -> Outline:
        return outline(self.code)

    @cached_property
    def expressions(self) -> list[tuple[ast.expr, ast.AST]]:
        """Each with its parent. What is inside an f-string has no reliable place."""
        quoted = {node for string in self.every(ast.JoinedStr) for node in walk(string.values)}
        outside = (node for node in self.parent if node not in quoted)
        return [(node, self.parent[node]) for node in outside if isinstance(node, ast.expr)]

    @cached_property
    def functions(self) -> list[ast.FunctionDef]:
        return self.every(ast.FunctionDef)

    @cached_property
    def known(self) -> set[str]:
        """Every name that has a value somewhere."""
        imports = (line.words for line in self.outline.lines if line.words[0] in ("import", "from"))
        return {
            *vars(builtins),
            *variables(self.code),
            *(function.name for function in self.functions),
            *(word for own in imports for word in own),
            *filter(is_name, words(self._prelude)),
        }

    def variables_at(self, row: int) -> tuple[str, ...]:
        """Those of the function around the row, or else of the program."""
        for function in reversed(self.functions):
            if function.lineno <= row <= (function.end_lineno or 0):
                return variables(self.text(function))[:12]
        return variables(self.code)[:12]

    def text(self, node: ast.expr | ast.stmt | ast.keyword) -> str:
        return self.spans.text(node)

    def atom(self, node: ast.expr) -> str:
        """Its text, in brackets if an operator beside it could take it apart."""
        return self.text(node) if isinstance(node, _ATOMS) else f"({self.text(node)})"

    def put(self, cost: float, node: ast.expr | ast.stmt, new: str) -> Mutant:
        return Mutant(cost, node.lineno, self.spans.replaced({node: new}))

    def between(self, cost: float, left: ast.expr, right: ast.expr, new: str) -> Mutant:
        """With another operator between the two."""
        start, end = self.spans.of(left)[1], self.spans.of(right)[0]
        gap = self.code[start:end]
        spaced = f" {new} " if new[0].isalpha() else new
        gap = (
            re.sub(r"(?<= )[^\s()][^()]*?(?= [\s(]*$)", new, gap, count=1)
            if (gap.strip("()")[:1] == gap.strip("()")[-1:] == " ")
            else re.sub(r"[^()]+", spaced, gap, count=1)
        )
        return Mutant(cost, right.lineno, self.code[:start] + gap + self.code[end:])
