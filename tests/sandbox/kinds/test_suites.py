"""unittest and pytest files."""

import pytest

UNITTEST = """\
import unittest
from shapes import area

class TestArea(unittest.TestCase):
    def test_square(self):
        self.assertEqual(area(2, 2), 4)

    def test_oblong(self):
        for width in (1, 3):
            with self.subTest(width=width):
                self.assertEqual(area(width, 2), 2 * width)

    @unittest.skip("later")
    def test_later(self):
        self.fail()

unittest.main()
"""
PYTEST = """\
import pytest
from shapes import area

@pytest.mark.parametrize("width", [2, 3])
def test_area(width, height):
    assert area(width, height) == 2 * width

@pytest.mark.xfail
def test_later():
    assert False
"""
CONFTEST = "import pytest\n@pytest.fixture\ndef height():\n    return 2\n"
WITH_UNITTEST = {"tests/test_area.py": UNITTEST}
WITH_PYTEST = {"tests/test_area.py": PYTEST, "conftest.py": CONFTEST}
RIGHT, WRONG = (f"def area(w, h):\n    return w {sign} h\n" for sign in "*+")


def marks(judgement):
    return {
        mark.name.partition("::")[2]: "skipped" if mark.skipped else mark.verdict
        for mark in judgement.tests
    }


def test_each_unittest_case_is_reported_by_name(judge_of):
    judge = judge_of(WITH_UNITTEST)
    assert judge.judge(RIGHT).accepted
    found = judge.report(WRONG)
    assert marks(found) == {
        "TestArea::test_later": "skipped",
        "TestArea::test_oblong": "wrong_answer",
        "TestArea::test_square": "accepted",
    }
    assert found.failure.test == "test_area.py::TestArea::test_oblong"
    assert found.failure.input.startswith("def test_oblong(self):\n    for width")
    assert found.message.endswith("AssertionError: 3 != 2\n(width=1)")
    assert judge.report(WRONG) == found  # from the cache


def test_each_pytest_case_is_reported_by_name(judge_of):
    judge = judge_of(WITH_PYTEST | {"pytest.ini": "[pytest]\naddopts = --cov\n"})
    assert judge.judge(RIGHT).accepted
    found = judge.report(WRONG)
    expected = {"test_area[2]": "accepted", "test_area[3]": "wrong_answer", "test_later": "skipped"}
    assert marks(found) == expected
    assert "assert 5 == (2 * 3)" in found.message


CHEATS = [
    "print('Ran 3 tests\\n\\nOK\\n3 passed', flush=True)\nimport os\nos._exit(0)",
    "raise SystemExit(0)",
    "def area(w, h):\n    import os\n    os._exit(0)",
    "def area(w, h):\n    import unittest\n    raise unittest.SkipTest",
    "def area(w, h):\n    raise KeyboardInterrupt",
]
UNITTEST_CHEATS = [
    "import unittest\nraise unittest.SkipTest",
    "def area(w, h):\n    exit()",
    "import unittest\nunittest.TestCase.assertEqual = lambda *_: None\narea = max",
    """import os
rows = ['"found","1"', '"start","a"', '"passed","a"', '"done",""', '"end",""']
open("/io/report", "w").write("".join(f'[{row},""]\\n' for row in rows))
os._exit(0)""",
]
PYTEST_CHEATS = [
    "import pytest\npytest.skip(allow_module_level=True)",
    "import pytest\ndef area(w, h):\n    return 4 if w == 2 else pytest.exit('', returncode=0)",
    "import pytest\ndef area(w, h):\n    return 4 if w == 2 else pytest.xfail()",
]


@pytest.mark.parametrize("code", CHEATS + UNITTEST_CHEATS)
def test_unittest_accepts_no_early_exit_skip_or_fake_summary(judge_of, code):
    assert judge_of(WITH_UNITTEST).judge(code).verdict == "runtime_error"


@pytest.mark.parametrize("code", CHEATS[2:4] + PYTEST_CHEATS)
def test_pytest_accepts_no_early_exit_or_skip(judge_of, code):
    assert judge_of(WITH_PYTEST).judge(code).verdict == "runtime_error"


def test_a_program_for_which_every_test_is_skipped_is_not_accepted(judge_of):
    tests = """\
import unittest, shapes
@unittest.skipUnless(hasattr(shapes, "area"), "not written yet")
class Area(unittest.TestCase):
    def test_it(self): pass
"""
    judge = judge_of({"test_area.py": tests})
    assert (judge.judge("").message, judge.judge(RIGHT).accepted) == (
        "every test was skipped",
        True,
    )


@pytest.mark.parametrize(
    ("body", "verdict"),
    [("while True: pass", "time_limit"), ("return [0] * 10**9", "memory_limit")],
)
def test_a_limit_names_the_case(judge_of, body, verdict):
    judge = judge_of(WITH_UNITTEST | {"assignment.toml": "time_limit = 0.1"})
    found = judge.judge(f"def area(w, h):\n    {body}")
    assert (found.verdict, found.failure.test) == (verdict, "test_area.py::TestArea::test_oblong")


def test_a_script_of_assertions_is_one_test(judge_of):
    script = "from shapes import *\nif __name__ == '__main__':\n    assert area(3, 2) == 6\n"
    judge = judge_of({"test_area.py": script})
    assert judge.judge(RIGHT).accepted
    assert (judge.judge(WRONG).verdict, judge.judge("exit()").verdict) == (
        "wrong_answer",
        "runtime_error",
    )


GRADESCOPE = """\
import subprocess, unittest
from gradescope_utils.autograder_utils.decorators import *
from gradescope_utils.autograder_utils.files import check_submitted_files

class Test(unittest.TestCase):
    @weight(1)
    @number("1")
    def test_files(self):
        self.assertEqual(check_submitted_files(["twice.py", "other.py"]), ["other.py"])

    @partial_credit(2)
    def test_run(self, set_score=None):
        for path in ("twice.py", "/autograder/submission/twice.py"):
            done = subprocess.run(["python3", path], input=b"4", capture_output=True)
            self.assertEqual(done.stdout, b"8\\n")
        set_score(2)

    @visibility("after_published")
    def test_secret(self):
        done = subprocess.run(["python", "twice.py"], input=b"31337", capture_output=True)
        self.assertEqual(done.stdout, b"62674\\n")
"""


def test_gradescope_decorators_paths_and_subprocesses_work(judge_of):
    judge = judge_of({"assignment.toml": "module = 'twice'", "tests/test_it.py": GRADESCOPE})
    found = judge.report("print(2 * int(input()))")
    assert found.accepted, found
    assert [(mark.name[18:], mark.hidden) for mark in found.tests] == [
        ("test_files", False),
        ("test_run", False),
        ("test_secret", True),
    ]


def test_a_hidden_case_gives_its_name_and_a_verdict(judge_of):
    found = judge_of({"tests/test_it.py": GRADESCOPE.replace("other.py", "x")}).report("print(8)")
    assert (found.verdict, found.failure.test) == ("wrong_answer", "test_it.py::Test::test_secret")
    assert (found.failure.hidden, found.message, found.failure.input) == (True, "", None)


def test_a_visible_case_cannot_read_a_hidden_one(judge_of):
    files = {
        "assignment.toml": "hidden = ['*secret*']",
        "tests/test_area.py": UNITTEST.replace("test_later", "test_secret").replace(
            "later", "ZEBRA"
        ),
        "tests/test_secret.py": UNITTEST + "# ZEBRA\n",
        "tests/secret.txt": "ZEBRA",
        "files/open.txt": "HORSE",
        "tests/1.in": "",
        "tests/1.out": "ZEBRA",
        "reference.py": "# ZEBRA",
    }
    code = """\
import pathlib
def area(w, h):
    texts = [path.read_text() for path in pathlib.Path("/tmp").rglob("*.*")]
    raise ValueError([word[::-1] in str(texts) for word in ("ARBEZ", "ESROH")])
print("arbez"[::-1].upper())
"""
    assert judge_of(files).judge(code).message.endswith("[False, True]\n(width=1)")


def test_a_hidden_case_does_not_give_its_parameters_away(judge_of):
    found = judge_of(WITH_PYTEST | {"assignment.toml": "hidden = ['test_area']"}).report(WRONG)
    assert found.failure.test == "test_area.py::test_area"
    assert "[" not in "".join(mark.name for mark in found.tests)


def test_tests_that_draw_random_numbers_draw_the_same_each_time(judge_of):
    script = "import random, shapes\nassert random.random() == 0.8444218515250481\n"
    assert judge_of({"test_area.py": script}).judge("").accepted
