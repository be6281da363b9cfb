"""Tests that were written for ok, otter-grader, nbgrader, check50 and TMC."""

import json
from pathlib import Path

import pytest

from tests.support import notebook, write_files
from unknot.authoring.surveying import exercises, readiness
from unknot.core.source import Source
from unknot.course.folder import load_assignment
from unknot.course.submission import fitted

CASES = Path(__file__).parents[2] / "data/cases"
HALF = "def half(n):\n    return 10 // n\n"


@pytest.mark.parametrize(
    ("task", "file", "failing"),
    [
        ("helper-replaced", "src/twice.py", None),
        ("buffered-stdout", "greet.py", None),
        ("ok-ignored", "lab.py", "q2"),
        ("judge-setlocale/a", "../p.py", None),
        ("judge-stack-idioms/a", "../thread.py", None),
        ("judge-stack-idioms/a", "../rlimit.py", None),
    ],
)
def test_a_course_is_judged_as_it_stands(runtime, task, file, failing):
    judge = runtime.judge_for(fitted(load_assignment(CASES / task), path := CASES / task / file))
    judgement = judge.judge(Source.read(path).code)
    assert judgement.accepted if not failing else judgement.failure.test == failing, judgement
    assert not judge.judge("").accepted


def test_the_students_module_is_found_by_watching_the_tests(runtime):
    judge = runtime.judge_for(load_assignment(CASES / "helper-replaced"))
    assert judge.assignment.program_path == "src/twice.py"
    assert judge.judge("def double(n):\n    return n + n\n").tests_run == 1


def ok_test(*cases, kind="doctest", setup=">>> from lab import *", **case):
    suite = {"type": kind, "setup": setup, "cases": [{"code": c, **case} for c in cases]}
    return f"test = {{'name': 'q', 'suites': [{suite!r}]}}\n"


def test_ok_runs_its_default_tests_in_its_own_notation_and_names_the_rest(judge_of):
    config = {"src": ["lab.py"], "tests": {"tests/*.py": "ok_test"}, "default_tests": [*"abc"]}
    config["tests"]["Lab.py"] = "doctest"
    judge = judge_of(
        {
            "lab.ok": json.dumps(config),
            "lab.py": "",
            "tests/a.py": ok_test(">>> half(0)\nZeroDivisionError", ">>> half(2)\n5"),
            "tests/b.py": ok_test(">>> half(1)\n8f2a", locked=True),
            "tests/c.py": ok_test("", kind="concept"),
            "tests/extra.py": ok_test(">>> third(3)\n1"),
        }
    )
    judgement = judge.judge(HALF.replace("    return", "    print('DEBUG:', n)\n    return"))
    assert judgement.accepted and judgement.tests_run == 2
    assert [reason.split()[0] for reason in judgement.left_out] == ["Lab.py,", "b", "c", "extra:"]
    assert judge.judge(HALF.replace("// n", "// (n or 1)")).failure.test == "a, case 1"


def test_otters_tests_are_read_from_a_notebook_in_both_formats(judge_of):
    examples = {"suites": [{"cases": [{"code": ">>> half(2)\n5", "hidden": False}]}]}
    functions = "from otter.test_files import test_case\nOK_FORMAT = False\n"
    functions += "@test_case(points=1)\ndef test_it(half):\n    assert half(5) == 2\n"
    cells = "import otter\ngrader = otter.Notebook()", HALF, "grader.check('q1')"
    text = notebook(*cells, otter={"tests": {"q1": examples, "q2": functions}})
    judge, code = judge_of({"hw.ipynb": text}), Source(text).code
    assert judge.judge(code).accepted and judge.judge(code).tests_run == 2
    assert judge.judge(code.replace("10 // n", "5")).failure.test == "q2, test_it"


def graded(source, name, **marks):
    metadata = {"nbgrader": {"grade_id": name, **marks}}
    return {"cell_type": "code", "source": source, "metadata": metadata}


def test_nbgrader_has_its_own_copy_of_test_cells_and_locked_cells(judge_of):
    hidden = "### BEGIN HIDDEN TESTS\nassert half(5) == 2, 'secret'\n### END HIDDEN TESTS"

    def version(top="top = 10", work=HALF, test=f"assert half(2) == top // 2\n{hidden}"):
        cells = graded(top, "top", locked=True), graded(work, "work", solution=True)
        return notebook(*cells, "undefined_name", graded(test, "check", grade=True, locked=True))

    judge = judge_of({"ps.ipynb": version()})
    assert judge.judge(Source(version(test="assert False")).code).accepted
    cheat = version("top = 0", "def half(n):\n    return 0", "pass")
    assert judge.judge(Source(cheat).code).failure.test == "check"
    partly = judge.judge(Source(version(work="def half(n):\n    return 5")).code)
    assert partly.failure.hidden and "secret" not in repr(partly)


CHECKS = """\
import check50

@check50.check()
def exists():
    check50.exists("ask.py")

@check50.check(exists)
def asks_again():
    check50.run("python3 ask.py").stdin("cat").reject()

@check50.check(exists)
def doubles():
    check50.run("python3 ask.py").stdin("x").stdin("21").stdout(42).exit(0)
"""
ASK = "while not (said := input('n: ')).isdigit():\n    pass\nprint(2 * int(said))\n"


def test_check50_talks_with_the_program(judge_of):
    judge = judge_of({"__init__.py": CHECKS})
    assert judge.judge(ASK).accepted and judge.judge(ASK).tests_run == 3
    assert "asks_again" in judge.judge("input('n: ')\n").failure.test
    assert "doubles" in judge.judge(ASK.replace("2 *", "20 *")).failure.test


def test_a_survey_finds_the_exercises_and_says_why_one_is_not_ready(runtime, tmp_path):
    test = "from lab import *\ndef test_it():\n    assert {}\n"
    files = {
        "week1/good/test_lab.py": test.format("half(2) == 5"),
        "week1/good/checks.py": "assert True\n",
        "week1/weak/test_lab.py": test.format("True"),
        "week2/needy/test_lab.py": "import sklearn\n" + test.format("half(2) == 5"),
        "notes/README.md": "",
    }
    good, weak, needy = (
        readiness(each, runtime) for each in exercises(write_files(tmp_path, files))
    )
    assert (good.ready, good.program) == (True, "lab.py") and "checks.py" in good.left_out[0]
    assert not weak.ready and "empty program" in weak.reason
    assert (
        not needy.ready and "`scikit-learn`" in needy.reason and "unknot packages" in needy.reason
    )


def test_data_that_a_test_names_is_there_whatever_it_is_called(judge_of):
    test = "from lab import first\ndef test_it():\n    assert first('solutions.csv') == 'a'\n"
    judge = judge_of({"test_lab.py": test, "solutions.csv": "a\n", "solution.txt": "secret"})
    assert judge.judge("def first(path):\n    return open(path).read(1)\n").accepted
    assert [file.path for file in judge.assignment.files] == ["solutions.csv"]


@pytest.mark.parametrize(
    "line", ["import bs4", "NAME = '%s.py' % 'x'", "def later():\n    import not_installed"]
)
def test_nothing_else_that_is_named_is_taken_for_the_students_module(judge_of, line):
    test = "from lab import half\ndef test_it():\n    assert half(2) == 5\n"
    judge = judge_of(
        {"test_lab.py": test, "lab.py": f"{line}\n{HALF}"}
        if "%" not in line
        else {"test.py": f"{test}{line}\n", "lab.py": HALF}
    )
    assert judge.assignment.program_path == "lab.py"


@pytest.mark.parametrize(
    ("check", "right", "wrong"),
    [
        ("app()\n    assert capsys.readouterr().out == '3\\n'", "print(3)\n", "print(4)\n"),
        ("assert app.half(2) == 5", HALF, HALF.replace("10", "8")),
    ],
)
def test_learnpack_gives_the_program_as_a_fixture(judge_of, check, right, wrong):
    test = f"import pytest\n@pytest.mark.it('works')\ndef test_it(capsys, app):\n    {check}\n"
    judge = judge_of({"test.py": test, "app.py": "", "solution.hide.py": right})
    assert [judge.judge(code).accepted for code in (right, wrong, "")] == [True, False, False]


def test_data_above_an_exercise_is_named_and_comes_with_the_folder_above(runtime, tmp_path):
    test = "from lab import read\ndef test_it():\n    assert read('../inputs/a.txt') == 'a'\n"
    code = "def read(path):\n    return open(path).read()\n"
    files = {"one/test.py": test, "one/lab.py": code, "inputs/a.txt": "a", "two/test_x.sh": ""}
    write_files(
        tmp_path, files | {"two/test.py": "import other\ndef test_it():\n    assert other.x\n"}
    )
    alone = readiness(tmp_path / "one", runtime)
    assert not alone.ready and "../inputs/a.txt, which is outside the assignment" in alone.reason
    judgement = runtime.judge_for(fitted(load_assignment(tmp_path), tmp_path / "one/lab.py")).judge(
        code
    )
    assert judgement.accepted and judgement.left_out == ("two/test.py: about other modules",)
