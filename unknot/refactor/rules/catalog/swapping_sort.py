"""These loops sort a list by swapping items that are in the wrong order. A list's `sort` method
does that for you, and `key=` and `reverse=` say which order you want.
"""

import ast
from collections.abc import Iterator

from unknot.program.nodes import names, nodes_of, walk
from unknot.program.scopes import bound_name
from unknot.refactor.rules.edits import Edit, Replace
from unknot.refactor.rules.indexes import index_range, shifted
from unknot.refactor.rules.patterns import Holes, same
from unknot.refactor.rules.ranking import Ranking, arguments, ranking
from unknot.refactor.rules.subject import Subject

_SWAPS = ("A, B = B, A", "A, B = (B, A)", "T = A\nA = B\nB = T")


def find(program: Subject, loop: ast.For | ast.While) -> Iterator[Edit]:
    inner = _inner_loop(program, loop)
    if not inner or loop.orelse or inner.orelse:
        return
    match inner.body:
        case [ast.If(test, body, [] | [ast.Continue() | ast.Pass()])]:
            steps = [step for step in body if not _sets_flag(step)]
            swap = program.match(steps, *_SWAPS)
            if swap and (call := _sort_call(program, loop, inner, test, swap)):
                yield from _replaced(program, loop, swap, call)


def _sets_flag(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Constant)


def _inner_loop(program: Subject, loop: ast.For | ast.While) -> ast.For | None:
    """One pass over the list, which `loop` repeats for each item or until nothing moves."""
    match loop:
        case ast.For(body=[ast.For() as inner]) if index_range(program, loop.iter):
            return inner
        case ast.While(body=[reset, ast.For() as inner]) if _sets_flag(reset):
            return inner if names(loop.test) == names(reset) else None
    return None


def _sort_call(
    program: Subject, loop: ast.stmt, inner: ast.For, test: ast.expr, swap: Holes
) -> str | None:
    for early, late in ((swap["A"], swap["B"]), (swap["B"], swap["A"])):
        one, other = program.match(early, "S[I]"), program.match(late, "S[I]")
        if not one or not other or not same(one["S"], other["S"]):
            return None
        order = ranking(program, test, early, late, program.fresh("item", "element", near=loop))
        if order and _is_sort(program, loop, inner, (one["I"], other["I"]), order):
            reverse = "reverse=True" if "<" in order.sign else ""
            return f"{program.text(one['S'])}.sort({arguments(order.key, reverse)})"
    return None


def _is_sort(
    program: Subject,
    loop: ast.stmt,
    inner: ast.For,
    pair: tuple[ast.expr, ast.expr],
    order: Ranking,
) -> bool:
    """Only swaps of unequal neighbours keep ties in order, which shows when there is a key."""
    indexes, (early, late) = index_range(program, inner.iter), pair
    if not indexes or not _makes_all_passes(loop, inner):
        return False
    if names(pair) == names(inner.target):
        is_stable = not order.key or "=" not in order.sign
        return is_stable and shifted(program, early, 1) == shifted(program, late, 0)
    outer = getattr(loop, "target", None)
    starts_there = indexes.start is not None and names(indexes.start) == names(early)
    return same(early, outer) and same(late, inner.target) and starts_there and not order.key


def _makes_all_passes(loop: ast.stmt, inner: ast.For) -> bool:
    """With a count of its own, the outer loop may sort only a part."""
    return not isinstance(loop, ast.For) or names(loop.iter) <= names([inner]) | {"len"}


def _replaced(program: Subject, loop: ast.stmt, swap: Holes, call: str) -> Iterator[Edit]:
    if program.used_after({name for node in walk(loop) if (name := bound_name(node))}, loop):
        return
    # The flag and the list's length were set up for these loops alone.
    unused = [
        start
        for name in nodes_of(loop, ast.Name)
        if name.id not in names(swap["A"])
        if (start := program.setup(name, loop)) and not program.used_after({name.id}, loop)
    ]
    yield [*(Replace([start]) for start in dict.fromkeys(unused)), Replace([loop], [call])]
