"""A program that is about to be changed in one place, and what is known about it."""

import ast
import builtins
import re
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from unknot.core.source import parse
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


class Program:
    """It compiles. `shown` holds visible tests only: their text may end up in a patch."""

    def __init__(self, code: str, shown: Sequence[Probe], prelude: str = "") -> None:
        self.code, self.shown, self._prelude = code, shown, prelude
        self.tree = parse(code, grammar_only=True)
        self._bytes = code.encode()
        self._starts = [0, 0, *accumulate(len(row) + 1 for row in self._bytes.split(b"\n"))]

    @cached_property
    def outline(self) -> Outline:
        return outline(self.code)

    @cached_property
    def expressions(self) -> list[tuple[ast.expr, ast.AST]]:
        """Each with its parent. What is inside an f-string has no reliable place."""
        found: list[tuple[ast.expr, ast.AST]] = []
        parents: list[ast.AST] = [self.tree]
        for parent in parents:
            children = [] if isinstance(parent, ast.JoinedStr) else [*ast.iter_child_nodes(parent)]
            found += [(child, parent) for child in children if isinstance(child, ast.expr)]
            parents += children
        return found

    @cached_property
    def functions(self) -> list[ast.FunctionDef]:
        return [node for node in ast.walk(self.tree) if isinstance(node, ast.FunctionDef)]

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
        start, end = self._span(node)
        return self._bytes[start:end].decode()

    def atom(self, node: ast.expr) -> str:
        """Its text, in brackets if an operator beside it could take it apart."""
        return self.text(node) if isinstance(node, _ATOMS) else f"({self.text(node)})"

    def put(self, cost: float, node: ast.expr | ast.stmt, new: str) -> Mutant:
        start, end = self._span(node)
        code = self._bytes[:start].decode() + new + self._bytes[end:].decode()
        return Mutant(cost, node.lineno, code)

    def between(self, cost: float, left: ast.expr, right: ast.expr, new: str) -> Mutant:
        """With another operator between the two."""
        start, end = self._span(left)[1], self._span(right)[0]
        gap = self._bytes[start:end].decode()
        spaced = f" {new} " if new[0].isalpha() else new
        gap = (
            re.sub(r"(?<= )[^\s()][^()]*?(?= [\s(]*$)", new, gap, count=1)
            if (gap.strip("()")[:1] == gap.strip("()")[-1:] == " ")
            else re.sub(r"[^()]+", spaced, gap, count=1)
        )
        code = self._bytes[:start].decode() + gap + self._bytes[end:].decode()
        return Mutant(cost, right.lineno, code)

    def _span(self, node: ast.expr | ast.stmt | ast.keyword) -> tuple[int, int]:
        end = self._starts[node.end_lineno or 0] + (node.end_col_offset or 0)
        return self._starts[node.lineno] + node.col_offset, end
