import re
import tomllib
from importlib.resources import files

import pytest

from unknot.change.lessons import lesson_for

TEXTS = tomllib.loads(files("unknot.change").joinpath("lessons.toml").read_text("utf-8"))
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
    "fewer-decisions": ("t = 0\nfor i in range(a):\n t += i", "t = a * (a - 1) // 2"),
    "rewritten": ("a = a + 1", "a += 1"),
}


def lesson(*bodies):
    return lesson_for(*("def f(a, b):\n " + body.replace("\n", "\n ") for body in bodies))


@pytest.mark.parametrize("name", TEXTS)
def test_each_lesson_is_given_for_its_step_in_two_sentences(name):
    found = lesson(*STEPS[name])
    assert found.name == name
    assert len(re.findall(r"\.(?: |$)", found.text)) == 2
    assert "{" not in found.text


def test_a_lesson_names_the_function_that_was_used():
    assert "`sum`" in lesson(*STEPS["loop-to-builtin"]).text
    assert "`math.gcd`" in lesson(*STEPS["library-function"]).text


def test_the_students_own_function_is_not_called_a_built_in():
    own = "def sum(xs):\n    return 0\n"
    before = own + "t = 0\nfor x in xs:\n    t += x\n"
    assert lesson_for(before, own + "t = sum(xs)\n").name == "fewer-decisions"


def test_dropping_an_idle_branch_is_not_called_a_guard_clause():
    before = "for x in a:\n if x:\n  continue\n else:\n  return x"
    assert lesson(before, "for x in a:\n if not x:\n  return x").name == "rewritten"
