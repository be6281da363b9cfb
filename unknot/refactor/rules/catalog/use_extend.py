"""This loop adds items to a collection one at a time. A list's `extend`, or the `update` of a set
or a dictionary, adds them all in one call.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.edits import Edit, Safety
from unknot.refactor.rules.loops import appended, scans
from unknot.refactor.rules.preconditions import eager, is_built_in, of_kind, proven_if
from unknot.refactor.rules.subject import Subject


def find(program: Subject, loop: ast.For) -> Iterator[Edit]:
    copied = program.match(loop, "for K, V in S.items():\n L[K] = V", "for K in S:\n L[K] = S[K]")
    for scan in scans(program, loop):
        # `a = a + [x]` makes a new list, where `extend` would alter one that may be shared.
        added = None if isinstance(scan.body[0], ast.Assign) else appended(program, scan.body)
        found = copied or added or program.match(scan.body, "L.add(E)")
        if not found or scan.sees(found["L"]) or not program.is_pure(found["L"]):
            continue
        values = program.text(found["S"]) if copied else scan.ready(found["E"])
        kind = dict if copied else list if added else set
        safety = of_kind(program, found["L"], kind), proven_if(program.is_pure(loop.iter))
        if copied and of_kind(program, copied["S"], dict) is Safety.UNSAFE:
            continue
        if values and is_built_in(program, found["L"], "append" if added else "add", kind):
            line = f"{program.text(found['L'])}.{'extend' if added else 'update'}({values})"
            is_plain = not copied and scan.is_item(found["E"])
            yield scan.replaced(line, *safety, proven_if(is_plain), eager(program, [found["L"]]))
