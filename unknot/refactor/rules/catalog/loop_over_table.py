"""These `if` statements are all alike, and differ only in their constants. Put the constants in a
table and loop over it, so that the code is written once and a new case is one more row.
"""

import ast
from collections.abc import Iterator
from itertools import takewhile
from typing import TypeGuard

from unknot.core.unparsing import unparse
from unknot.program.facts import facts
from unknot.program.flow import jumps, leaves
from unknot.program.nodes import SIGNS, blocks, contains, is_literal, last_name, names, walk
from unknot.program.spans import position
from unknot.refactor.rules.branches import (
    Pairs,
    differences,
    ladder,
    next_case,
    statements_of,
)
from unknot.refactor.rules.conditions import ORDER_SIGNS
from unknot.refactor.rules.edits import Block, Edit, Replace
from unknot.refactor.rules.preconditions import eager, settled, undisturbed
from unknot.refactor.rules.subject import REACH, Subject

_WORTH_IT = 3
_MOST_COLUMNS = 2
_TESTED: dict[type, str] = {ast.Mod: "divisor", ast.BitAnd: "flag"}


def find(program: Subject, branch: ast.If) -> Iterator[Edit]:
    cases = _alike(program, branch)
    columns = _columns(program, cases) if _WORTH_IT <= len(cases) < REACH else None
    if not columns or _is_half_done(program, cases):
        return
    if program.fits(branch.test, "A == B") and not contains(branch.test, ast.Mod, ast.BitAnd):
        return  # keys belong in a dictionary
    if any(settled(program, case.test, facts(program, case))[0] is not None for case in cases):
        return  # cases in the wrong order are a likely mistake
    is_ladder = next_case(program, branch) is not None
    # Three plain thresholds read as well as a table does.
    if is_ladder and len(cases) == _WORTH_IT and not isinstance(branch.test, ast.BoolOp):
        return
    given = [_name(program, branch, spots[0]) for spots, _ in columns]
    if len(set(given)) < len(given) or columns[0][0][0] not in walk(branch.test):
        return
    swaps = {spot: name for name, (spots, _) in zip(given, columns, strict=True) for spot in spots}
    rows = zip(*(map(program.text, values) for _, values in columns), strict=True)
    table = program.fresh(f"{given[0]}s", "cases", "table", near=branch)
    lines = [program.written(line, swaps) for line in branch.body]
    stops = ["break"] if branch.orelse and not leaves(branch.body) else []
    test = Block(f"if {program.text(branch.test, swaps)}", [*lines, *stops])
    otherwise = cases[-1].orelse
    loop = Block(f"for {', '.join(given)} in {table}", [test], otherwise if stops else [])
    listed = f"{table} = [{', '.join(_row(row) for row in rows)}]"
    values = [value for _, column in columns for value in column]
    yield [
        Replace(statements_of(program, cases), [listed, loop, *([] if stops else otherwise)]),
        eager(program, values),
        undisturbed(program, values, cases),
    ]


def _is_half_done(program: Subject, cases: list[ast.If]) -> bool:
    """Whether a later case about the same values would be left beside the table."""
    later = next_case(program, cases[-1])
    return later is not None and names(later.test) <= names([case.test for case in cases])


def _are_constant(*pair: ast.expr) -> bool:
    return all(is_literal(each) or last_name(each).isupper() for each in pair)


def _row(values: tuple[str, ...]) -> str:
    return values[0] if len(values) == 1 else f"({', '.join(values)})"


def _alike(program: Subject, first: ast.If) -> list[ast.If]:
    """It and the `if` statements after it that have its shape. Empty unless it is the first."""

    def is_alike(other: ast.stmt) -> TypeGuard[ast.If]:
        return isinstance(other, ast.If) and _constants(program, first, other) is not None

    is_flat = not any(map(blocks, first.body)) and not jumps(first.body, ast.Break, ast.Continue)
    if not is_flat or program.is_elif(first) or any(map(is_alike, program.before(first)[-1:])):
        return []
    if next_case(program, first):
        return list(takewhile(is_alike, ladder(program, first)))
    row = filter(is_alike, takewhile(is_alike, [first, *program.after(first)[:REACH]]))
    return list(takewhile(lambda case: not case.orelse, row))


def _constants(program: Subject, first: ast.If, other: ast.If) -> Pairs | None:
    """The pairs in which two cases differ, if all are constants."""
    pairs = differences([first.test, *first.body], [other.test, *other.body], _are_constant)
    if pairs is None or not all(_are_constant(*pair) for pair in pairs):
        return None
    is_text = any(isinstance(program.parent[spot], ast.JoinedStr) for spot, _ in pairs)
    is_stored = any(isinstance(getattr(spot, "ctx", None), ast.Store) for spot, _ in pairs)
    return None if is_text or is_stored else pairs


def _columns(
    program: Subject, cases: list[ast.If]
) -> list[tuple[list[ast.expr], list[ast.expr]]] | None:
    """Each column's places in the first case, and its value in every case."""
    found = [dict(_constants(program, cases[0], case) or ()) for case in cases]
    columns: dict[tuple[str, ...], tuple[list[ast.expr], list[ast.expr]]] = {}
    for spot in sorted({spot for pairs in found for spot in pairs}, key=position):
        values = [pairs.get(spot, spot) for pairs in found]
        columns.setdefault(tuple(map(unparse, values)), ([], values))[0].append(spot)
    rows = set(zip(*columns, strict=True))
    is_fit = 0 < len(columns) <= _MOST_COLUMNS and len(rows) == len(cases)
    return list(columns.values()) if is_fit else None


def _name(program: Subject, first: ast.If, spot: ast.expr) -> str:
    """By what the constant does."""
    parent = program.parent[spot]
    if spot not in walk(first.test):
        is_error = isinstance(program.statement_of(spot), ast.Raise)
        word = "message" if is_error else "result" if isinstance(parent, ast.Return) else "value"
        return program.fresh(word, "outcome", near=first)
    is_order = isinstance(parent, ast.Compare) and SIGNS[type(parent.ops[0])] in ORDER_SIGNS
    return program.fresh(
        "limit" if is_order else _TESTED.get(type(getattr(parent, "op", None)), "key"),
        "case",
        near=first,
    )
