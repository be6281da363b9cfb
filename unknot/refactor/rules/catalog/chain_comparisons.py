"""Python lets you chain comparisons as in mathematics: `a < b < c` means `a < b and b < c`, and `x
== y == 0` means that both are zero. The shared value is then written once.
"""

import ast
from collections.abc import Iterator
from itertools import takewhile

from unknot.refactor.rules.conditions import (
    OPPOSITE,
    Comparison,
    comparison,
    with_run,
)
from unknot.refactor.rules.edits import Edit, Swap
from unknot.refactor.rules.flow import (
    is_pure,
)
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.program import Program, contains, names


def find(program: Program, test: ast.BoolOp) -> Iterator[Edit]:
    for index in range(len(test.values) - 1):
        rest = test.values[index:]
        equal = _all_equal(program, rest) if isinstance(test.op, ast.And) else []
        if len(equal) > 2:
            new, size = " == ".join(map(program.text, equal)), len(equal) - 1
        else:
            new, size = _between(program, rest[0], rest[1], isinstance(test.op, ast.Or)), 2
        if new and is_pure(program, rest[:size]):
            yield [Swap(test, with_run(program, test, index, index + size, new))]


def _all_equal(program: Program, tests: list[ast.expr]) -> list[ast.expr]:
    """The values that the first tests compare with one constant, and then that constant."""
    found = list(takewhile(lambda each: each and each.sign == "==", map(comparison, tests)))
    equal = [each for each in found if each]
    run = list(takewhile(lambda each: same(each.right, equal[0].right), equal))
    if not run or names(run[0].right) or any(contains(each.left, ast.Call) for each in run[1:]):
        return []
    return [*(each.left for each in run), run[0].right]


def _between(program: Program, first: ast.expr, second: ast.expr, outside: bool) -> str:
    one, other = comparison(first), comparison(second)
    if not one or not other:
        return ""
    if outside:
        one, other = (Comparison(c.left, OPPOSITE[c.sign], c.right) for c in (one, other))
    rising = [side for each in (one, other) for side in each.sides() if side.sign in ("<", "<=")]
    if len(rising) != 2:
        return ""
    # The second test may be safe only because the first one held, so it must stay second.
    is_guarded = contains(second, ast.Div, ast.FloorDiv, ast.Mod) or _indexes(second) - _indexes(
        first
    )
    for low, high in [rising] if is_guarded else [rising, rising[::-1]]:
        if text := _through(program, low, high):
            return f"not {text}" if outside else text
    return ""


def _indexes(test: ast.expr) -> set[str]:
    return {ast.dump(node) for node in ast.walk(test) if isinstance(node, ast.Subscript)}


def _through(program: Program, low: Comparison, high: Comparison) -> str:
    text = program.text
    if same(low.right, high.left) and names(low.right):
        return f"{text(low.left)} {low.sign} {text(low.right)} {high.sign} {text(high.right)}"
    # 0 <= x - margin and x + margin <= limit
    margins = program.match(
        ast.Tuple([low.left, low.right, high.left], ast.Load()), "0, X - M, X + M"
    )
    if margins:
        margin = text(margins["M"])
        return f"{margin} {low.sign} {text(margins['X'])} {high.sign} {text(high.right)} - {margin}"
    return ""
