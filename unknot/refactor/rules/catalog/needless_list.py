"""The first loop only saves values in a list so that the second can go through them once. Deal
with each value as it arrives, and neither the list nor the second loop is needed.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import COMPREHENSIONS, JUMPS, contains, names, nodes_of, walk
from unknot.refactor.rules.edits import Edit, Part, Replace, Safety
from unknot.refactor.rules.indexes import uses
from unknot.refactor.rules.loops import EMPTY_LIST, Scan, appended, scans
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.preconditions import unless
from unknot.refactor.rules.subject import Subject

_QUIET = ("input()", "L.append(E)", "S.readline()")


def find(program: Subject, second: ast.For) -> Iterator[Edit]:
    saved = program.match(second.iter, "range(len(L))", "range(0, len(L))", "L")
    first = next(iter(program.before(second)[-1:]), None)
    if not saved or not isinstance(first, ast.For | ast.While):
        return
    items = saved["L"]
    start = program.setup(items, first, *EMPTY_LIST)
    additions = _additions(program, first, items) if start else {}
    if not start or not additions or program.used_after(names(items), second):
        return
    for scan in scans(program, second):
        is_whole = scan.source == program.text(items)
        if is_whole and uses(items, second.body) == len(scan.swaps) and _are_apart(scan, first):
            new = [Replace([old], _handled(scan, value, first)) for old, value in additions.items()]
            if all(each.new for each in new) and (len(new) == 1 or _only_use(scan)):
                # A handler would find some items dealt with, where there were none.
                safety = unless(program.is_guarded(first)), Safety.UNPROVEN
                yield [Replace([start]), *new, Replace([second]), *safety]


def _additions(program: Subject, loop: ast.stmt, items: ast.expr) -> dict[ast.stmt, ast.expr]:
    """Each line that adds to the list, with its value. Empty if the loop does more with it."""
    found: dict[ast.stmt, ast.expr] = {}
    for line in nodes_of(loop, ast.stmt):
        added = appended(program, [line])
        if added and same(added["L"], items) and _is_final(program, added["E"], line, loop):
            found[line] = added["E"]
    return found if len(found) == uses(items, [loop]) else {}


def _is_final(program: Subject, value: ast.expr, line: ast.stmt, loop: ast.stmt) -> bool:
    """A list that is saved and then altered would be shown as it is at the end."""
    if not isinstance(value, ast.Name):
        return True
    stores = (node for node in walk(loop) if isinstance(node, ast.Assign | ast.For))
    targets = [node.target if isinstance(node, ast.For) else node.targets[0] for node in stores]
    is_new = value.id in names([each for each in targets if not isinstance(each, ast.Subscript)])
    later = [node for node in walk(loop) if getattr(node, "lineno", 0) > line.lineno]
    alters = (node for node in later if isinstance(node, ast.Expr | ast.AugAssign | ast.Subscript))
    return is_new and value.id not in program.changed(list(alters))


def _are_apart(scan: Scan, first: ast.stmt) -> bool:
    """Whether one loop only reads, the other only prints, and they share no variable."""
    program, body = scan.program, scan.loop.body
    if contains(body, *JUMPS) or contains(first, ast.Return, ast.Raise, ast.Yield):
        return False
    reading = all(program.fits(call, *_QUIET) for call in program.impure_calls(first))
    printing = all(program.fits(call.func, "print") for call in program.impure_calls(body))
    needed = names(body) - names([scan.loop.target, scan.loop.iter])
    shared = needed & program.changed(first) or program.changed(body) & names(first)
    return reading and printing and not shared


def _only_use(scan: Scan) -> ast.expr | None:
    """Where the item stands, if the second loop is one line that can hold the value itself."""
    body = scan.loop.body
    if len(body) > 1 or not isinstance(body[0], ast.Expr):
        return None
    places = scan.mentions(body)
    is_plain = not contains(body, ast.JoinedStr, ast.IfExp, ast.BoolOp, *COMPREHENSIONS)
    return places[0] if len(places) == 1 and is_plain else None


def _handled(scan: Scan, value: ast.expr, first: ast.stmt) -> list[Part]:
    program, loop = scan.program, scan.loop
    if place := _only_use(scan):
        return [program.written(loop.body[0], {place: program.text(value)})]
    if scan.swaps:
        return []
    if same(loop.target, value):
        return list(loop.body)
    if names(loop.target) & names(first):
        return []
    return [f"{program.written(loop.target)} = {program.text(value)}", *loop.body]
