"""This `if` only supplies a value for a key that is missing. A dictionary's `get(key, default)`
does that in one step.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import contains
from unknot.refactor.rules.branches import differences, two_branches
from unknot.refactor.rules.edits import Edit, Replace
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.subject import Subject


def find(program: Subject, branch: ast.If) -> Iterator[Edit]:
    choice = two_branches(program, branch)
    found = program.match(branch.test, "K in D.keys()", "K in D", "K not in D.keys()", "K not in D")
    if not choice or not found or not program.is_pure(branch.test):
        return
    is_absent = contains(branch.test, ast.NotIn)
    present, absent = (choice.no, choice.yes) if is_absent else (choice.yes, choice.no)
    table, key = program.text(found["D"]), program.text(found["K"])
    entry = ast.Subscript(found["D"], found["K"], ast.Load())
    counted = program.match([present, absent], "T += N\nT = N", T=entry)
    if counted and isinstance(getattr(counted["N"], "value", None), int):
        new = f"{table}[{key}] = {table}.get({key}, 0) + {program.text(counted['N'])}"
        yield [Replace(choice.statements, [new])]
    match differences(present, absent):
        case [(spot, ast.Constant() as default)] if same(spot, entry):
            new = program.written(present, {spot: f"{table}.get({key}, {program.text(default)})"})
            yield [Replace(choice.statements, [new])]
