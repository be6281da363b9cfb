"""Programs of several modules, courses' repositories, and other interpreters."""

import sys
import tempfile
import venv
from pathlib import Path

import pytest

from tests.support import rows, unknot, write_files
from unknot.core.errors import InputError
from unknot.core.settings import load_settings
from unknot.core.source import Source
from unknot.course.folder import load_assignment
from unknot.course.submission import fitted, programs
from unknot.gate.verify import verify
from unknot.loop.runtime import Runtime

SIGN = "def sign(n):\n    if n > 0:\n        return True\n    else:\n        return False\n"
GAME = {
    "task/1.in": "5\n",
    "task/1.out": "True\n",
    "ann/game.py": "from parts.maths import sign\nprint(sign(int(input())))\n",
    "ann/parts/maths.py": SIGN,
}


def judged(runtime, program):
    return runtime.judge_for(program.assignment).report(Source.read(program.file).code)


def test_a_folder_is_one_program_and_each_module_is_refactored(tmp_path):
    write_files(tmp_path, GAME)
    done = unknot("refactor", "ann", "-a", "task", "--sources=rules", "--json", cwd=tmp_path)
    found = [(row["file"], row["status"]) for row in rows(done)]
    assert found == [("ann/game.py", "unchanged"), ("ann/parts/maths.py", "improved")]


def test_the_gate_reaches_a_module_through_the_one_that_runs_first(runtime, tmp_path):
    module = programs(load_assignment(write_files(tmp_path, GAME) / "task"), tmp_path / "ann")[1]
    found = verify(SIGN, SIGN.replace(">", ">="), runtime.judge_for(module.assignment))
    assert found.counterexample.input == "0\n"


def test_two_programs_in_a_folder_need_a_name(tmp_path):
    task = load_assignment(write_files(tmp_path, GAME | {"ann/other.py": ""}) / "task")
    with pytest.raises(InputError, match=r"several programs \(game.py, other.py\)"):
        programs(task, tmp_path / "ann")


def test_a_program_cannot_ask_for_the_reference_a_test_or_a_classmates_file(tmp_path):
    asks = "import reference, test_secret, bob, linked, solution, own"
    files = dict.fromkeys(("reference.py", "test_secret.py", "solution.py", "own.py"), "")
    files |= {"1.in": "", "1.out": ""}
    write_files(tmp_path, files | {"main.py": asks, "class/ann.py": asks, "class/bob.py": ""})
    (tmp_path / "linked.py").symlink_to(tmp_path / "reference.py")
    task = load_assignment(tmp_path)
    assert [file.path for file in fitted(task, tmp_path / "main.py").files] == ["own.py"]
    assert fitted(task, tmp_path / "class/ann.py") is task


def test_tests_that_never_use_the_named_module_are_refused(tmp_path):
    files = {"test_it.py": case("import calc", "1"), "calc.py": ""}
    with pytest.raises(InputError, match="the tests use calc"):
        load_assignment(write_files(tmp_path, files | {"assignment.toml": "module = 'lab'"}))


def case(imports, check):
    body = f"class T(unittest.TestCase):\n    def test_it(self):\n        assert {check}\n"
    return f"import subprocess, sys, unittest\n{imports}\n{body}"


PIPE = "echo 'a  b' | ./show.py ../inputs/x.txt \\\"c d\\\" > out && cat < out"
REPOSITORY = {
    "lab1/test.py": case("", f"subprocess.getoutput(\"{PIPE}\") == 'a  b x c d'"),
    "lab1/solution.py": "import sys\nprint(input(), open(sys.argv[1]).read(), sys.argv[2])\n",
    "inputs/x.txt": "x",
    "lab2/tests/test_sign.py": case("sys.path.append('src')\nfrom signs import sign", "sign(1)"),
    "lab2/src/signs.py": SIGN,
    "lab3/test_pack.py": case("from pack import core", "core.sign(core.ONE)"),
    "lab3/pack/__init__.py": "from .core import sign\n",
    "lab3/pack/core.py": "from .values import ONE\n" + SIGN,
    "lab3/pack/values.py": "ONE = 1\n",
    "lab4/test_unsolved.py": case("import unsolved", "False"),
}


@pytest.mark.parametrize(
    ("file", "test"),
    [
        ("lab1/solution.py", "test.py"),
        ("lab2/src/signs.py", "test_sign.py"),
        ("lab3/pack/core.py", "test_pack.py"),
    ],
)
def test_a_file_of_a_repository_is_judged_by_its_own_tests(runtime, tmp_path, file, test):
    (program,) = programs(load_assignment(write_files(tmp_path, REPOSITORY)), tmp_path / file)
    found = judged(runtime, program)
    assert found.accepted, found
    assert [mark.name for mark in found.tests] == [f"{test}::T::test_it"]
    judge = runtime.judge_for(program.assignment)
    assert not judge.judge("").accepted  # the repository's own copy does not stand in
    if "sign" in (code := program.file.read_text()):
        assert verify(code, code.replace(">", ">="), judge).counterexample.input == "sign(0)"


def test_an_assignment_names_one_of_the_operators_interpreters(runtime, tmp_path):
    files = {"1.call": "total([1, 2])", "1.out": "3", "assignment.toml": "python = 'science'"}
    task = load_assignment(write_files(tmp_path, files))
    code = "import numpy\ndef total(xs):\n    return int(numpy.sum(xs))\n"
    with pytest.raises(InputError, match=r"\[sandbox.pythons\]"):
        runtime.judge_for(task)
    with Runtime(load_settings(sandbox={"pythons": {"science": sys.executable}})) as other:
        judge = other.judge_for(task)
        assert judge.judge(code).accepted, judge.judge(code)
        assert not verify(code, code.replace("(xs))", "(xs[:2]))"), judge).same


def test_an_interpreter_under_tmp_is_not_taken_for_the_programs_files(tmp_path):
    task = load_assignment(write_files(tmp_path, {"1.call": "f(1)", "1.out": "2"}))
    code = "import tiny\ndef f(n):\n    return n + tiny.ONE\n"
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        venv.create(folder, symlinks=True)
        write_files(next(Path(folder).glob("lib/*/site-packages")), {"tiny.py": "ONE = 1"})
        with Runtime(load_settings(sandbox={"python": f"{folder}/bin/python"})) as runtime:
            judge = runtime.judge_for(task)
            assert judge.judge(code).accepted, judge.judge(code)
            assert not verify(code, code.replace("n +", "abs(n) +"), judge).same
