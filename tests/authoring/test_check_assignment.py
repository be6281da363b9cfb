"""`unknot check` and `unknot level`."""

import pytest

from tests.support import assignment, rows, unknot, write_files
from unknot.authoring.check_rules import check_rules
from unknot.authoring.checking import check
from unknot.authoring.inferring import infer_level
from unknot.core.errors import InputError
from unknot.course.folder import load_assignment
from unknot.course.rules import Level

SIGN = "n = int(input())\nif n > 9:\n    print('big')\nelse:\n    print('small')\n"
TESTS = {"tests/1.in": "3", "tests/1.out": "small", "tests/2.in": "30", "tests/2.out": "big"}
SOUND = {"reference.py": SIGN, **TESTS}


def students(*codes):
    return {f"submissions/s{n}/01.py": code for n, code in enumerate(codes)}


@pytest.mark.parametrize(
    ("changes", "names", "words"),
    [
        ({}, "", ""),
        ({"assignment.toml": "forbit = []"}, "unusable", "forbit: unknown key"),
        ({"tests/3.in": "1"}, "unusable", "no 3.out"),
        ({"examples.toml": "version = 1\nexamples = ['x']"}, "unusable", "no example 'x'"),
        ({"validator.py": "def valid(given): 1 / 0"}, "unusable", "ZeroDivisionError"),
        ({"reference.py": None}, "no-reference", ""),
        ({"tests/2.out": "large"}, "reference-fails", "expected 'large' and got 'big\\n'"),
        ({"tests/3.in": "3\n", "tests/3.out": "big"}, "tests-disagree reference-fails", "1, 3"),
        ({"tests/2.in": "4", "tests/2.out": "small"}, "one-answer uncovered", "line 3 never runs"),
        ({"starter.py": SIGN}, "starter-passes", ""),
        ({"starter.py": "n = 0\n"}, "starter-not-in-reference", "`n = 0`"),
        ({"assignment.toml": "hidden = ['secret*']"}, "unusable", "secret*"),
        ({"assignment.toml": "hidden = ['*']"}, "all-hidden", ""),
        ({"assignment.toml": "time_limit = 9999"}, "limit-capped", "9999"),
        ({"assignment.toml": "keep = ['while']"}, "reference-lacks-keep", "`while` loops"),
        ({"assignment.toml": "forbid = ['int']"}, "reference-breaks-rules", "`int`"),
        ({"reference.py": "import random\n" + SIGN}, "random", ""),
        ({"validator.py": "def valid(given): return given != '3'"}, "validator-refuses", "'3'"),
        ({"generator.py": "def generate(random): return 'x'"}, "generator-invalid", "'x'"),
        (students("print('Small')", "print('Big')"), "nobody-passes", "None of 2"),
        (students(SIGN, SIGN.replace(">", ">=")), "tests-miss", "1 of 2 programs that pass"),
        (
            {"tests/3.in": "3", "tests/3.out": "small", "assignment.toml": "hidden = ['3']"},
            "hidden-is-visible",
            "1, 3",
        ),
        (
            {"reference.py": None, "tests/1.out": "0.3333333333333333"},
            "no-tolerance no-reference",
            "",
        ),
        (
            {"reference.py": "", "tests/1.out": "", "tests/2.out": ""},
            "empty-passes one-answer no-reference",
            "",
        ),
    ],
)
def test_each_fault_is_found_and_no_other(tmp_path, runtime, changes, names, words):
    write_files(tmp_path, {k: text for k, text in (SOUND | changes).items() if text is not None})
    findings = check(tmp_path, runtime).findings
    assert [finding.name for finding in findings] == names.split()
    assert words in " ".join(finding.problem for finding in findings)


@pytest.mark.parametrize(
    ("rules", "names"),
    [
        ({"forbid": ["sorted", "sort"], "allow_imports": ["math", "numpy"]}, ""),
        ({"forbid": ["sorted"], "level": "loops-and-ifs", "allow": ["ListComp", "max"]}, ""),
        ({"forbid": ["sorted", "sort"]}, "loophole"),
        ({"forbid": ["sorted"], "allow_imports": []}, "loophole"),
        ({"forbid": ["sortd"], "keep": ["recursoin"]}, "unknown-name unknown-name"),
        ({"forbid": ["lambda", "zip()"]}, ""),
        ({"forbid_syntax": ["While"], "keep": ["while"]}, "contradiction"),
        ({"allow": ["max"]}, "idle-allow"),
    ],
)
def test_rules_that_do_not_do_what_they_seem_to(rules, names):
    assert [each.name for each in check_rules(assignment([("1", "1")], **rules))] == names.split()


def test_only_an_error_makes_the_answer_no(tmp_path):
    warned = write_files(tmp_path / "a", TESTS)
    wrong = write_files(tmp_path / "b", SOUND | {"tests/2.out": "large"})
    assert unknot("check", warned).returncode == 0
    done = unknot("check", warned, wrong)
    assert done.returncode == 1 and f"{wrong}: 2 tests, 1 error, 0 warnings" in done.stdout


def test_the_level_is_what_enough_accepted_programs_use(tmp_path):
    usual = (
        "import re\nwords = list(input().split()[:1])\nprint('big' if words == ['30'] else 'small')"
    )
    codes = students(usual, usual + "\n", SIGN + "any([])", *["print(lambda: 1)"] * 2)
    mine = "# mine\r\nforbid = ['zip']\r\nallow = ['Try']\r\nallow_imports = ['json', 're']\r\n"
    write_files(tmp_path, TESTS | codes | {"assignment.toml": mine})
    [row] = rows(unknot("level", tmp_path, "--write", "--json"))
    assert (row["students"], row["shares"]["any"]) == (3, 0.33)
    rules = load_assignment(tmp_path).settings
    assert (rules.level, rules.allow, rules.forbid) == (Level.BUILT_INS, ("Try", "IfExp"), ("zip",))
    assert rules.allow_imports == ("json", "re", "math")
    assert (tmp_path / "assignment.toml").read_text().startswith("# mine\n")


def test_one_student_is_no_class(tmp_path, runtime):
    with pytest.raises(InputError, match="from 1 students"):
        infer_level([write_files(tmp_path, TESTS | students(SIGN))], runtime)


def test_a_difference_that_no_test_could_catch_is_no_fault_of_the_tests(tmp_path, runtime):
    tests = {f"tests/{n}.call": f"least([{n}, 9])" for n in "12"} | {
        f"tests/{n}.out": n for n in "12"
    }
    code = students("def least(xs):\n    xs.sort()\n    print(xs)\n    return xs[0]\n")
    write_files(tmp_path, {"reference.py": "def least(xs):\n    return min(xs)\n", **tests, **code})
    assert check(tmp_path, runtime).findings == ()
