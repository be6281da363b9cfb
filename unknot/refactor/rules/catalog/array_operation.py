"""This code goes through an array or a table one element at a time. numpy and pandas apply an
operation to all elements at once, and a condition in brackets picks those that it holds for.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import called, nodes_of
from unknot.refactor.rules.arrays import Sweep, library, sweep_of
from unknot.refactor.rules.brackets import grouped, settle
from unknot.refactor.rules.edits import Edit, Replace, Safety, Swap
from unknot.refactor.rules.subject import Subject

_MAKE_ARRAYS = ("array", "asarray", "Series")


def find(program: Subject, node: ast.For | ast.ListComp | ast.GeneratorExp) -> Iterator[Edit]:
    has_arrays = library(program, "numpy") or library(program, "pandas")
    if has_arrays or ".iterrows()" in program.code or ".itertuples(" in program.code:
        found = _stored(program, node) if isinstance(node, ast.For) else _collected(program, node)
        yield from ([change, Safety.UNPROVEN] for change in found)


def _collected(program: Subject, node: ast.ListComp | ast.GeneratorExp) -> Iterator[Swap]:
    tests, parent = [test for each in node.generators for test in each.ifs], program.parent[node]
    if node.generators[1:] or tests[1:] or not (sweep := sweep_of(program, node.generators)):
        return
    mask, values = sweep.whole(tests[0]) if tests else "", sweep.whole(node.elt)
    total = parent if isinstance(parent, ast.Call) and program.fits(parent, "sum(X)") else None
    if total and mask and sweep.table and program.fits(node.elt, "1"):
        yield Swap(total, f"int({grouped(mask)}.sum())")
    if mask is None or not values:
        return
    values = f"{grouped(values)}[{mask}]" if mask else grouped(values)
    if isinstance(parent, ast.Call) and called(parent) in _MAKE_ARRAYS[:2] and not parent.keywords:
        yield Swap(parent, values)
    elif _becomes_an_array(program, node):
        yield Swap(node, values)
    elif total and (sweep.table or sweep.index):
        yield Swap(total, f"{values}.sum()")
    elif sweep.table and isinstance(node, ast.ListComp):
        yield Swap(node, f"{values}.tolist()")


def _becomes_an_array(program: Subject, node: ast.expr) -> bool:
    """At once, or as a variable that has no other use."""
    uses = [node]
    match program.parent[node]:
        case ast.Assign([ast.Name(name) as target]):
            every = nodes_of(program.around(node, ast.FunctionDef, ast.Module) or node, ast.Name)
            uses = [each for each in every if each.id == name and each is not target]
    return bool(uses) and all(_is_converted(program.parent[use]) for use in uses)


def _is_converted(user: ast.AST) -> bool:
    match user:
        case ast.Assign([ast.Subscript(slice=ast.Constant(str()))]):  # a table's new column
            return True
    return called(user) in _MAKE_ARRAYS


def _stored(program: Subject, loop: ast.For) -> Iterator[Replace]:
    loops, test = [loop], None
    while len(body := loops[-1].body) == 1 and isinstance(body[0], ast.For):
        loops.append(body[0])
    if len(body) == 1 and isinstance(body[0], ast.If) and not body[0].orelse:
        test, body = body[0].test, body[0].body
    sweep = None if any(each.orelse for each in loops) else sweep_of(program, loops)
    if sweep and len(body) == 1 and (line := _assignment(sweep, body[0], test)):
        yield Replace([loop], [line])


def _assignment(sweep: Sweep, statement: ast.stmt, test: ast.expr | None) -> str | None:
    program = sweep.program
    if not isinstance(statement, ast.Assign | ast.AugAssign):
        return None
    target = statement.target if isinstance(statement, ast.AugAssign) else statement.targets[-1]
    sign = (
        program.written(statement)[len(program.written(target)) :].partition("=")[0].strip() + "="
    )
    mask = sweep.whole(test) if test else ":"
    value = sweep.value(statement.value)
    if not (mask and value) or len(sign) > 3 or (test and sweep.whole(statement.value)):
        return None
    cell = program.match(target, "T.loc[I, C]", "T.at[I, C]", I=sweep.index or target)
    if sweep.table and cell:
        table, column = program.text(cell["T"]), program.text(cell["C"])
        place = f"{table}.loc[{mask}, {column}]" if test else f"{table}[{column}]"
        return settle(f"{place} {sign} {value}")
    owner = None if sweep.table else sweep.owner(target)
    return settle(f"{program.text(owner)}[{mask}] {sign} {value}") if owner else None
