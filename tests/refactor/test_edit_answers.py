"""Answers that give only the edit."""

import random

import pytest

from unknot.refactor.edit_answers import as_edits, with_edits

BEFORE = "def big(n):\n    if n > 9:\n        return True\n    return False\n"
AFTER = "def big(n):\n    return n > 9\n"


def test_an_edit_quotes_only_the_lines_that_change():
    old = "    if n > 9:\n        return True\n    return False"
    assert as_edits(BEFORE, AFTER) == f"{old}\n# becomes\n    return n > 9"


def test_any_change_comes_back_from_its_edits():
    chance, words = random.Random(0), ["a", "b", "c", "    a", "d = 1"]
    for _ in range(3000):
        old, new = (chance.choices(words, k=chance.randint(1, 9)) for _ in range(2))
        before, after = ("\n".join(lines) + "\n" for lines in (old, new))
        assert with_edits(before, as_edits(before, after)) == after


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("", BEFORE),
        ("if n > 9:\n    return True\nreturn False\n# becomes\nreturn n > 9\n# becomes\n", AFTER),
        ("    if m > 9:\n# becomes\n    if m:", None),
        ("    return n > 9", None),
        ("# becomes\nimport os", None),
        (f"x = 1\n# becomes\n# and\n{as_edits(BEFORE, AFTER)}\n", AFTER),
    ],
)
def test_a_passage_is_found_at_any_depth_and_one_that_is_not_there_is_passed_over(answer, expected):
    assert with_edits(BEFORE, answer) == expected
