import ast
import math
import random
from itertools import product

import pytest

from unknot.program.reasoning import Ordered, outcome_of


def parsed(text):
    return ast.parse(text, mode="eval").body


@pytest.mark.parametrize(
    ("fact", "test", "kind", "expected"),
    [
        ("not a < b", "a >= b", Ordered, True),
        ("not a < b", "a >= b", float, None),
        ("not a < b", "a >= b", set, None),
        ("a > 1", "a >= 2", int, True),
        ("a > 1", "a >= 2", Ordered, None),
        ("a % 2 != 0", "a % 2 == 1", int, True),
        ("a % 2 != 0", "a % 2 == 1", float, None),
        ("a % 400 == 0", "a % 100 != 0", int, False),
        ("a in ('x', 'y') and a != 'x'", "a == 'y'", None, True),
        ("not (a and b) and a", "b", None, False),
    ],
)
def test_facts_settle_a_test_as_far_as_the_types_allow(fact, test, kind, expected):
    assert outcome_of(parsed(test), [(parsed(fact), True)], lambda _: kind) is expected


def condition(chance, depth):
    if depth:
        form = chance.choice(["({}) and ({})", "({}) or ({})", "not ({})", "{}"])
        return form.format(condition(chance, depth - 1), condition(chance, depth - 1))
    left, right = chance.sample(["a", "a", "b", "a % 2", "a % 4", "0", "1", "2.5"], 2)
    return f"{left} {chance.choice(['<', '<=', '==', '!=', '>', '>='])} {right}"


@pytest.mark.parametrize(
    ("kind", "values"), [(int, range(-2, 6)), (float, [-1, 0, 0.5, 1, 2.5, 4, math.nan])]
)
def test_what_is_settled_holds_for_all_values(kind, values):
    chance, settled = random.Random(0), 0
    for _ in range(400):
        fact, test = condition(chance, 1), condition(chance, chance.randrange(2))
        kinds = lambda node: type(node.value) if isinstance(node, ast.Constant) else kind  # noqa: E731
        if (outcome := outcome_of(parsed(test), [(parsed(fact), True)], kinds)) is not None:
            settled += 1
            holds = eval(f"lambda a, b: not ({fact}) or ({test}) is {outcome}")
            assert all(holds(*pair) for pair in product(values, repeat=2)), (fact, test)
    assert settled > 20
