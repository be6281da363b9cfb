"""Values written as Python literals."""

import ast

from unknot.core.errors import SourceError
from unknot.core.source import parse

_FLOAT_NAMES = ("inf", "nan")


class _FloatNames(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Constant(float(node.id)) if node.id in _FLOAT_NAMES else node


def read_literal(text: str) -> object:
    """As `ast.literal_eval`, plus `inf` and `nan`, which `repr` writes. Raises only ValueError."""
    try:
        match parse(text.strip()).body:
            case [ast.Expr(value)]:
                return ast.literal_eval(_FloatNames().visit(value))
    except (SourceError, TypeError, OverflowError) as error:
        raise ValueError(str(error)) from error
    raise ValueError("not one expression")
