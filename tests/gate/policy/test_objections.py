import re

import pytest

from unknot.course.assignment import Assignment, AssignmentSettings, Case, Kind
from unknot.gate.policy.objections import objection
from unknot.gate.policy.tricks import Trick

PLAIN = "xs = list(map(int, input().split()))\na, b = xs[:2]\n"
TESTS = (
    Case("1", Kind.INPUT, "7\n", "13\n"),
    Case("2", Kind.INPUT, "9\n", "34\n"),
    Case("3", Kind.INPUT, "46979\n", "13:2:59\n"),
    Case("4", Kind.CALL, "f([5, 8, 3], LIMIT)", "[8, 5, 3]"),
)
KINDS = {
    "forbidden": "forbids",
    "interface": "removes or renames|the signature|`__main__` guard|no longer defines",
    "comment": "loses or changes|no line of its own",
    "memorised": "as literals",
    "obscure": "|".join(re.escape(trick.value) for trick in Trick),
    "cramped": "onto one line|columns",
}


def kind_of(original, candidate, **settings):
    found = objection(original, candidate, Assignment(TESTS, AssignmentSettings(**settings)))
    return found and next(kind for kind, words in KINDS.items() if re.search(words, found))


@pytest.mark.parametrize(
    "code",
    [
        "print(sorted(xs))",
        "s = sorted",
        "xs.sort()",
        "list.sort(xs)",
        "import builtins\nbuiltins.sorted(xs)",
        "from builtins import sorted as s",
        "import heapq as h",
        "from heapq import nlargest as n",
        "from heapq import *",
        "from math import *\nsqrt(a)",
        "import math as m\nn = m\nn.sqrt(a)",
        "getattr(xs, 'sort')()",
        "__builtins__['sorted'](xs)",
        "__import__('heapq')",
        "sorted = sorted(xs)",
        "def g(sorted=sorted):\n    return sorted(xs)",
        "def g():\n    sorted = 1\nsorted(xs)",
        "class A(list):\n    def g(self):\n        self.sort()",
        "ys = [x for x in xs]",
    ],
)
def test_forbidden_things_are_found(code):
    rules = {"forbid": ("sort", "sorted", "heapq", "math.sqrt"), "forbid_syntax": ("ListComp",)}
    assert kind_of(PLAIN, PLAIN + code, **rules) == "forbidden"
    assert kind_of(PLAIN + code, PLAIN + code + "\nprint(a)", **rules) is None


@pytest.mark.parametrize(
    "code",
    [
        "sort = []\nsort.append(a)",
        "def sorted(ys):\n    return ys\nsorted(xs)",
        "def g(sorted):\n    return sorted(xs)",
        "class A:\n    def sort(self):\n        self.sort()\nc = A()\nc.sort()",
        "print('sorted', sorted_list)",
        "import math\nmath.floor(a)",
        "import cmath\ncmath.sqrt(a)",
    ],
)
def test_a_name_alone_is_no_use(code):
    assert kind_of(PLAIN, PLAIN + code, forbid=("sort", "sorted", "math.sqrt")) is None


def test_the_students_own_sort_does_not_allow_the_real_one():
    own = "def g(xs):\n    sorted = xs\n    return sorted\n"
    found = objection(
        own,
        "def g(xs):\n    return sorted(xs)\n",
        Assignment(TESTS, AssignmentSettings(forbid=("sorted",))),
    )
    assert found == "The suggestion uses `sorted`, which this assignment forbids."


FULL = '''"""Top."""
LIMIT = 3  # most
spare = 4
class A:
    @property
    def m(self):
        """Doc."""
        return 1
def f(xs, k=1):
    return xs
    'a note'
'''


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("  # most", "", "comment"),
        ("# most", "# Most", "comment"),
        ("Doc.", "Doc", "comment"),
        ('"""Top."""\n', "", "comment"),
        ("    'a note'\n", "", "comment"),
        ("def m", "def n", "interface"),
        ("    @property\n", "", "interface"),
        ("class A", "class B", "interface"),
        ("k=1", "k=2", "interface"),
        ("k=1", "n=1", "interface"),
        ("LIMIT", "MOST", "interface"),
        ("spare = 4\n", "", None),
        ("class A", "class A(object)", None),
        ("LIMIT = 3  # most", "# most\nLIMIT = 3", None),
        ("  # most\n", "\n# most\n", "comment"),
        ("spare = 4", "def helper():\n    return 4", None),
    ],
)
def test_what_is_the_students_stays(old, new, expected):
    assert kind_of(FULL, FULL.replace(old, new)) == expected


@pytest.mark.parametrize("test", ['__name__ == "__main__"', "'__main__' == __name__"])
def test_dropping_the_main_guard_is_no_simplification(test):
    guarded = f"if {test}:\n    print(input())\n"
    assert kind_of(guarded, "print(input())\n") == "interface"
    assert kind_of(guarded, guarded.replace("input()", "input().strip()")) is None


@pytest.mark.parametrize(
    "code",
    [
        "print(eval(input()))",
        "run = exec",
        "from builtins import eval as e\ne('1')",
        "getattr(xs, input())()",
        "globals()['a']",
        "print('CBA'[(a > 65) + (a >= 80)])",
        "print(['no', 'yes'][a > b])",
        "big = a > b\nprint(['no', 'yes'][big])",
        "print('items'[: 4 + (a != 1)])",
        "print(a * (a > b))",
        "a += a > b",
        "print({True: 'y', False: 'n'}[g(a)])",
        "print(int(a > b))",
        "print(sum([a > 0, b > 0]))",
        "print((a > 0) & (b > 0))",
        "ok = True\nok &= a > b",
        "print(list(map(lambda x: x + 1, xs)))",
        "odd = lambda x: x % 2\nprint(list(filter(odd, xs)))",
        "def odd(x):\n    return x % 2\nprint(list(filter(odd, xs)))",
        "print(list(filter(a.__lt__, xs)))",
        "from functools import reduce as r\nprint(r(lambda x, y: x * y, xs))",
        "import itertools\nprint(*itertools.takewhile(lambda x: x, xs))",
        "print(all([a > 0, b > 0]))",
        "print(any((a, b)))",
        "print(True in (a > 0, b > 0))",
        "a > b and print(a)",
        "print(a) if a > b else print(b)",
        "[print(x) for x in xs]",
        "_ = [print(x) for x in xs]",
        "list(map(print, xs))",
        "ys = [x for x in xs if not (x in seen or seen.add(x))]",
        "print(1 if a > b else -1 if a < b else 0)",
        "print([[sum(x * y * z for z in xs) for y in xs] for x in xs])",
    ],
)
def test_obscurity_is_refused_unless_it_is_the_students_own(code):
    assert kind_of(PLAIN, PLAIN + code) == "obscure"
    assert kind_of(PLAIN + code, PLAIN + code + "\nprint(a)") is None


@pytest.mark.parametrize(
    "code",
    [
        "print(max(xs, key=lambda x: -x))",
        "print(*map(str, xs))",
        "print(set(xs) & {a} | {b})",
        "print(a & 1, a | b, (a & 1) == 0, a << 1)",
        "print(sum(x > 0 for x in xs))",
        "print(sum(1 for x in xs if x > 0))",
        "print(all(x > 0 for x in xs), any([x > 0 for x in xs]))",
        "print('%s' % (a > b), (a > 0) == (b > 0))",
        "print('yes' if a > b else 'no')",
        "print([[x * y for y in xs] for x in xs])",
        "print((a or 1) * b, xs[a % 2])",
        "import re\nprint(re.compile('a'))",
        "import functools, operator\nprint(functools.reduce(operator.mul, xs))",
        "class A(B):\n    def __init__(self):\n        super().__init__()",
        "assert a > 0 and b > 0",
        "print(a in (4, 6, 9, 11), a // 3600)",
        "print('abcdefghijklmnopqrstuvwxyz'[a])",
        "print(a)  # " + "long " * 30,
        "seen = set()\nseen.add(abs(a))",
    ],
)
def test_near_misses_pass(code):
    assert kind_of(PLAIN, PLAIN + code) is None


@pytest.mark.parametrize(
    "code",
    [
        "print({7: 13, 9: 34}[a])",
        "print({'7': '13'}[input()])",
        "print([0, 1, 1, 2, 3, 5, 8, 13, 21, 34][a])",
        "if a == 7:\n    print(13)",
        "print('13:2:59')",
        "print(a == 46979)",
        "def f(ys, k):\n    return [8, 5, 3]",
    ],
)
def test_memorised_answers_are_refused(code):
    assert kind_of(PLAIN, PLAIN + code) == "memorised"


def test_a_table_of_the_students_own_constants_passes():
    chain = PLAIN + "if a == 7:\n    print('13')\nelif a == 9:\n    print('34')\n"
    assert kind_of(chain, PLAIN + "print({7: 13, 9: 34}[a])") is None


@pytest.mark.parametrize(
    "code", ["a = 1; b = 2", "if a: print(b)", "if a:print(b)", f"print({'a + ' * 25}b)"]
)
def test_cramped_lines_are_refused_unless_the_student_writes_so(code):
    assert kind_of(PLAIN, PLAIN + code) == "cramped"
    assert kind_of(PLAIN + code, PLAIN + code.replace("b", "a")) is None
