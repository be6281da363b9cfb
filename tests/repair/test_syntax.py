"""Mending syntax, patches and distances. Nothing here runs a program."""

import ast
import random

import pytest

from unknot.eval.repairs.trees import relative_patch_size, tree_distance
from unknot.repair.hinting import TEXTS, hints
from unknot.repair.results import Mistake
from unknot.repair.syntax.mending import keeps_logic, mended
from unknot.repair.text.naming import in_names_of
from unknot.repair.text.outline import outline, syntax_error
from unknot.repair.text.patch import Patch
from unknot.repair.text.tokens import distance, spans

PROGRAM = '''\
# marks
def grade(marks, bonus=0):
\t"""The letter."""
\tbest = max(marks) + bonus  # capped below

\tfor limit, letter in [(90, "A"),
\t                      (50, 'B')]:
\t\tif best >= limit:
\t\t\treturn letter
\telse:
\t\treturn "F"
print(grade([int(m) for m in input().split(",")]))
'''
OTHER = """\
def grade(scores, extra=0):
    top = max(scores)  # theirs
    if top + extra > 89:
        return "A"
    while top >= 50:
        return "B"
    return "F"
print(grade([1]))
"""


@pytest.mark.parametrize(
    ("broken", "meant"),
    [
        ("if x > 1\n    y = 2", "if x > 1:\n    y = 2"),
        ("x = 1\nif x = 1:\n    print(x)", "x = 1\nif x == 1:\n    print(x)"),
        ("print((1 + 2)\nprint(3)", "print((1 + 2))\nprint(3)"),
        ("mm = 1\nif mm = 0\n  mm = 2", "mm = 1\nif mm == 0:\n  mm = 2"),
        ("mm = 1\nif mm = 0\nmm = 2", "mm = 1\nif mm == 0:\n    mm = 2"),
        ("mm = 1\nIf mm = 0\n  mm = 2", "mm = 1\nif mm == 0:\n  mm = 2"),
        ("n = 1\nwhile n = 0\n  n = 2", "n = 1\nwhile n == 0:\n  n = 2"),
        ("n = 1\nwhlie n = 0\n  n = 2", "n = 1\nwhile n == 0:\n  n = 2"),
        ("if a:\n  a = 1\nelif a = 2\n  a = 3", "if a:\n  a = 1\nelif a == 2:\n  a = 3"),
        ("for i = range(3)\n  print(i)", "for i in range(3):\n  print(i)"),
        ("def f(n):\n  return n = 0", "def f(n):\n  return n == 0"),
        ("my total = 0", "my_total = 0"),
        ("print('hi)", "print('hi')"),
        ("print(“hi”)", 'print("hi")'),
        ("x = 3 − 1", "x = 3 - 1"),
        ("print 'hi', 2", "print('hi', 2)"),
        ("for i in range(3):\nprint(i)", "for i in range(3):\n    print(i)"),
        ("x = 1\n  y = 2", "x = 1\ny = 2"),
        ("n = int input()", "n = int(input())"),
        ("x = 1\nif x => 2 && x:\n  x++", "x = 1\nif x >= 2 and x:\n  x += 1"),
        ("if 1:\n  a = 1\nelse if 2:\n  a = 2", "if 1:\n  a = 1\nelif 2:\n  a = 2"),
        ("a = 1\nprint('n: {}.format(a))", "a = 1\nprint('n: {}'.format(a))"),
    ],
)
def test_the_likeliest_mending_is_what_was_meant(broken, meant):
    assert next(iter(mended(broken + "\n"))) == meant + "\n"


def test_any_one_lost_token_is_mended_without_losing_logic_or_comments():
    tokens = random.Random(0).sample(spans(PROGRAM), 40)
    broken = [PROGRAM[: token.start()] + PROGRAM[token.end() :] for token in tokens]
    found = {code: mended(code) for code in broken if syntax_error(code)}
    assert sum(map(bool, found.values())) >= 0.9 * len(found) > 20
    for code, versions in found.items():
        for version in versions:
            assert not syntax_error(version) and "# capped below" in version
        assert all(keeps_logic(code, version) for version in list(versions)[:1])


def test_deleting_the_broken_lines_keeps_no_logic():
    assert not keeps_logic("x = 1\nfor i in range(x)\n    print(i * x)\n", "x = 1\n")


def test_a_patch_runs_from_the_students_text_to_the_others_tree():
    assert outline(PROGRAM).write(outline(PROGRAM).lines) == PROGRAM
    patch, dice = Patch(PROGRAM, OTHER), random.Random(0)
    assert patch.apply(()) == PROGRAM
    whole = ast.parse(patch.apply(patch.whole))
    del whole.body[0].body[0]  # the student's docstring stays
    assert ast.dump(whole) == ast.dump(ast.parse(OTHER))
    for _ in range(200):
        text = patch.apply({edit for edit in patch.whole if dice.random() < 0.5})
        assert "# marks" in text and "# capped below" in text and "# theirs" not in text


def test_a_patch_keeps_the_students_spacing():
    patch = Patch("y = z[::-1]\nif a<b: pass\n", "y=int(z[::-1])\nif a <= b: pass\n")
    assert patch.apply(patch.whole) == "y = int(z[::-1])\nif a<=b: pass\n"


def test_a_classmates_program_takes_the_students_names():
    assert "def grade(marks, bonus=0):\n    best = max(marks)" in in_names_of(PROGRAM, OTHER)


def test_distance_counts_tokens_and_indentation_but_no_comments():
    assert distance("x = 1  # a\n", "x=2\n") == 1
    assert distance("if x:\n  y\n  z\n", "if x:\n  y\nz\n") == 1


def test_every_mistake_has_its_hint():
    assert set(TEXTS) == set(Mistake)


def test_tree_distance_is_that_of_the_definition():
    def tree(size):
        children = []
        while size > 1:
            children.append(tree(part := dice.randint(1, size - 1)))
            size -= part
        return dice.choice("ab"), tuple(children)

    def slowly(old, new):
        if not (old and new):
            return sum(1 + slowly(each[1], ()) for each in old + new)
        (*left, (a, ours)), (*right, (b, theirs)) = old, new
        return min(
            1 + slowly((*left, *ours), new),
            1 + slowly(old, (*right, *theirs)),
            (a != b) + slowly(ours, theirs) + slowly(tuple(left), tuple(right)),
        )

    dice = random.Random(0)
    for _ in range(150):
        old, new = tree(dice.randint(1, 6)), tree(dice.randint(1, 6))
        assert tree_distance(old, new) == slowly((old,), (new,))
    assert relative_patch_size("x = 1\n", "x = 2\n") == 1 / 4


def test_two_slips_on_one_line_get_a_hint_each():
    broken = "mm = 1\nif mm = 0\n    print(mm)\n"
    found = hints(broken, next(iter(mended(broken))), False)
    assert [(each.line, each.mistake) for each in found] == [(2, "equals"), (2, "colon")]
