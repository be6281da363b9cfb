"""Both branches do the same thing with a different value. `a if condition else b` chooses the
value, so the rest is written once.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import contains
from unknot.refactor.rules.brackets import grouped
from unknot.refactor.rules.branches import previous_case, two_branches
from unknot.refactor.rules.edits import Edit, Replace
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.preconditions import skippable
from unknot.refactor.rules.subject import Subject
from unknot.refactor.rules.wrapping import settled_line

_SHORT = 72


def find(program: Subject, branch: ast.If) -> Iterator[Edit]:
    both = two_branches(program, branch)
    if not both or not branch.orelse or program.is_elif(branch) or contains(branch, ast.IfExp):
        return
    found = program.match(
        [both.yes, both.no],
        "return A\nreturn B",
        "T = A\nT = B",
        "T += A\nT += B",
        "T.append(A)\nT.append(B)",
        "print(A)\nprint(B)",
        "print(A, end=T)\nprint(B, end=T)",
    )
    if not found or same(found["A"], found["B"]) or previous_case(program, branch):
        return
    if any(program.fits(found[hole], "True", "False") for hole in "AB"):
        return  # the condition itself says it better
    if program.is_pure([branch.test, *found.values()]):
        yes, test, no = map(program.text, (found["A"], branch.test, found["B"]))
        line = program.written(both.yes, {found["A"]: grouped(f"{yes} if {test} else {no}")})
        if len(settled_line(line)) <= _SHORT:
            yield [Replace([branch], [line]), skippable(program, found.get("T", []))]
