"""The course's rules hold for a repair, and for a mined repair pair."""

from dataclasses import replace

import pytest

from tests.finetune.course import LOOP, write_course
from tests.repair.test_repair import fix
from tests.support import calls, write_files
from unknot.finetune.mining import mine
from unknot.finetune.options import MiningOptions
from unknot.repair.results import RepairStatus

HEAD = "def power(b, n):\n"
RECURSIVE = HEAD + "    if n <= 0:\n        return 1\n    return b * power(b, n - 1)\n"
OPERATOR = HEAD + "    if n <= 0:\n        return 1\n    return b ** n\n"
BUILT_IN = OPERATOR.replace("b ** n", "pow(b, n)")
WRONG = RECURSIVE.replace("b * power(b, n - 1)", "power(n, 0)")
TESTS = [("power(2, 3)", "8"), ("power(5, 0)", "1"), ("power(3, 2)", "9")]


@pytest.mark.parametrize("own", [WRONG, WRONG.replace("<= 0:", "<= 0"), HEAD + "    pass\n"])
def test_recursion_that_the_course_asks_for_stays(runtime, own):
    task, sources = calls(TESTS, keep=["recursion"]), "rules,peers"
    assert "**" in fix(runtime, own, calls(TESTS), sources, [OPERATOR], effort=1).code
    assert fix(runtime, own, task, sources, [OPERATOR], effort=1).status is RepairStatus.FAILED
    assert fix(runtime, own, task, sources, [OPERATOR, RECURSIVE], effort=1).code == RECURSIVE


@pytest.mark.parametrize("rules", [{"forbid": ["pow"]}, {"level": "loops-and-ifs"}])
def test_bans_and_levels_hold(runtime, rules):
    assert "pow(" in fix(runtime, WRONG, calls(TESTS), "peers", [BUILT_IN]).code
    assert (
        fix(runtime, WRONG, calls(TESTS, **rules), "peers", [BUILT_IN]).status
        is RepairStatus.FAILED
    )


def test_a_syntax_error_opens_no_way_round_a_ban_on_syntax(runtime):
    own = WRONG.replace("<= 0:", "<= 0")
    task = calls(TESTS, forbid_syntax=["Pow"])
    assert (
        fix(runtime, own, task, "rules,peers", [OPERATOR], effort=1).status is RepairStatus.FAILED
    )


def test_a_starter_line_stays_but_may_be_indented_again(runtime):
    given = "    return total + 1\n"
    starter = "def count(xs):\n    # your code\n" + given
    right = "def count(xs):\n    total = -1\n    for x in xs:\n        total += 1\n" + given
    own, tests = right.replace("-1", "0"), [("count([])", "0"), ("count([4, 5])", "2")]
    theirs = own.replace("total + 1", "total")
    task = replace(calls(tests), starter=starter)
    assert fix(runtime, own, calls(tests), "peers", [theirs]).code == theirs
    assert fix(runtime, own, task, "peers", [theirs]).status is RepairStatus.FAILED
    assert fix(runtime, own, task, "peers", [theirs, right]).code == right
    assert fix(runtime, right.replace(given, "    " + given), task).code == right


@pytest.mark.parametrize(
    "files",
    [
        {"assignment.toml": "forbid = ['sum']"},
        {"assignment.toml": "level = 'loops-and-ifs'"},
        {"assignment.toml": "keep = ['for']"},
        {"starter.py": "for x in xs:\n    pass\n"},
        {},
    ],
)
def test_a_students_own_fix_is_mined_only_if_it_keeps_the_rules(tmp_path, runtime, files):
    wrong = LOOP.replace("total = 0", "total = 1")
    own = LOOP.replace("for x in xs:\n    total += x", "total += sum(xs)")
    course = write_course(tmp_path, total={"al": [wrong, own]})
    write_files(course / "total", files)
    found = mine(course, runtime, MiningOptions(test_share=0, simple_share=0, repairs=True))
    fixes = [(pair.after, pair.source) for pair in found.pairs if pair.task == "repair"]
    assert fixes == [(LOOP, "rules") if files else (own, "history")]
