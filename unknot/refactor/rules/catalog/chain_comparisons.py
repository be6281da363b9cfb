"""Python lets you chain comparisons as in mathematics: `a < b < c` means `a < b and b < c`, and `x
== y == 0` means that both are zero. The shared value is then written once.
"""

import ast
from collections.abc import Iterator
from itertools import combinations, takewhile

from unknot.program.nodes import contains, names
from unknot.refactor.rules.conditions import OPPOSITE, Relation, comparison, joined, with_run
from unknot.refactor.rules.edits import Edit, Swap
from unknot.refactor.rules.patterns import MIRROR, same
from unknot.refactor.rules.subject import Subject

_MOST_SKIPPED = 3
_MAY_FAIL = (ast.Subscript, ast.Call, ast.Attribute, ast.Div, ast.FloorDiv, ast.Mod)


def find(program: Subject, test: ast.BoolOp) -> Iterator[Edit]:
    parts, is_or = test.values, isinstance(test.op, ast.Or)
    for index in range(0 if is_or else len(parts)):
        equal = _all_equal(parts[index:])
        stop = index + len(equal) - 1
        if len(equal) > 2 and program.is_pure(equal):
            new = " == ".join(map(program.text, equal))
            yield [Swap(test, with_run(program, test, index, stop, new))]
    for first, last in combinations(range(len(parts)), 2):
        skipped = parts[first + 1 : last]
        if len(skipped) > _MOST_SKIPPED or (skipped and contains(parts[last], *_MAY_FAIL)):
            continue
        new = _between(program, parts[first], parts[last], is_or)
        if new and program.is_pure(parts[first : last + 1]):
            kept: list[ast.expr | str] = [*parts[:first], new, *skipped, *parts[last + 1 :]]
            yield [Swap(test, joined(program, "or" if is_or else "and", kept))]


def _all_equal(tests: list[ast.expr]) -> list[ast.expr]:
    """The values that the first tests compare with one constant, and then that constant."""
    found = list(takewhile(lambda each: each and each.sign == "==", map(comparison, tests)))
    equal = [each for each in found if each]
    run = list(takewhile(lambda each: same(each.right, equal[0].right), equal))
    if not run or names(run[0].right) or contains([each.left for each in run], ast.Call, ast.BinOp):
        return []
    return [*(each.left for each in run), run[0].right]


def _between(program: Subject, first: ast.expr, second: ast.expr, outside: bool) -> str:
    one, other = comparison(first), comparison(second)
    if not one or not other:
        return ""
    if outside:
        one, other = (Relation(c.left, OPPOSITE[c.sign], c.right) for c in (one, other))
    rising = [side for each in (one, other) for side in each.sides() if side.sign in ("<", "<=")]
    if len(rising) != 2:
        return ""
    if text := _through(program, *rising):
        return f"not {text}" if outside else text
    # The second test may be safe only because the first one held, so it must stay second.
    high, low = rising
    text = _through(program, low, high)
    if text and contains([low.left], *_MAY_FAIL):
        parts = (program.text(high.right), program.text(high.left), program.text(low.left))
        text = f"{parts[0]} {MIRROR[high.sign]} {parts[1]} {MIRROR[low.sign]} {parts[2]}"
    return f"not {text}" if outside and text else text


def _through(program: Subject, low: Relation, high: Relation) -> str:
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
