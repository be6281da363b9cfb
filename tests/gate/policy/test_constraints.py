from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from tests.support import assignment
from unknot.course.rules import CourseRules, Level, is_syntax
from unknot.gate.policy.constraints import Constraints
from unknot.gate.policy.levels import VOCABULARY
from unknot.gate.policy.objections import objection
from unknot.gate.policy.starter import first_missing, fixed_lines, given_lines
from unknot.gate.policy.usage import BUILT_INS, METHODS

PLAIN = "xs = [int(input()), 2]\n"


def breach(original, candidate, starter="", **rules):
    task = replace(assignment([("1", "1")], **rules), starter=starter)
    return Constraints(task, original).breach(candidate)


@pytest.mark.parametrize(
    ("code", "lowest"),
    [
        ("while 0 < xs[0] < 9 and 3 not in xs:\n    xs.append(len(xs) ** 2)", "loops-and-ifs"),
        ("def max(a, b):\n    return a\nprint(max(1, 2), end='')", "loops-and-ifs"),
        ("sum = 0\nprint(sum, from_the_prelude(xs), __name__)", "loops-and-ifs"),
        ("print(max(xs))", "built-ins"),
        ("biggest = max", "built-ins"),
        ("xs.sort()", "built-ins"),
        ("list.sort(xs)", "built-ins"),
        ("print(input().split()[1:], f'{xs}', {1: 2})", "built-ins"),
        ("import math as m\nprint(m.pow(2, 3))", "built-ins"),
        ("from math import *\nprint(sqrt(2))", "built-ins"),
        ("print([x for x in xs])", "comprehensions"),
        ("print(*xs)", "comprehensions"),
        ("print(1 if xs else 2)", "comprehensions"),
        ("print(any(xs))", "comprehensions"),
        ("import heapq", "anything"),
        ("from os.path import join", "anything"),
        ("print(n := 1)", "anything"),
        ("print(xs[0] << 1)", "anything"),
        ("print(getattr(xs, 'sort'))", "anything"),
        ("def f(n):\n    return n and f(n - 1)", "anything"),
        ("try:\n    pass\nexcept ValueError:\n    pass", "anything"),
    ],
)
def test_each_construct_comes_in_at_its_level_or_with_the_student(code, lowest):
    allowed = [level for level in Level if not breach(PLAIN, PLAIN + code, level=level)]
    assert allowed == list(Level)[list(Level).index(lowest) :]
    assert breach(PLAIN + code, f"{PLAIN}{code}\n{code}", level="loops-and-ifs") is None


def test_the_levels_name_only_what_exists():
    names = VOCABULARY[Level.COMPREHENSIONS].constructs
    assert [name for name in names - BUILT_INS - METHODS if not is_syntax(name)] == []


def test_one_construct_of_the_students_does_not_unlock_its_level():
    why = breach("print(min([1]))", "print(max([1]))", level="loops-and-ifs")
    assert why == "uses `max`, beyond the level loops-and-ifs"


def test_allow_adds_to_a_level_and_forbid_takes_away():
    code = PLAIN + "xs.sort()\nprint([max(xs) for x in xs])"
    rules = {"level": "loops-and-ifs", "allow": ("max", ".sort", "ListComp")}
    assert breach(PLAIN, code, **rules) is None
    assert "`max`" in breach(PLAIN, code, **rules, forbid=("max",))


@pytest.mark.parametrize(
    ("code", "allowed"),
    [
        ("import math\nmath.floor(1)", True),
        ("import os.path\nos.path.join('a')", True),
        ("import os\nos.listdir()", False),
        ("from collections import deque", True),
        ("import collections as c\nc.deque()", True),
        ("import collections as c\nc.Counter()", False),
        ("from collections import *\nprint(deque())", True),
        ("from collections import *\nprint(Counter())", False),
        ("def f():\n    from heapq import nlargest as n", False),
        ("__import__('heapq')", False),
        ("import mathematics", False),
    ],
)
def test_only_the_allowed_imports_come_in(code, allowed):
    rules = {"allow_imports": ("math", "os.path", "collections.deque")}
    assert (breach(PLAIN, PLAIN + code, **rules) is None) == allowed
    assert breach(PLAIN, PLAIN + code, allow_imports=()) is not None
    assert breach(code, PLAIN + code, allow_imports=()) is None


RECURSIVE = "def f(n):\n    return n * f(n - 1) if n else 1\n"
MUTUAL = "def f(n):\n    return n and g(n - 1)\ndef g(n):\n    return f(n)\n"
TREE = "class T:\n    def depth(self):\n        return self.left and self.left.depth()\n"
STACK = "class S:\n    def pop(self):\n        return self.items.pop()\n"
WHILE = "def f(n):\n    while n:\n        n -= 1\n"


@pytest.mark.parametrize(
    ("keep", "before", "after", "kept"),
    [
        ("recursion", RECURSIVE, "def f(n):\n    return 1 if n < 2 else n * f(n - 1)", True),
        ("Recursion", RECURSIVE, "import math\ndef f(n):\n    return math.factorial(n)", False),
        ("recursion", RECURSIVE, "def f(n):\n    return 1\n    f(n)", False),
        ("recursion", RECURSIVE, "def f(n):\n    return 1\nprint(f(3))", False),
        ("recursion", MUTUAL, MUTUAL.replace("g(n - 1)", "1"), False),
        ("recursion", TREE, TREE.replace(".depth()", ""), False),
        ("recursion", STACK, STACK.replace(".pop()", "[-1]"), True),
        ("while", WHILE, "def f(n):\n    for _ in range(n):\n        pass", False),
        ("While", WHILE + WHILE.replace("f(", "g("), WHILE + "def g(n):\n    pass", False),
        ("while", WHILE + "    while n:\n        pass", WHILE, True),
        ("while", RECURSIVE, "def f(n):\n    pass", True),
        ("zip", "print(zip([], []))", "print([])", False),
        ("re", "import re\nre.match('a', 'a')", "import re\n'a'.startswith('a')", False),
    ],
)
def test_what_must_stay_stays_in_each_function(keep, before, after, kept):
    assert (breach(before, after, keep=(keep,)) is None) == kept


STARTER = '''\
import math
LIMIT = ____

def is_big(n):
    """Whether n is big.

    return True
    """
    # your code here
    return False

def label(n):
    text = None  # TODO
    return text

if is_big(int(input())) == True:
    print('# big')
else:
    print('# small')
'''
SOLVED = (
    STARTER.replace("____", "9")
    .replace("    return False", "    if n > LIMIT:\n        return True\n    return False")
    .replace("print('# big')", 'print( "# big" )  # mine')
)


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("if n > LIMIT:\n        return True\n    return False", "return n > LIMIT", None),
        ("LIMIT = 9", "LIMIT = 3 * 3", None),
        ("text = None", "text = ''", None),
        ("import math\n", "", "import math"),
        (" == True", "", "if is_big(int(input())) == True:"),
        ('"# big"', '"# BIG"', 'print( "# big" )'),
        ("return text", "return None", "return text"),
    ],
)
def test_starter_lines_stay_and_its_gaps_are_free(old, new, line):
    why = breach(SOLVED, SOLVED.replace(old, new), STARTER)
    assert why == (line and f"changes the starter code's line `{line}`")


@given(st.text("ab:#'\"\\\n ()", max_size=60), st.text("ab:#'\"\\\n ()", max_size=60))
def test_any_program_keeps_its_own_starter_lines(starter, code):
    assert first_missing(fixed_lines(starter, code), code) is None
    assert fixed_lines(starter, starter) == given_lines(starter)


def test_a_program_that_does_not_compile_keeps_the_names_that_it_shows():
    rules = {"forbid": ("sorted", "max"), "keep": ("while",)}
    assert breach("print(sorted([1]", "print(sorted([1]))", **rules) is None
    assert "`max`" in breach("print(sorted([1]", "print(max([1]))", **rules)


def test_the_policy_holds_the_rules():
    found = objection(WHILE, "def f(n):\n    pass\n", assignment([("1", "1")], keep=("while",)))
    assert "no longer uses `while` loops in `f`" in found


@pytest.mark.parametrize(
    "rules",
    [
        {"level": "easy"},
        {"forbid_syntax": ["listcomp"]},
        {"keep": ["while loop"]},
        {"keep": ["else"]},
        {"allow_imports": ["math, re"]},
        {"allow_imports": "math"},
    ],
)
def test_a_rule_that_could_mean_nothing_is_refused(rules):
    with pytest.raises(ValidationError):
        CourseRules(**rules)
