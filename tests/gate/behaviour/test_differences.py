"""Pairs that pass their tests, and differ in how they fail or in what they leave behind."""

import json
from pathlib import Path

import pytest

from tests.support import ScriptedEngine, assignment, calls
from unknot.core.settings import load_settings
from unknot.core.source import Source
from unknot.gate.verify import verify
from unknot.loop.runtime import Runtime
from unknot.refactor.pipeline import refactor

ROWS = [json.loads(line) for line in (Path(__file__).parents[2] / "data/differences.jsonl").open()]
DOUBLES = [(f"{n}\n", f"{2 * n}\n") for n in (12, 40, 7, 88, 61, 29)]
DOUBLE = "print(2 * int(input()))\n"


def task_of(row):
    tests = [(test.get("call", test.get("input")), test["output"]) for test in row["tests"]]
    return (calls if "call" in row["tests"][0] else assignment)(tests)


@pytest.fixture
def shown(runtime):
    """The counterexample as one text."""

    def compare(before, after, task):
        found = verify(before, after, runtime.judge_for(task))
        assert not found.same
        return " | ".join(vars(found.counterexample).values())

    return compare


@pytest.mark.parametrize("row", ROWS, ids=[row["name"] for row in ROWS])
def test_verify_finds_the_difference_and_refactor_never_offers_it(shown, row):
    shown(row["before"], row["after"], task_of(row))
    settings = load_settings(refactor={"sources": "model", "rounds": 1})
    with Runtime(settings, ScriptedEngine([row["after"]])) as runtime:
        assert refactor(Source(row["before"]), task_of(row), runtime).code == row["before"]


CALLS = {
    "the type of an exception": (
        "def f(n):\n    if n < 0:\n        raise ValueError('low')\n    return n",
        ("ValueError", "TypeError"), "f(3)", "3", "raises TypeError (low)",
    ),
    "an assert": (
        "def f(n):\n    assert n != 77, 'taken'\n    return n",
        ("'taken'", "'no'"), "f(3)", "3", "f(77) | raises AssertionError (taken)",
    ),
    "an exception that is raised again": (
        "def f(s):\n    try:\n        return int(s)\n    except ValueError:\n        print('bad')\n"
        "        raise",
        ("print('bad')", "pass"), "f('3')", "3", "prints 'bad\\n', raises ValueError",
    ),
    "a check of the type": (
        "def f(n):\n    if not isinstance(n, int):\n        return 0\n    return n",
        ("return 0", "return None"), "f(3)", "3", "returns 0 | returns None",
    ),
    "the order of a dict": (
        "def f(xs):\n    return {x: 1 for x in xs}",
        ("in xs", "in sorted(xs)"), "f([1, 2])", "{1: 1, 2: 1}", "keys in the order",
    ),
    "rows that are one list": (
        "def f(n):\n    return [[0] for _ in range(n)]",
        ("[[0] for _ in range(n)]", "[[0]] * n"), "f(2)", "[[0], [0]]",
        "the result[1] is the same object as the result[0]",
    ),
    "a result that two calls share": (
        "START = [0]\ndef f(n):\n    return list(START)",
        ("list(START)", "START"), "f(2)", "[0]", "result 2 is the same object as result 1",
    ),
    "a default that is kept": (
        "def f(x):\n    seen = []\n    seen.append(x)\n    return len(seen)",
        ("x):\n    seen = []", "x, seen=[]):"), "f(2)", "1", "returns 1, 2",
    ),
    "one list as both arguments": (
        "def f(a, b):\n    n = len(b)\n    a.append(0)\n    return n",
        ("return n", "return len(b)"), "f([1], [2])", "1", "f(my_list, my_list)",
    ),
    "an attribute that no test reads": (
        "class Till:\n    def __init__(self):\n        self.sales = 0\n"
        "    def ring(self, n):\n        self.sales += 1\n        return n",
        ("+= 1", "+= 0"), "Till().ring(2)", "2", "{'sales': 1}",
    ),
    "an argument that an object keeps": (
        "class Bag:\n    def __init__(self, xs):\n        self.xs = list(xs)\n"
        "    def size(self):\n        return len(self.xs)",
        ("list(xs)", "xs"), "Bag([1]).size()", "1", ".xs is the same object as argument 1",
    ),
    "a constant of the module": (
        "RATE = 3\ndef f(n):\n    return n", ("3", "4"), "f(2)", "2", "RATE is 4",
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", CALLS)
def test_what_a_call_does_besides_its_value_counts(shown, name):
    before, change, call, value, expected = CALLS[name]
    assert expected in shown(before, before.replace(*change), calls([(call, value)]))


def test_what_many_tests_avoid_still_counts(shown):
    tests = [(f"{n} 3 {n + 9}\n", f"{n + 9}\n") for n in (12, 40, 7, 88, 61, 29)]
    code = "xs = list(map(int, input().split()))\nprint(max(xs{}))"
    assert "-" in shown(code.format(""), code.format(" + [0]"), assignment(tests))


def test_text_for_a_number_counts_where_no_handler_takes_it(shown):
    code = "text = input()\nprint(2 * int(text) if {} else 'no')"
    before, after = code.format("text.isdigit()"), code.format("int(text) >= 0")
    assert "raises ValueError" in shown(before, after, assignment(DOUBLES))


def test_the_reference_does_not_rule_out_what_the_original_handles(shown):
    before = f"try:\n    {DOUBLE}except ValueError:\n    print('no')\n"
    assert "prints 'no" in shown(before, DOUBLE, assignment(DOUBLES, reference=DOUBLE))


def test_a_traceback_may_name_other_lines(runtime):
    code = f"import traceback\ntry:\n    {DOUBLE}except ValueError:\n    traceback.print_exc()\n"
    after = "\n\n" + code.replace("2 * int(input())", "int(input()) * 2")
    assert verify(code, after, runtime.judge_for(assignment(DOUBLES))).same


def test_a_large_grid_is_no_overflow(runtime):
    grid = [[(7 * row + 3 * column) % 101 for column in range(10)] for row in range(50)]
    task, code = calls([(f"f({grid})", "50")]), "def f(grid):\n    return len(grid)"
    assert verify(code, code, runtime.judge_for(task)).same


def test_the_tests_words_are_tried_in_new_combinations(shown):
    code = (
        "DAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun']\n"
        "def f(days):\n"
        "    a, b, c = map(DAYS.index, days)\n"
        "    return (a + b + c + (a * b * c == 216){}) % 7\n"
    )
    tests = [("f(['mon', 'sun', 'wed'])", "1"), ("f(['sun', 'tue', 'mon'])", "0")]
    before, after = code.format(""), code.format(" * 2")
    assert "'sun', 'sun', 'sun'" in shown(before, after, calls(tests))


def test_a_guard_for_empty_text_is_there_for_none_too(shown):
    work = "    return ''.join(sorted(text))\n"
    before = "def f(text):\n    if not text:\n        return ''\n" + work
    tests = calls([("f('ba')", "'ab'"), ("f('')", "''")])
    assert "f(None)" in shown(before, "def f(text):\n" + work, tests)


def test_a_check_that_refuses_a_row_of_lists_must_go_on_doing_so(shown):
    code = "def f(rows):\n    for row in rows:\n        if {}:\n            raise ValueError\n"
    before, after = code.format("any(c not in ['a'] for c in row)"), code.format("set(row) - {'a'}")
    assert "raises TypeError" in shown(before, after, calls([("f(['a', 'aa'])", "None")]))
