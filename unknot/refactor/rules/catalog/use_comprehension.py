"""This loop only collects values. A comprehension, or a call such as `list`, builds the collection
in one expression, with no empty one to set up first.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import nodes_of
from unknot.refactor.rules.edits import Edit
from unknot.refactor.rules.loops import EMPTY_LIST, Scan, appended, scans
from unknot.refactor.rules.patterns import Holes
from unknot.refactor.rules.preconditions import unless
from unknot.refactor.rules.subject import Subject


def find(program: Subject, loop: ast.For) -> Iterator[Edit]:
    for scan in scans(program, loop):
        for found, starts, value in _collected(scan):
            parts = [found[hole] for hole in "KE" if hole in found]
            start = scan.setup(found["L"], *starts)
            if start and not scan.sees(found["L"], *parts) and not _takes_out(parts):
                is_in_order = "K" not in found or program.is_pure(parts)
                yield scan.stored(start, value, unless(not is_in_order))


def _collected(scan: Scan) -> Iterator[tuple[Holes, tuple[str, ...], str]]:
    """The collection L and the value E, how L must start, and the code that builds it."""
    program, body = scan.program, scan.body
    if found := appended(program, body):
        yield found, EMPTY_LIST, scan.listed(found["E"])
    elif found := program.match(body, "L += (E,)"):
        yield found, ("()", "tuple()"), f"tuple({scan.each(found['E'])})"
    elif found := program.match(body, "L.add(E)"):
        ready = scan.ready(found["E"])
        yield found, ("set()",), f"set({ready})" if ready else f"{{{scan.each(found['E'])}}}"
    elif found := program.match(body, "L[K] = E"):
        entry = f"{scan.text(found['K'])}: {scan.text(found['E'])}"
        yield found, ("{}", "dict()"), f"{{{entry} {scan.clauses()}}}"


def _takes_out(values: list[ast.expr]) -> bool:
    """Nobody expects a comprehension to empty another list as it goes."""
    return any(node.attr.startswith("pop") for node in nodes_of(values, ast.Attribute))
