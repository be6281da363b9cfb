"""These branches all do the same thing, and differ only in one value that depends on the key. A
dictionary holds such pairs, so that the code is written once and a new case is one more entry.
"""

import ast
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from unknot.program.nodes import LOOPS, SCOPES, is_literal, last_name, names
from unknot.refactor.rules.branches import differences
from unknot.refactor.rules.edits import Block, Edit, Import, Part, Replace, Safety
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.preconditions import eager, of_kind, proven_if, unless
from unknot.refactor.rules.subject import Subject
from unknot.refactor.rules.switches import Switch, alike_runs, switch_of, varying

_WORTH_IT = 3
_OPERATORS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
}


@dataclass(frozen=True)
class _Table:
    name: str
    values: list[str]
    line: Callable[[str], str]
    """The one line that is left, given the code that looks a value up."""
    needs: Edit
    spots: Sequence[ast.expr] = ()
    """Where the values stood in the student's lines, unless they are operators."""


def find(program: Subject, branch: ast.If | ast.Match) -> Iterator[Edit]:
    if not (switch := switch_of(program, branch)) or len(switch.cases) < _WORTH_IT:
        return
    whole = [*_edits(program, switch)]
    yield from whole
    for run in () if whole else alike_runs(program, switch):
        yield from _edits(program, run) if len(run.cases) >= _WORTH_IT else ()


def _edits(program: Subject, switch: Switch) -> Iterator[Edit]:
    subject, branch = program.text(switch.subject), switch.statements[0]
    for table in _tables(program, switch):
        name = program.fresh(table.name, "table", "lookup", near=branch)
        entries = zip(switch.cases, table.values, strict=True)
        pairs = (f"{program.text(key)}: {value}" for case, value in entries for key in case.keys)
        listed, old = f"{name} = {{{', '.join(pairs)}}}", switch.statements
        line = table.line(f"{name}[{subject}]")
        new: Part = Block(f"if {subject} in {name}", [line], switch.otherwise)
        if table.spots and (default := _default(program, switch, table.spots[0])):
            old = [*old, *([] if switch.otherwise else default[1])]
            new = table.line(f"{name}.get({subject}, {program.text(default[0])})")
        keys = [key for case in switch.cases for key in case.keys if not last_name(key).isupper()]
        place = _table_place(program, branch, [*table.spots, *keys])
        edits = [Replace([place], [listed, place]), Replace(old, [new])]
        safety = switch.safety, of_kind(program, switch.subject, int, str, float, tuple)
        yield [
            *([Replace(old, [listed, new])] if place is branch else edits),
            *table.needs,
            *safety,
        ]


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


def _name(program: Subject, switch: Switch, spot: ast.expr) -> str:
    """After what it holds and what it is looked up by, as far as the student has named those."""
    key, line = last_name(switch.subject), switch.cases[0].line
    is_stored = isinstance(line, ast.Assign) and line.value is spot
    value = last_name(vars(line)["targets"][0]) if is_stored else ""
    if key and value and value != key:
        return f"{value}_by_{key}"
    return f"{value or key}_table" if len(value or key) > 1 else "table"


def _table_place(program: Subject, branch: ast.stmt, values: Sequence[ast.expr]) -> ast.stmt:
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


def _tables(program: Subject, switch: Switch) -> Iterator[_Table]:
    lines = [case.line for case in switch.cases]
    spots = varying(lines) or []
    if spots and all(is_literal(spot) or isinstance(spot, ast.Name) for spot in spots):
        is_stored = any(isinstance(getattr(spot, "ctx", None), ast.Store) for spot in spots)
        # Above an earlier `if`, a variable might not have its value yet.
        is_early = program.is_elif(switch.statements[0]) and names(spots)
        needs = [unless(is_stored or is_early), eager(program, spots), proven_if(not names(spots))]
        values = [program.text(spot) for spot in spots]

        def line(lookup: str) -> str:
            return program.written(lines[0], {spots[0]: lookup})

        yield _Table(_name(program, switch, spots[0]), values, line, needs, spots)
    else:
        yield from _operations(program, lines, spots or lines)


def _operations(
    program: Subject, lines: list[ast.stmt], steps: Sequence[ast.AST]
) -> Iterator[_Table]:
    """Each step is `a OPERATOR b` or `a OPERATOR= b`, with the same two values."""
    sums = [step for step in steps if isinstance(step, ast.BinOp | ast.AugAssign)]
    sides = [[x for x in ast.iter_child_nodes(step) if isinstance(x, ast.expr)] for step in sums]
    functions = [_OPERATORS.get(type(step.op), "") for step in sums]
    if len(sums) < len(steps) or not all(same(each, sides[0]) for each in sides):
        return
    if not all(functions):
        return
    found = [program.imported("operator", function, lines[0]) for function in functions]
    if any(
        name not in (function, f"operator.{function}")
        for (name, _), function in zip(found, functions, strict=True)
    ):
        return
    left, right = map(program.text, sides[0])

    def line(lookup: str) -> str:
        call = f"{lookup}({left}, {right})"
        first = sums[0]
        return (
            program.written(lines[0], {first: call})
            if isinstance(first, ast.BinOp)
            else f"{left} = {call}"
        )

    missing = sorted({name for name, imports in found if imports})
    needed = [Import(f"from operator import {', '.join(missing)}")] if missing else []
    is_list = program.kind(sides[0][0]) in (list, set)  # `+=` alters it, and `add` does not
    safety = min(unless(is_list or not program.is_pure(sides[0][0])), Safety.UNPROVEN)
    yield _Table("operations", [name for name, _ in found], line, [*needed, safety])
