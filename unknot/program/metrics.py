"""Complexity and size of a program."""

import ast
import tokenize
from dataclasses import dataclass

from complexipy import code_complexity
from radon.visitors import ComplexityVisitor
from rapidfuzz.distance import Levenshtein

from unknot.core.errors import SourceError
from unknot.core.source import lines, parse
from unknot.program.tokens import tokens

_LAYOUT = {tokenize.NL, tokenize.NEWLINE, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER}


@dataclass(frozen=True)
class Metrics:
    cc: int
    cognitive: int
    loc: int
    tokens: int
    chars: int
    comments: int


def measure(code: str) -> Metrics:
    """Raises `SourceError` for code that Python cannot compile."""
    tree = parse(code)
    kinds = [token.type for token in tokens(code) if token.type not in _LAYOUT]
    comments = kinds.count(tokenize.COMMENT)
    return Metrics(
        cc=cyclomatic(tree),
        cognitive=cognitive(code),
        loc=len(lines(code)),
        tokens=len(kinds) - comments,
        chars=len(code),
        comments=comments,
    )


class _DecisionPoints(ComplexityVisitor):  # type: ignore[misc]
    """radon's count, without its stop at each function and class, and with what it misses."""

    complexity: int
    visit_FunctionDef = visit_AsyncFunctionDef = visit_ClassDef = ComplexityVisitor.generic_visit

    def visit_Assert(self, node: ast.Assert) -> None:
        self.complexity += 1
        self.generic_visit(node)

    def visit_match_case(self, node: ast.match_case) -> None:
        self.complexity += 1 if node.guard else 0
        self.generic_visit(node)

    def visit_TryStar(self, node: ast.TryStar) -> None:
        self.generic_visit(ast.Try(node.body, node.handlers, node.orelse, node.finalbody))


def cyclomatic(tree: ast.AST) -> int:
    """One plus the decision points in every scope, so that moving code hides nothing."""
    return int(_DecisionPoints.from_ast(tree).complexity)


def cognitive(code: str) -> int:
    try:
        result = code_complexity(code, check_script=True, no_ignore=True, with_plans=False)
    except ValueError as error:
        raise SourceError(str(error)) from error
    return result.complexity


def similarity(before: str, after: str) -> float:
    """One minus the edit distance over the longer length, in characters."""
    return Levenshtein.normalized_similarity(before, after)
