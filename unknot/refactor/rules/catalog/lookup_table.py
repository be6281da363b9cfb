"""These branches all do the same thing, and differ only in one value that depends on the key. A
dictionary holds such pairs, so that the code is written once and a new case is one more entry.
"""

import ast
from collections.abc import Iterator
from itertools import takewhile

from unknot.program.nodes import LOOPS, SCOPES, is_literal, last_name, names
from unknot.refactor.rules.branches import differences
from unknot.refactor.rules.edits import Block, Edit, Import, Part, Replace, Safety
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.preconditions import eager, of_kind, proven_if, unless
from unknot.refactor.rules.subject import Subject
from unknot.refactor.rules.switches import Switch, switch_of, varying

_WORTH_IT = 3
_OPERATORS = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
}


def find(program: Subject, branch: ast.If | ast.Match) -> Iterator[Edit]:
    switch = switch_of(program, branch)
    spots = varying([case.line for case in switch.cases]) if switch else None
    if not switch or not spots or len(spots) < _WORTH_IT:
        return
    subject = program.text(switch.subject)
    for values, use, extras in _values(program, spots):
        name = program.fresh(_name(program, switch, spots[0], bool(use)), "table", "lookup")
        entries = zip(switch.cases, values, strict=True)
        pairs = (f"{program.text(key)}: {value}" for case, value in entries for key in case.keys)
        table = f"{name} = {{{', '.join(pairs)}}}"
        old, lookup = switch.statements, f"{name}[{subject}]{use}"
        line = program.written(switch.cases[0].line, {spots[0]: lookup})
        new: Part = Block(f"if {subject} in {name}", [line], switch.otherwise)
        if not use and (default := _default(program, switch, spots[0])):
            old = [*old, *([] if switch.otherwise else default[1])]
            new = line.replace(lookup, f"{name}.get({subject}, {program.text(default[0])})")
        place = _table_place(program, branch, [] if use else spots)
        edits = [Replace([place], [table, place]), Replace(old, [new])]
        safety = switch.safety, of_kind(program, switch.subject, int, str, float, tuple)
        yield [*([Replace(old, [table, new])] if place is branch else edits), *extras, *safety]


def _default(
    program: Subject, switch: Switch, spot: ast.expr
) -> tuple[ast.expr, list[ast.stmt]] | None:
    """The value for every other key, and its line, if that line is like the others."""
    first = switch.cases[0].line
    following = program.after(switch.statements[-1])[:1] if isinstance(first, ast.Return) else []
    lines = switch.otherwise or following
    match differences([first], lines, lambda one, _: one is spot):
        case [(one, value)] if one is spot and (is_literal(value) or same(value, switch.subject)):
            return value, lines
    return None


def _name(program: Subject, switch: Switch, spot: ast.expr, holds_functions: bool) -> str:
    if holds_functions:
        return "operations"
    key, line = last_name(switch.subject), switch.cases[0].line
    is_stored = isinstance(line, ast.Assign) and line.value is spot
    value = last_name(vars(line)["targets"][0]) if is_stored else ""
    return f"{value}_by_{key}" if key and value and value != key else "table"


def _table_place(program: Subject, branch: ast.stmt, values: list[ast.expr]) -> ast.stmt:
    """The statement that the table goes above: outside the loops, if it holds only literals."""
    place = branch
    for node in takewhile(lambda node: not isinstance(node, SCOPES), program.ancestors(branch)):
        if isinstance(node, ast.If) and program.is_elif(place) and place in node.orelse:
            place = node
        elif names(values):
            break
        elif isinstance(node, LOOPS):
            place = node
    return place


def _values(
    program: Subject, spots: list[ast.expr]
) -> Iterator[tuple[list[str], str, list[Import | Safety]]]:
    """The table's values, what follows a lookup in it, and what else the edit needs."""
    if all(is_literal(spot) or isinstance(spot, ast.Name) for spot in spots):
        is_stored = any(isinstance(getattr(spot, "ctx", None), ast.Store) for spot in spots)
        is_early = program.is_elif(
            program.statement_of(program.parent[program.statement_of(spots[0])])
        )
        safety = min(unless(is_stored or (is_early and names(spots))), eager(program, spots))
        yield list(map(program.text, spots)), "", [safety, proven_if(not names(spots))]
        return
    sums = [spot for spot in spots if isinstance(spot, ast.BinOp) and type(spot.op) in _OPERATORS]
    sides = [[each.left, each.right] for each in sums]
    if len(sums) < len(spots) or not all(same(each, sides[0]) for each in sides):
        return
    functions = [_OPERATORS[type(spot.op)] for spot in sums]
    if all(program.fresh(function) == function for function in functions):
        use = f"({', '.join(map(program.text, sides[0]))})"
        yield functions, use, [Import(f"from operator import {', '.join(sorted(set(functions)))}")]
