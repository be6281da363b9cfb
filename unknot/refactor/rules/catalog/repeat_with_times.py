"""This loop produces the same thing every time round. Multiplying repeats a string or a list: `"#"
* 3` is `"###"`, and `[0] * 3` is `[0, 0, 0]`.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import string_value
from unknot.refactor.rules.edits import Edit, Replace, Swap
from unknot.refactor.rules.loops import EMPTY_LIST, Scan, appended, rounds, scans, then_newline
from unknot.refactor.rules.subject import Subject


def find(program: Subject, node: ast.For | ast.ListComp) -> Iterator[Edit]:
    if isinstance(node, ast.ListComp):
        found = program.match(node, "[E for X in S]")
        if found and _is_constant(found["E"]) and (times := rounds(program, found["S"])):
            yield [Swap(node, f"[{program.text(found['E'])}] * {times}")]
    elif times := rounds(program, node.iter):
        for scan in scans(program, node):
            if not scan.test:
                yield from _printed(scan, times)
                yield from _collected(scan, times)


def _is_constant(value: ast.expr) -> bool:
    """Only a value that cannot change may be shared between the places of a list."""
    return isinstance(value.operand if isinstance(value, ast.UnaryOp) else value, ast.Constant)


def _printed(scan: Scan, times: str) -> Iterator[Edit]:
    found = scan.program.match(scan.body, "print(E, end='')")
    if found and string_value(found["E"]) is not None:
        yield then_newline(scan.program, scan.loop, f"{scan.text(found['E'])} * {times}")


def _collected(scan: Scan, times: str) -> Iterator[Edit]:
    program = scan.program
    added = appended(program, scan.body)
    found = added or program.match(scan.body, "L += E")
    if not found or scan.sees(found["L"]):
        return
    if not (_is_constant(found["E"]) if added else string_value(found["E"])):
        return
    piece = program.text(found["E"])
    repeated = f"[{piece}] * {times}" if added else f"{piece} * {times}"
    if start := scan.setup(found["L"], *EMPTY_LIST, "''", "str()"):
        yield scan.stored(start, repeated)
    else:
        yield [Replace([scan.loop], [f"{program.text(found['L'])} += {repeated}"])]
