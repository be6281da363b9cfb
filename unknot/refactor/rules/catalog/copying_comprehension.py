"""This comprehension hands on every item unchanged. Use the items as they are, or `list` if you
need a copy.
"""

import ast
from collections.abc import Iterator

from unknot.refactor.rules.edits import Edit, Swap
from unknot.refactor.rules.loops import NEW_LIST
from unknot.refactor.rules.subject import Subject


def find(program: Subject, node: ast.ListComp | ast.GeneratorExp) -> Iterator[Edit]:
    found = program.match(node, "[X for X in S]", "(X for X in S)")
    if not found or not isinstance(found["X"], ast.Name):
        return
    source, parent = program.text(found["S"]), program.parent[node]
    is_unpacked = isinstance(parent, ast.Assign) and all(
        isinstance(t, ast.Tuple | ast.List) for t in parent.targets
    )
    is_new_list = program.fits(found["S"], *NEW_LIST)
    if is_unpacked or (is_new_list and isinstance(node, ast.ListComp)):
        yield [Swap(node, source)]
    elif isinstance(node, ast.ListComp):
        yield [Swap(node, f"list({source})")]
