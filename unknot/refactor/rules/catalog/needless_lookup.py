"""This `if` looks for the item before it acts. A method such as `add`, `discard`, `setdefault` or
`replace` does the right thing whether or not the item is there.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import called, walk
from unknot.refactor.rules.edits import Edit, Replace
from unknot.refactor.rules.preconditions import eager, is_built_in, of_kind, skippable, unless
from unknot.refactor.rules.subject import Subject

_FORMS = {
    "if X not in S:\n S.add(X)": ("{S}.add({X})", set),
    "if X in S:\n S.remove(X)": ("{S}.discard({X})", set),
    "if X in S:\n S.discard(X)": ("{S}.discard({X})", set),
    "if X in S:\n del S[X]": ("{S}.pop({X}, None)", dict),
    "if X in S:\n S.pop(X)": ("{S}.pop({X}, None)", dict),
    "if X not in S:\n S[X] = V": ("{S}.setdefault({X}, {V})", dict),
    "if X not in S.keys():\n S[X] = V": ("{S}.setdefault({X}, {V})", dict),
    "if X in S:\n S = S.replace(X, V)": ("{S} = {S}.replace({X}, {V})", str),
}


def find(program: Subject, branch: ast.If) -> Iterator[Edit]:
    for pattern, (form, kind) in _FORMS.items():
        if (found := program.match(branch, pattern)) and not program.is_elif(branch):
            line = form.format(**{hole: program.text(value) for hole, value in found.items()})
            method = next(filter(None, map(called, walk(branch.body))), "")
            yield [
                Replace([branch], [line]),
                of_kind(program, found["S"], kind),
                unless(
                    "discard" in form and program.kind(found["S"]) is not set
                ),  # lists remove too
                unless(not is_built_in(program, found["S"], method, kind)),
                skippable(program, branch.test),
                eager(program, [found["V"]] if "V" in found else [], branch.test),
            ]
