"""This loop only finds out whether some item, or every item, passes a test. `any` and `all` ask
that in one line, and `in` does when you look for an equal item.
"""

import ast
from collections.abc import Iterator
from dataclasses import replace

from unknot.program.nodes import contains, names
from unknot.refactor.rules.edits import Block, Edit, Replace
from unknot.refactor.rules.loops import Scan, scan_of
from unknot.refactor.rules.subject import Subject


def find(program: Subject, loop: ast.For) -> Iterator[Edit]:
    scan = scan_of(program, loop)
    # One question inside another is harder to read than the loops were.
    if not scan or not scan.test or contains(scan.test, ast.GeneratorExp):
        return
    test = scan.test
    if isinstance(scan.body[0], ast.Return) and program.fits(scan.body[1:], "break"):
        scan = replace(scan, body=scan.body[:1])
    edits = [] if loop.orelse else [*_returned(scan), *_flagged(scan, test)]
    yield from edits or _acted_on(scan)


def _acted_on(scan: Scan) -> Iterator[Edit]:
    """The loop leaves at the first hit, and what it does then has nothing to do with that item."""
    loop, body = scan.loop, scan.body
    action = body[:-1] if isinstance(body[-1], ast.Break) else body
    if not isinstance(body[-1], ast.Break | ast.Return) or names(body) & names(loop.target):
        return
    if contains(action, ast.Break, ast.Continue):
        return
    if action:
        yield [Replace([loop], [Block(f"if {_question(scan, True)}", action, loop.orelse)])]
    elif loop.orelse:
        yield [Replace([loop], [Block(f"if {_question(scan, False)}", loop.orelse)])]


def _returned(scan: Scan) -> Iterator[Edit]:
    following = scan.program.after(scan.loop)[:1]
    match scan.body, following:
        case [ast.Return(ast.Constant(bool(hit)))], [ast.Return(ast.Constant(bool(miss)))]:
            if hit != miss:
                yield [Replace([scan.loop, *following], [f"return {_question(scan, hit)}"])]


def _flagged(scan: Scan, test: ast.expr) -> Iterator[Edit]:
    match scan.body:
        case [ast.Assign([flag], ast.Constant(bool(hit))), *rest] if not scan.sees(flag):
            start = scan.setup(flag, str(not hit))
            # `any` stops at the first hit, so a loop that carries on must have nothing else to do.
            carries_on = not rest and scan.program.is_pure([scan.loop.iter, test])
            ends = carries_on or scan.program.fits(rest, "break")
            if start and ends:
                yield scan.stored(start, _question(scan, hit))


def _question(scan: Scan, hit: bool) -> str:
    equal = scan.compared("==")
    if equal and scan.is_item(equal[0]):
        return f"{scan.text(equal[1])} {'in' if hit else 'not in'} {scan.source}"
    clauses = scan.unfiltered().clauses()
    if hit:
        return f"any({scan.condition()} {clauses})"
    if isinstance(scan.test, ast.BoolOp) and scan.wanted:
        return f"not any({scan.condition()} {clauses})"
    return f"all({scan.condition(holds=False)} {clauses})"
