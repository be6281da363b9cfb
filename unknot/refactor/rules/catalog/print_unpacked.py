"""This loop prints items on one line with spaces between them. `print(*items)` hands all of them
to `print` at once, which puts the spaces in.
"""

import ast
from collections.abc import Iterator, Sequence

from unknot.program.nodes import names
from unknot.refactor.rules.conditions import comparison
from unknot.refactor.rules.edits import Edit, Replace, Safety
from unknot.refactor.rules.indexes import index_range, lookups, shifted, sliced, within
from unknot.refactor.rules.loops import Scan, scans, then_newline
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.subject import Subject


def find(program: Subject, loop: ast.For) -> Iterator[Edit]:
    if loop.orelse or program.used_after(names(loop.target), loop) or program.is_guarded(loop):
        return
    for scan in scans(program, loop):
        if not scan.test:
            yield from _space_before_each(scan)
            yield from _last_after_loop(scan)
    yield from _last_inside_loop(program, loop)


def _row(program: Subject, loop: ast.For, value: ast.expr) -> Iterator[str]:
    """All the values that the loop prints, if they can be written without it."""
    indexes = index_range(program, loop.iter)
    if same(value, loop.target):
        yield program.text(loop.iter)
    elif indexes and isinstance(value, ast.Subscript):
        is_item = value in lookups(program, loop.target, loop.body)
        if is_item and within(program, value.value, indexes) is not Safety.UNSAFE:
            yield sliced(program, value.value, indexes)


def _space_before_each(scan: Scan) -> Iterator[Edit]:
    program = scan.program
    found = program.match(
        scan.body,
        "print('', E, end='')",
        "print(' ' + str(E), end='')",
        "print(' {}'.format(E), end='')",
        "print(f' {E}', end='')",
        "print(' %d' % E, end='')",
        "print(' ', E, sep='', end='')",
        "print(' ', E, end='', sep='')",
        "print(' ', end='')\nprint(E, end='')",
        "print(' {0}'.format(E), end='')",
    )
    for row in _row(program, scan.loop, found["E"]) if found else ():
        yield then_newline(program, scan.loop, f"{program.quoted('')}, *{row}")


def _spaced(program: Subject, body: Sequence[ast.stmt]) -> ast.expr | None:
    patterns = ("print(E, end=' ')", "print(E, '', end='')", "print(str(E) + ' ', end='')")
    found = program.match(
        body, *patterns, "print('{} '.format(E), end='')", "print(f'{E} ', end='')"
    )
    return found["E"] if found else None


def _last_after_loop(scan: Scan) -> Iterator[Edit]:
    program, loop = scan.program, scan.loop
    value, following = _spaced(program, scan.body), program.after(loop)[:1]
    last = program.match(following, "print(E)")
    if not value or not last or not program.is_pure(last["E"]):
        return
    row = program.match(value, "S[I]", I=loop.target)
    but_last = ("range(len(S) - 1)", "range(0, len(S) - 1)")
    is_row = row and program.fits(loop.iter, *but_last, S=row["S"])
    if row and is_row and program.fits(last["E"], "S[-1]", "S[len(S) - 1]", S=row["S"]):
        yield [Replace([loop, *following], [f"print(*{program.text(row['S'])})"])]
    for part in _row(program, loop, value):
        yield [Replace([loop, *following], [f"print(*{part}, {program.text(last['E'])})"])]


def _last_inside_loop(program: Subject, loop: ast.For) -> Iterator[Edit]:
    match loop.body:
        case [ast.If(test, one, other)] if _is_about_last(program, loop, test):
            for usual, final in ((one, other), (other, one)):
                value, last = _spaced(program, usual), program.match(final, "print(E)")
                if value and last and same(value, last["E"]):
                    for row in _row(program, loop, value):
                        yield [Replace([loop], [f"print(*{row})"])]


def _is_about_last(program: Subject, loop: ast.For, test: ast.expr) -> bool:
    indexes, found = index_range(program, loop.iter), comparison(test)
    if not indexes or not found:
        return False
    last = shifted(program, indexes.stop, -1)
    return any(
        same(side.left, loop.target)
        and side.sign in ("==", "!=", "<")
        and shifted(program, side.right, 0) == last
        for side in found.sides()
    )
