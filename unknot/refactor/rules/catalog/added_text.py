"""This text is glued together with `+` and `str`. An f-string shows it as it will be printed, and
converts each value for you.
"""

import ast
import re
from collections.abc import Iterator

from unknot.program.nodes import strings
from unknot.program.types import NUMBERS
from unknot.refactor.rules.edits import Edit, Swap
from unknot.refactor.rules.preconditions import of_kind, proven_if
from unknot.refactor.rules.subject import Subject

_NEEDS_ESCAPING = re.compile(r"""["'\\{}\n]""")


def find(program: Subject, node: ast.BinOp) -> Iterator[Edit]:
    parts = list(_terms(node))
    if len(parts) < 3 or program.fits(program.parent[node], "A + B"):
        return
    texts = strings(parts)
    values = [_unconverted(program, part) for part in parts]
    if not texts or values == parts or not "".join(texts).isprintable():
        return
    if any(_NEEDS_ESCAPING.search(_bare(program, value)) for value in values):
        return
    bare = ((_bare(program, value), isinstance(value, ast.Constant)) for value in values)
    fields = (text if constant else f"{{{text}}}" for text, constant in bare)
    kinds = [of_kind(program, part, str) for part in parts]
    is_plain = all(program.kind(value) in (*NUMBERS, str) for value in values)
    yield [Swap(node, "f" + program.quoted("".join(fields))), *kinds, proven_if(is_plain)]


def _terms(node: ast.expr) -> Iterator[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        yield from (*_terms(node.left), node.right)
    else:
        yield node


def _unconverted(program: Subject, part: ast.expr) -> ast.expr:
    match part:
        case ast.Call(ast.Name("str") as name, [value], []) if not program.is_shadowed(name):
            return value
    return part


def _bare(program: Subject, value: ast.expr) -> str:
    return str(value.value) if isinstance(value, ast.Constant) else program.written(value)
