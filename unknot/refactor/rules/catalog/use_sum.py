"""This loop adds values to a running total. `sum` does the adding, so there is no total to set up
and update.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import contains
from unknot.refactor.rules.edits import Edit, Safety
from unknot.refactor.rules.loops import scans
from unknot.refactor.rules.preconditions import proven_if, unless
from unknot.refactor.rules.subject import Subject


def find(program: Subject, loop: ast.For) -> Iterator[Edit]:
    for scan in scans(program, loop):
        found = program.match(scan.body, "N += E")
        if not found or scan.sees(found["N"], found["E"]) or not program.is_pure(found["E"]):
            continue
        # From Python 3.12 on, `sum` adds floats more exactly than `+=` does.
        safety = proven_if(program.kind(found["E"]) in (int, bool))
        start = scan.setup(found["N"], "0")
        if start and (scan.test or scan.varies(found["E"])):
            yield scan.stored(start, f"sum({scan.each(found['E'])})", safety)
        elif isinstance(found["N"], ast.Subscript) and _is_product(found["E"]) and not scan.test:
            line = f"{program.text(found['N'])} += sum({scan.each(found['E'])})"
            yield scan.replaced(line, unless(program.kind(found["E"]) is float), Safety.UNPROVEN)


def _is_product(value: ast.expr) -> bool:
    """With no start value in sight, this is the sign that numbers are added, and not text."""
    return (
        isinstance(value, ast.BinOp)
        and isinstance(value.op, ast.Mult)
        and not contains(value, ast.Constant)
    )
