"""Whole repairs with rules and peers, in the real jail."""

import json
from dataclasses import asdict

import pytest

from tests.support import assignment, calls
from unknot.core.settings import RepairSettings
from unknot.core.source import Source
from unknot.course.assignment import Assignment, Case, Kind
from unknot.course.hints import HintLevel, HintRules
from unknot.peers import Classmates, Peer
from unknot.repair.pipeline import ONLY_SYNTAX, TESTS_DECIDE, TOO_LONG, repair
from unknot.repair.results import WITHHELD, CheckedAgainst, Mistake, RepairStatus, for_student

COUNT = """\
def count_above(limit, numbers):
    total = 0
    for number in numbers:
        if number > limit:
            total += 1
    return total
"""
TESTS = [
    ("count_above(2, [1, 2, 3])", "1"),
    ("count_above(0, [5, 4, 0, -1])", "2"),
    ("count_above(7, [])", "0"),
    ("count_above(-3, [9, 9, 9, 1])", "4"),
]
STUB = "def count_above(limit, numbers):\n    pass\n"
DOUBLE = [("2\n", "Double: 4\n"), ("15\n", "Double: 30\n"), ("-4\n", "Double: -8\n")]


def fix(runtime, code, task, sources="rules", peers=(), **settings):
    classmates = Classmates(Peer(f"p{n}", text) for n, text in enumerate(peers))
    chosen = RepairSettings(sources=sources, **{"effort": 4} | settings)
    return repair(Source(code), task, runtime, chosen, classmates=classmates)


def test_a_passing_program_is_left_alone(runtime):
    answer = fix(runtime, COUNT, calls(TESTS))
    assert (answer.status, answer.code, answer.distance) == (RepairStatus.ALREADY_PASSES, COUNT, 0)


@pytest.mark.parametrize(
    ("right", "wrong", "line", "mistake"),
    [
        ("number > limit", "number >= limit", 4, Mistake.COMPARISON),
        ("total = 0", "total = 1", 2, Mistake.NUMBER),
        ("    return total", "        return total", 6, Mistake.INDENTATION),
        ("return total", "return totl", 6, Mistake.NAME),
        ("in numbers:", "in numbers", 3, Mistake.COLON),
    ],
)
def test_rules_undo_a_slip_and_name_it(runtime, right, wrong, line, mistake):
    answer = fix(runtime, COUNT.replace(right, wrong), calls(TESTS))
    assert (answer.code, answer.source) == (COUNT, "rules")
    assert [(hint.line, hint.mistake) for hint in answer.hints] == [(line, mistake)]
    assert (answer.checked_against, answer.notes) == (CheckedAgainst.TESTS, (TESTS_DECIDE,))


def test_syntax_then_type_then_wording_in_a_file_as_windows_saves_it(runtime):
    code = "\ufeff# mine\r\nn = input()  # read\r\n\r\nprint 'double', n * 2\r\n"
    answer = fix(runtime, code, assignment(DOUBLE), effort=12)
    assert answer.status is RepairStatus.REPAIRED
    assert answer.code.startswith("\ufeff# mine\r\nn = ") and "  # read\r\n\r\n" in answer.code
    assert "print('Double:', " in answer.code


def test_a_hidden_test_lends_no_text_to_a_patch(runtime):
    task = assignment(DOUBLE, hidden=(1, 2, 3))
    answer = fix(runtime, "print('x', int(input()) * 2\n", task, effort=2)
    assert answer.status is RepairStatus.FAILED and ONLY_SYNTAX in answer.notes
    assert "Double" not in json.dumps(asdict(answer))


def test_peers_give_only_the_missing_statements_in_the_students_names(runtime):
    code = COUNT.replace("        if number > limit:\n    ", "        # count it\n")
    theirs = """\
def count_above(k, xs):
    # by Pat
    found = 0
    seen = []
    for x in xs:
        seen.append(x)
        if x > k:
            found = found + 1
    return found
"""
    answer = fix(runtime, code, calls(TESTS), "peers", [STUB, theirs])
    assert answer.source == "peers" and not answer.rewrite
    assert (
        answer.code.replace("            # count it\n", "").replace("        # count it\n", "")
        == COUNT
    )
    assert "# count it" in answer.code


@pytest.mark.parametrize("judged_by", [CheckedAgainst.REFERENCE, CheckedAgainst.CLASSMATES])
def test_a_patch_that_only_fits_the_tests_is_no_repair(runtime, judged_by):
    tests = [("count_above(2, [1, 3])", "1"), ("count_above(0, [5, 4, -1])", "2")]
    code = COUNT.replace("number > limit", "number < limit").replace("total += 1", "total += 1 ")
    fits = code.replace("number < limit", "number >= limit")
    peers = [COUNT.replace("total", name) for name in ("a", "b", "c", "d", "e")]
    by_reference = judged_by is CheckedAgainst.REFERENCE
    task = calls(tests, reference=COUNT if by_reference else "")
    assert runtime.judge_for(task).judge(fits).accepted
    answer = fix(runtime, code, task, "peers", [fits, *peers])
    assert "number > limit" in answer.code
    assert answer.checked_against is judged_by and answer.inputs_tried > 20


def test_nothing_forbidden_comes_in(runtime):
    short = "def count_above(limit, numbers):\n    return sum(n > limit for n in numbers)\n"
    assert "sum(" in fix(runtime, STUB, calls(TESTS), "peers", [short, COUNT]).code
    assert fix(runtime, STUB, calls(TESTS, forbid=["sum"]), "peers", [short, COUNT]).code == COUNT


def test_before_the_release_no_code_is_borrowed(runtime):
    task = calls(TESTS, release="2999-01-01", reference=COUNT)
    answer = fix(runtime, STUB, task, "peers", [COUNT])
    assert (answer.status, answer.code) == (RepairStatus.FAILED, STUB)


def test_a_rewrite_is_labelled_and_kept_from_students(runtime):
    answer = fix(runtime, STUB, calls(TESTS), "peers", [COUNT])
    assert answer.rewrite and answer.code == COUNT
    shown = for_student(answer, HintRules())
    assert (shown.level, shown.code, shown.diff, shown.hints) == (HintLevel.TEST, None, None, ())
    assert WITHHELD in shown.notes and shown.failure
    assert for_student(answer, HintRules(show_rewrites=True)).code == COUNT


def test_each_level_holds_nothing_of_the_next(runtime):
    answer = fix(runtime, COUNT.replace("number > limit", "number >= limit"), calls(TESTS))
    shown = {
        level: json.dumps(asdict(for_student(answer, HintRules(hint_level=level), HintLevel.PATCH)))
        for level in HintLevel
    }
    marks = ("count_above(2, [1, 2, 3])", '"line": 4', "comparison", "number > limit")
    for rank, text in enumerate(shown.values()):
        assert [mark in text for mark in marks] == [at <= rank for at in range(4)]
    assert for_student(answer, HintRules(), HintLevel.WHERE).level is HintLevel.WHERE


def test_an_endless_loop_is_mended(runtime):
    code = "n = int(input())\ntotal = 0\nwhile n > 0:\n    total += n\nprint(total)\n"
    tests = [("3\n", "6\n"), ("4\n", "10\n"), ("0\n", "0\n"), ("5000\n", "12502500\n")]
    answer = fix(runtime, code, assignment(tests, time_limit=0.3))
    assert answer.code == code.replace("+= n\n", "+= n\n    n -= 1\n")


@pytest.mark.parametrize("code", ["", "# nothing\n", "\0", "import os\nos._exit(3)\n", "(" * 300])
def test_what_cannot_be_repaired_fails_plainly(runtime, code):
    assert fix(runtime, code, calls(TESTS), effort=1).status is RepairStatus.FAILED


def test_the_search_passes_over_its_own_changes_that_do_not_compile(runtime):
    """The long test is no probe, so every change seems to work and the queue runs to its end."""
    task = assignment([("1\n", "\n"), ("a" * 2500, "7\n")])
    assert fix(runtime, "if True:\n    print()\n", task, effort=24).status is RepairStatus.FAILED


def test_a_test_file_is_enough_and_the_reference_still_has_a_say(runtime):
    suite = """\
import unittest
from main import count_above

class Test(unittest.TestCase):
    def test_it(self):
        self.assertEqual(count_above(2, [1, 3, 4]), 2)
"""
    task = Assignment(
        (Case("test_it.py", Kind.SUITE, suite, "", path="test_it.py"),), reference=COUNT
    )
    answer = fix(runtime, COUNT.replace("number > limit", "number < limit"), task)
    assert (answer.code, answer.checked_against) == (COUNT, CheckedAgainst.REFERENCE)


def test_prompts_that_the_tests_omit_stay(runtime):
    code = "n = int(input('Number? '))\nprint('Double:', n * 3)\n"
    answer = fix(runtime, code, assignment(DOUBLE, prompts="omitted"))
    assert answer.code == code.replace("3", "2")


def test_a_very_long_program_gets_only_its_syntax_mended(runtime):
    table = f"table = {list(range(2000))}\n"
    assert fix(runtime, table + COUNT.replace("numbers:", "numbers"), calls(TESTS)).distance == 1
    answer = fix(runtime, table + STUB, calls(TESTS), "rules,peers", [COUNT])
    assert (answer.status, answer.notes) == (RepairStatus.FAILED, (TOO_LONG,))


def test_comments_stay_where_each_function_is_mended_by_another_classmate(runtime):
    f, g = "def f(x):\n    return {}\n", "\n\n# the second\ndef g(x):\n    return {}  # mine\n"
    own = f.format("x + 5") + g.format("x * 5")
    far_g = f.format("x + 1") + g.format("sum([x, x, x]) - abs(0)")
    far_f = f.format("sum([x, 1, 0]) - abs(0) - abs(0)") + g.format("x * 3")
    tests = [("f(1)", "2"), ("f(7)", "8"), ("g(1)", "3"), ("g(4)", "12")]
    answer = fix(runtime, own, calls(tests), "peers", [far_g, far_f])
    assert answer.code == f.format("x + 1") + g.format("x * 3")
