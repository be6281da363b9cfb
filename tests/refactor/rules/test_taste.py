"""Rewrites that would pass the gate, and that a teacher would not show."""

import pytest

from unknot.refactor.rules import rewrites

SEARCH = (
    "def f(xs):\n    for x in xs:\n        if {}:\n            return True\n{}    return False\n"
)
FIRST = "def f(xs, n):\n{}    top = []\n    for i in range(n):\n        {}\n    return top\n"
SORTED = "    xs2 = sorted(xs)\n"
PREDICATE = "def g(x):\n    return x > 1\n"


def offered(name, code):
    return [rewrite.code for rewrite in rewrites(code) if rewrite.rule.name == name]


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("use-map", "xs = [int(x) for x in input().split()]\n"),
        ("use-comprehension", FIRST.format("", "top.append(xs.pop(0))")),
        ("merge-nested-ifs", "if (0 < a) & (a < 9):\n    if b:\n        print(a)\n"),
    ],
)
def test_a_change_that_reads_no_better_is_not_offered(name, code):
    assert offered(name, code) == []


@pytest.mark.parametrize(
    ("name", "code", "ending"),
    [
        (
            "use-any-all",
            PREDICATE + SEARCH.format("g(x) == True", ""),
            "return any(g(x) for x in xs)",
        ),
        ("use-any-all", SEARCH.format("x > 1", " " * 12 + "break\n"), "any(x > 1 for x in xs)"),
        ("use-comprehension", FIRST.format(SORTED, "top.append(xs2[i])"), "return xs2[:n]"),
        ("use-comprehension", FIRST.format(SORTED, "top = top + [xs2[i],]"), "return xs2[:n]"),
        ("use-comprehension", FIRST.format("", "top.append(xs[i])"), "return list(xs[:n])"),
        ("use-in", "x = a and (b == 2 or b == 3)\n", "x = a and b in (2, 3)"),
    ],
)
def test_new_code_is_as_a_teacher_would_write_it(name, code, ending):
    assert offered(name, code)[0].endswith(ending + "\n")


def test_a_comparison_with_true_stays_on_other_lines_and_as_a_second_choice():
    code = "print(a == True)\n" + PREDICATE + SEARCH.format("g(x) == True", "")
    assert [each.count("== True") for each in offered("use-any-all", code)] == [1, 2]
