import re

import pytest

from unknot.change.description import sentences_for
from unknot.change.lessons import TEXTS, Lesson, is_true_of, lesson_for
from unknot.explain import RefactoringType, refactoring_names

STEPS = {
    "layout": ("g( a )", "g(a)"),
    "unreachable-code": ("return a\ng(a)", "return a"),
    "needless-pass": ("g(a)\npass", "g(a)"),
    "unused-name": ("c = 0\nreturn a", "return a"),
    "needless-else": ("if a:\n return 1\nelse:\n return 2", "if a:\n return 1\nreturn 2"),
    "needless-check": ("if not a:\n return 0\nreturn sum(a)", "return sum(a)"),
    "needless-code": ("a = list(a)\nreturn len(a)", "return len(a)"),
    "loop-to-builtin": ("t = 0\nfor x in a:\n t += x\nreturn t", "return sum(a)"),
    "loop-to-membership": (
        "for x in a:\n if x == b:\n  return True\nreturn False",
        "return b in a",
    ),
    "loop-to-comprehension": ("c = []\nfor x in a:\n c.append(-x)", "c = [-x for x in a]"),
    "loop-to-slice": ("c = []\nfor i in range(b):\n c.append(a[i])", "c = a[:b]"),
    "loop-to-repetition": ("c = ''\nfor i in range(b):\n c += '#'", "c = '#' * b"),
    "loop-to-unpacking": ("for x in a:\n print(x)", "print(*a, sep='\\n')"),
    "library-function": ("while b:\n a, b = b, a % b", "import math\na = math.gcd(a, b)"),
    "while-to-for": ("i = 0\nwhile i < a:\n g(i)\n i += 1", "for i in range(a):\n g(i)"),
    "loop-over-items": ("for i in range(len(a)):\n g(a[i])", "for x in a:\n g(x)"),
    "loop-condition": ("while True:\n if not a:\n  break\n a.pop()", "while a:\n a.pop()"),
    "return-condition": ("if a > b:\n return True\nreturn False", "return a > b"),
    "chain-to-lookup": ("if a == 1:\n b = 'x'\nelif a == 2:\n b = 'y'", "b = {1: 'x', 2: 'y'}[a]"),
    "branch-to-builtin": ("if a > b:\n return a\nreturn b", "return max(a, b)"),
    "conditional-expression": ("if a:\n g(1)\nelse:\n g(2)", "g(1 if a else 2)"),
    "membership-test": ("return a == 1 or a == 5", "return a in (1, 5)"),
    "chained-comparison": ("return 0 < a and a < b", "return 0 < a < b"),
    "branches-merged": ("if a:\n g()\nelif b:\n g()", "if a or b:\n g()"),
    "conditions-merged": ("if a:\n if b:\n  g()", "if a and b:\n g()"),
    "else-if-to-elif": ("if a:\n g()\nelse:\n if b:\n  h()", "if a:\n g()\nelif b:\n h()"),
    "last-case-else": ("if a:\n g()\nelif not a:\n h()", "if a:\n g()\nelse:\n h()"),
    "guard-clause": ("if a:\n g()\n h()\n i()", "if not a:\n return\ng()\nh()\ni()"),
    "simpler-condition": ("if a > 0 and a > 1:\n g()", "if a > 1:\n g()"),
    "extract-function": ("return a * a + b * b", "def s(x):\n return x * x\nreturn s(a) + s(b)"),
    "swap": ("t = a\na = b\nb = t", "a, b = b, a"),
    "fewer-variables": ("t = a + b\nreturn t", "return a + b"),
    "builtin-function": ("return len([x for x in a if x == b])", "return a.count(b)"),
    "loop-to-extend": ("for x in a:\n b.append(x)", "b.extend(a)"),
    "same-value-for-keys": ("return {x: 0 for x in a}", "return dict.fromkeys(a, 0)"),
    "direct-comprehension": ("return set(-x for x in a)", "return {-x for x in a}"),
    "empty-branch": ("if a:\n pass\nelse:\n g()", "if not a:\n g()"),
    "overwritten-value": ("c = 0\nc = g()\nreturn c", "c = g()\nreturn c"),
    "needless-loop": ("for x in a:\n b.add(x)\nreturn b", "return b"),
    "inverted-condition": ("if a != b:\n g()\nelse:\n h()", "if a == b:\n h()\nelse:\n g()"),
    "handlers-merged": (
        "try:\n g()\nexcept A:\n h()\nexcept B:\n h()",
        "try:\n g()\nexcept (A, B):\n h()",
    ),
    "named-value": ("g(a * b + 1)", "area = a * b\ng(area + 1)"),
    "fewer-decisions": ("t = g(a) if a else h(b)", "t = k(a, b)"),
    "loop-to-formula": ("t = 0\nfor i in range(a):\n t += i", "t = a * (a - 1) // 2"),
    "rewritten": ("a = a + 1", "a += 1"),
}


def programs(*bodies):
    return ["def f(a, b):\n " + body.replace("\n", "\n ") for body in bodies]


def lesson(*bodies):
    pair = programs(*bodies)
    return lesson_for(*pair, refactoring_names(*pair))


@pytest.mark.parametrize("name", TEXTS["lessons"])
def test_each_lesson_is_given_for_its_step_in_two_sentences(name):
    found = lesson(*STEPS[name])
    assert found.name == name
    assert len(re.findall(r"\.(?: |$)", found.text)) == 2
    assert "{" not in found.text


def test_each_refactoring_of_explain_leads_to_lessons_that_exist():
    for refactoring, names in TEXTS["explains"].items():
        assert RefactoringType(refactoring) and set(names) <= TEXTS["lessons"].keys()


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("loop-to-builtin", "`sum` now does the work of the loop `for x in a`."),
        ("library-function", "`math.gcd` now does the work of the loop `while b`."),
        ("loop-to-comprehension", "A comprehension now does the work of the loop `for x in a`."),
        ("loop-to-formula", "The loop `for i in range(a)` is gone."),
        ("while-to-for", "The loop `while i < a` now has another first line."),
        ("needless-else", "The `else` after `if a` is gone."),
        ("branch-to-builtin", "`max` now makes the choice that `if a > b` made."),
        ("conditional-expression", "The branches of `if a` are now one conditional expression."),
        ("chain-to-lookup", "One lookup now makes the choice that began with `if a == 1`."),
        ("return-condition", "The test in `if a > b` now gives the value itself."),
        ("conditions-merged", "`if a` and `if b` are now one test."),
        ("empty-branch", "`if a` now asks the opposite."),
        ("needless-check", "The test `if not a` is gone."),
        ("unused-name", "`c = 0` is deleted."),
        ("membership-test", "`a == 1 or a == 5` is rewritten."),
        ("same-value-for-keys", "`{x: 0 for x in a}` is now written with `dict.fromkeys`."),
        ("extract-function", "Code from `return a * a + b * b` on is now in the function `s`."),
    ],
)
def test_a_step_says_what_changed_in_the_students_own_words(name, said):
    change, general = sentences_for(lesson(*STEPS[name]), *programs(*STEPS[name]))
    assert change.text == said
    assert (general.id, general.values) == (name, {})


def test_a_sentence_can_be_reworded_with_the_same_values():
    step = STEPS["loop-to-builtin"]
    change, _ = sentences_for(lesson(*step), *programs(*step))
    assert change.fill("{old} -> {function} {0} {nothing}") == "for x in a -> sum {0} {nothing}"


@pytest.mark.parametrize(
    ("text", "name", "is_true"),
    [
        ("This loop adds up. `sum` does that.", "loop-to-builtin", True),
        ("This loop collects. A comprehension, or `list`, does that.", "loop-to-extend", False),
        ("A loop is not needed. The loop only repeats.", "empty-branch", False),
        ("Nothing ever reads this variable.", "unused-name", True),
        ("Nothing ever reads this variable.", "overwritten-value", False),
    ],
)
def test_a_rules_lesson_is_checked_against_its_step(text, name, is_true):
    assert is_true_of(Lesson("rule", text), *programs(*STEPS[name])) is is_true


def test_the_students_own_function_is_not_called_a_built_in():
    own = "def sum(xs):\n    return 0\n"
    before = own + "t = 0\nfor x in xs:\n    t += x\n"
    assert lesson_for(before, own + "t = sum(xs)\n").name == "fewer-decisions"


def test_dropping_an_idle_branch_is_not_called_a_guard_clause():
    before = "for x in a:\n if x:\n  continue\n else:\n  return x"
    assert lesson(before, "for x in a:\n if not x:\n  return x").name == "empty-branch"
