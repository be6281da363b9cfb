"""Both branches do the same thing with a different value. `a if condition else b` chooses the
value, so the rest is written once.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import contains
from unknot.refactor.rules.brackets import grouped
from unknot.refactor.rules.branches import two_branches
from unknot.refactor.rules.edits import Edit, Replace
from unknot.refactor.rules.subject import Subject

_SHORT = 72


def find(program: Subject, branch: ast.If) -> Iterator[Edit]:
    choice = two_branches(program, branch)
    if not choice or not branch.orelse or program.is_elif(branch) or contains(branch, ast.IfExp):
        return
    both = [choice.yes, choice.no]
    found = program.match(
        both,
        "return A\nreturn B",
        "T = A\nT = B",
        "T += A\nT += B",
        "T.append(A)\nT.append(B)",
        "print(A)\nprint(B)",
        "print(A, end=T)\nprint(B, end=T)",
    )
    if found and program.is_pure([branch.test, *found.values()]):
        yes, test, no = map(program.text, (found["A"], branch.test, found["B"]))
        line = program.written(choice.yes, {found["A"]: grouped(f"{yes} if {test} else {no}")})
        if len(line.replace("\0(", "").replace("\0)", "")) <= _SHORT:
            yield [Replace([branch], [line])]
