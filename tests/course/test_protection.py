"""What an instructor meant as a protection or a test is read, or the assignment is refused."""

import pytest

from tests.support import write_files
from unknot.core.errors import InputError
from unknot.course.folder import load_assignment
from unknot.course.rules import CourseRules
from unknot.gate.policy.constraints import offences

PAIRS = {"tests/1.in": "a", "tests/1.out": "A", "tests/2.in": "b", "tests/2.out": "B"}
HIDES = 'hidden = ["2"]\n'
SUITE = "import unittest, m\nclass T(unittest.TestCase):\n    def test_a(self): pass\n"


def hidden(folder, files):
    return [test.name for test in load_assignment(write_files(folder, files)).tests if test.hidden]


@pytest.mark.parametrize(
    "name",
    ["assignment.toml.txt", "ASSIGNMENT.TOML", "assignment.toml.toml", "tests/Assignment.toml"],
)
def test_the_settings_are_found(tmp_path, name):
    assert hidden(tmp_path, PAIRS | {name: HIDES}) == ["2"]


def test_a_date_and_a_choice_are_read_as_people_type_them(tmp_path):
    text = 'release = "1 March 2099 5pm UTC"\nbefore_release = "Tips"'
    settings = load_assignment(write_files(tmp_path, PAIRS | {"assignment.toml": text})).settings
    assert (settings.release.isoformat(), settings.limit()) == ("2099-03-01T17:00:00+00:00", "tips")


def test_settings_beside_a_test_file_leave_it_a_test(tmp_path):
    files = {"tests/test_m.py.txt": SUITE, "tests/assignment.toml": 'hidden = ["test_a"]'}
    assert hidden(tmp_path, files) == ["test_m.py"]


def test_the_instructors_code_is_read_as_notepad_saves_it(tmp_path):
    files = {"reference.py.txt": "a = 1\n", "checker.py.txt": "b = 2\n", "statement.md.txt": "c"}
    found = load_assignment(write_files(tmp_path, PAIRS | files))
    assert (found.reference, found.checker, found.statement) == ("a = 1\n", "b = 2\n", "c")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"assignment.toml": "", "assignment.toml.txt": HIDES}, "different settings"),
        ({"assignment.toml": "", "tests/assignment.toml": HIDES}, "different settings"),
        ({"assignments.toml": HIDES}, "seems to hold"),
        ({"assignment (1).toml": HIDES.encode("utf-16")}, "seems to hold"),
        ({"assignment.txt": "release = 2099-01-01"}, "seems to hold"),
        ({"assignment.yaml": 'hidden: ["2"]'}, "seems to hold"),
        ({"assignment.toml": 'before_release = "tips"'}, "`release` is not"),
        ({"assignment.toml": 'before_release = "rules"'}, "`release` is not"),
        ({"assignment.toml": 'release = "01/02/2099"'}, "01/02/2099"),
        ({"assignment.toml": 'hidden = ["2", "scret*"]'}, r"'scret\*', which matches no"),
        ({"assignment.toml": 'hidden = ["test*"]'}, "matches no"),
        ({"assignment.toml": 'forbid = ["list comprehension"]'}, "not one name"),
        ({"tests/input3.txt": ""}, "no 3.out"),
        ({"tests/2.in.txt": "c"}, "same test"),
        ({"tests/a/1.in": "", "tests/a/1.out": "", "tests/a/2.in": ""}, "no 2.out"),
    ],
)
def test_what_cannot_be_read_is_refused(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        load_assignment(write_files(tmp_path, PAIRS | files))


@pytest.mark.parametrize("pattern", ["2", "2.in", "2.OUT", "tests/2.*", "./tests/2", r"tests\2.in"])
def test_a_pattern_may_name_a_test_by_its_file(tmp_path, pattern):
    assert hidden(tmp_path, PAIRS | {"assignment.toml": f"hidden = ['{pattern}']"}) == ["2"]


@pytest.mark.parametrize(
    ("given", "expected", "name"),
    [
        ("3.in.txt", "3.out.txt", "3"),
        ("3.in", "3.ans.txt", "3"),
        ("input3.txt", "output3.txt", "3"),
        ("In_3.txt", "Expected_3.txt", "3"),
        ("case3_input.txt", "case3_expected_output.txt", "case3"),
        ("3.input", "3.expected", "3"),
        ("more/1.in", "more/1.out", "more/1"),
        ("3/input.txt", "3/output.txt", "3"),
        ("input/input03.txt", "output/output03.txt", "03"),
        ("in/3.txt", "out/3.txt", "3"),
    ],
)
@pytest.mark.parametrize("home", ["tests/", ""])
def test_a_test_is_read_however_it_is_named(tmp_path, home, given, expected, name):
    files = {"1.in": "a", "1.out": "A", given: "c", expected: "C"}
    tests = load_assignment(write_files(tmp_path, {home + k: v for k, v in files.items()})).tests
    assert [(t.name, t.given, t.expected) for t in tests] == [("1", "a", "A"), (name, "c", "C")]


@pytest.mark.parametrize("folder", ["tests/secret", "hidden_tests"])
def test_a_folder_that_is_named_as_hidden_is(tmp_path, folder):
    files = PAIRS | {f"{folder}/1.in": "", f"{folder}/1.out": ""}
    assert hidden(tmp_path, files) == [f"{folder.removeprefix('tests/')}/1"]


def test_what_was_never_meant_as_a_test_or_as_settings_is_left_alone(tmp_path):
    names = ["tests/input_format.txt", "tests/old/1.in", "tests/old/1.out", "tests/data/big.in"]
    names += ["input.txt", "output.txt", "files/1.in", "files/1.out", "sample.in", "a.out"]
    files = {"assignment.txt": "Release: Monday", "assignment.toml.bak": HIDES}
    found = load_assignment(write_files(tmp_path, PAIRS | dict.fromkeys(names, "") | files))
    assert [(test.name, test.hidden) for test in found.tests] == [("1", False), ("2", False)]


def test_a_course_is_not_taken_for_one_assignment(tmp_path):
    with pytest.raises(InputError, match="holds no tests"):
        load_assignment(write_files(tmp_path, {"lab1/1.in": "", "lab1/1.out": ""}))


def test_a_test_files_data_is_no_test(tmp_path):
    data = {"tests/input1.txt": "", "tests/output1.txt": "", "tests/data/1.in": ""}
    found = load_assignment(write_files(tmp_path, data | {"tests/test_m.py": SUITE}))
    assert [test.name for test in found.tests] == ["test_m.py"]


@pytest.mark.parametrize(
    ("ban", "code"),
    [
        *((ban, "sum([])") for ban in ("sum()", "Sum", " sum ", "`sum(xs)`")),
        *((ban, "[].sort()") for ban in (".sort", ".sort()", "list.sort", "xs.sort()")),
        ("max, sum", "sum([])"),
        ("**", "2**3"),
        ("import math", "import math"),
        ("from math import sqrt", "import math\nmath.sqrt(1)"),
        ("while", "while 1: pass"),
        ("ListComp", "[x for x in ()]"),
    ],
)
def test_a_ban_is_read_as_it_was_meant(ban, code):
    rules = CourseRules(forbid=[ban])
    assert any(offences(rules, code)) and not any(offences(rules, "print(1)"))
