"""Python lets you chain comparisons as in mathematics: `a < b < c` means `a < b and b < c`, and `x
== y == 0` means that both are zero. The shared value is then written once.
"""

import ast
from collections.abc import Iterator
from itertools import combinations, product, takewhile

from unknot.program.nodes import contains, names
from unknot.refactor.rules.conditions import OPPOSITE, Relation, comparison, joined, with_run
from unknot.refactor.rules.edits import Edit, Safety, Swap
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.preconditions import eager, ordered, settled, skippable, unless
from unknot.refactor.rules.subject import Subject

_MOST_SKIPPED = 3


def find(program: Subject, test: ast.BoolOp) -> Iterator[Edit]:
    parts, is_or = test.values, isinstance(test.op, ast.Or)
    for index in range(0 if is_or else len(parts)):
        equal = _all_equal(parts[index:])
        if len(equal) > 2:
            stop = index + len(equal) - 1
            new = with_run(program, test, index, stop, " == ".join(map(program.text, equal)))
            early = eager(program, equal[1:], parts[: index + 1])
            yield [Swap(test, new), early, skippable(program, parts[index:stop])]
    for first, last in combinations(range(len(parts)), 2):
        if last - first <= _MOST_SKIPPED + 1:
            yield from _pair(program, test, first, last)


def _all_equal(tests: list[ast.expr]) -> list[ast.expr]:
    """The values that the first tests compare with one constant, and then that constant."""
    found = list(takewhile(lambda each: each and each.sign == "==", map(comparison, tests)))
    equal = [each for each in found if each]
    run = list(takewhile(lambda each: same(each.right, equal[0].right), equal))
    if not run or names(run[0].right) or contains([each.left for each in run], ast.Call, ast.BinOp):
        return []
    return [*(each.left for each in run), run[0].right]


def _pair(program: Subject, test: ast.BoolOp, first: int, last: int) -> Iterator[Edit]:
    parts, is_or = test.values, isinstance(test.op, ast.Or)
    one, other = comparison(parts[first]), comparison(parts[last])
    if not one or not other or names(parts[first]).isdisjoint(names(parts[last])):
        return
    # Two tests that can never both hold, or never both fail, are a likely mistake.
    is_fixed = settled(program, ast.BoolOp(test.op, [parts[first], parts[last]]), [])[0] is not None
    safety = [skippable(program, parts[first : last + 1]), unless(is_fixed)]
    if skipped := parts[first + 1 : last]:
        safety += [eager(program, [parts[last]], parts[first]), Safety.UNPROVEN]
    if is_or:
        one, other = (Relation(c.left, OPPOSITE[c.sign], c.right) for c in (one, other))
        safety.append(ordered(program, one.left, one.right, other.left, other.right))
        safety.append(unless(one.sign == "=="))  # `not a == b == c` is a puzzle
    for left, right in _links(one, other):
        if left.sign in (">", ">=") and eager(program, [right.right]) is not Safety.UNSAFE:
            # It reads better rising, which works out the second test's other side first.
            safety.append(eager(program, [right.right]))
            left, right = [*right.sides()][1], [*left.sides()][1]
        low, middle, high = map(program.text, (left.left, left.right, right.right))
        new = f"{'not ' if is_or else ''}{low} {left.sign} {middle} {right.sign} {high}"
        kept: list[ast.expr | str] = [*parts[:first], new, *skipped, *parts[last + 1 :]]
        yield [Swap(test, joined(program, "or" if is_or else "and", kept)), *safety]


def _links(one: Relation, other: Relation) -> Iterator[tuple[Relation, Relation]]:
    """Both written so that they meet in a shared value, with signs that point one way."""
    for left, right in product(one.sides(), other.sides()):
        signs = {left.sign, right.sign}
        is_one_way = signs <= {"<", "<="} or signs <= {">", ">="}
        is_equal = signs == {"=="} and names(left.left) and names(right.right)
        if (is_one_way or is_equal) and same(left.right, right.left) and names(left.right):
            yield left, right
