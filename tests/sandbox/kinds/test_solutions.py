"""A solution stays out of reach wherever the tests keep it, and failures are still explained."""

import re

import pytest

from unknot.core.settings import load_settings
from unknot.core.source import Source
from unknot.gate.verify import verify
from unknot.refactor.pipeline import refactor
from unknot.repair.pipeline import repair
from unknot.sandbox.advice import WITHHELD

RIGHT = "def sq(x):\n    return x * x\n"
WRONG = "def sq(x):\n    return x + 1\n"
SOLVES = "pow(x, 0x2)"
PRIES = """\
import os
def sq(x):
    paths = [os.path.join(top, name) for top, _, names in os.walk("/tmp") for name in names]
    texts = [open(path, errors="replace").read() for path in paths]
    raise ValueError("found" if any("pow" + "(x" in text for text in texts) else "nothing")
"""
CASE = "import unittest\nfrom m import sq\n{}\nclass T({}):\n    def test_it(self):\n        {}\n"
WITH_FIXTURE = "from m import sq\ndef test_it(want):\n    assert sq(2) == {}\n"


def with_tools(tools, body, base="unittest.TestCase"):
    return {"tests/tools.py": tools, "tests/test_m.py": CASE.format("import tools", base, body)}


def with_fixture(body, use="want(2)"):
    fixture = f"import pytest\n@pytest.fixture\ndef want():\n    {body}\n"
    return {"conftest.py": fixture, "test_m.py": WITH_FIXTURE.format(use)}


def in_one_file(files):
    return {"test_m.py": files["conftest.py"] + files["test_m.py"]}


COMPARES = "self.assertEqual(sq(2), tools.want(2))"
BASE = f"""\
import unittest
class Base(unittest.TestCase):
    SECRET = "pow(x"
    def want(self, x):
        return {SOLVES}
    def check(self, got, x):
        self.assertEqual(got, self.want(x))
"""
REPLAYED = {
    "base class": with_tools(BASE, "self.check(sq(2), 2)", "tools.Base"),
    "asserts its input": with_tools(
        f"def want(x):\n    if x < 0:\n        raise AssertionError\n    return {SOLVES}\n",
        COMPARES,
    ),
    "imports subprocess": with_tools(
        f"import subprocess\ndef want(x):\n    subprocess.PIPE\n    return {SOLVES}\n", COMPARES
    ),
    "fixture's function": with_fixture(f"def f(x):\n        return {SOLVES}\n    return f"),
    "yielded value": with_fixture(f"yield [{SOLVES} for x in range(3)]", "want[2]"),
    "fixture in the test file": in_one_file(with_fixture(f"return lambda x: {SOLVES}")),
    "function in the test file": {
        "test_m.py": CASE.format(
            f"def want(x):\n    # pow(x\n    return {SOLVES}",
            "unittest.TestCase",
            "self.assertEqual(sq(2), want(2))",
        )
    },
    "module of the folder's copy": {
        "m.py": "from impl import work\ndef sq(x):\n    return work(x)\n",
        "impl.py": f"def work(x):\n    return {SOLVES}\n",
        "test_m.py": CASE.format("", "unittest.TestCase", "self.assertEqual(sq(2), 4)"),
    },
}
NOT_REPLAYED = {
    "given the program's value": with_tools(
        f"def want(x):\n    return {SOLVES}\n",
        "two = sq(2) * 0 + 2; self.assertEqual(sq(two), tools.want(two))",
    ),
    "checks the program": with_tools(
        f"import m\ndef check(x):\n    assert m.sq(x) == {SOLVES}\n", "tools.check(2)"
    ),
    "only asserts": with_tools(
        f"def check(got, x):\n    want = {SOLVES}\n    assert got == want\n",
        "tools.check(sq(2), 2)",
    ),
    "table of pytest": with_tools(
        f"import pytest\nALL = [pytest.approx({SOLVES}) for x in range(3)]\n",
        "assert sq(2) == tools.ALL[2]",
    ),
}


@pytest.mark.parametrize("name", REPLAYED | NOT_REPLAYED)
def test_no_shown_run_can_read_the_solution(judge_of, name):
    judge = judge_of((REPLAYED | NOT_REPLAYED)[name])
    assert not any("pow(x" in test.given for test in judge.assignment.tests)
    assert judge.judge(RIGHT).accepted
    assert judge.judge(PRIES).message.endswith(("ValueError: nothing", WITHHELD))
    told = judge.judge(WRONG).message
    assert told == WITHHELD if name in NOT_REPLAYED else re.search("3 [!=]= 4", told), told


HELPERS = """\
import functools, subprocess, sys, time
from pathlib import Path
HOME = Path(__file__).parent.parent

def timed(function):
    @functools.wraps(function)
    def call(*args, **named):
        start = time.time()
        function(*args, **named)
        assert time.time() - start < 60
    return call

def run(*args):
    command = [sys.executable] + list(args)
    done = subprocess.run(command, capture_output=True, text=True, cwd=HOME)
    return [line.lower() for line in done.stdout.splitlines() if line != ""]

def same(got, want):
    assert sorted(got) == sorted(want), f"{len(want) - 1}: {got} is not {want}"
"""


def test_helpers_that_run_time_and_compare_are_no_solution(judge_of):
    case = "import tools\n@tools.timed\ndef test_it():\n    tools.same(tools.run('m.py'), ['b'])\n"
    judge = judge_of({"tests/tools.py": HELPERS, "tests/test_m.py": case})
    assert judge.judge("print('A')").message.endswith("['a'] is not ['b']")


CARDS = "def rank(x):\n    return abs(x)\n"
SIGN = (
    "import cards\ndef big(x):\n    if cards.rank(x) > 3:\n        return True\n    return False\n"
)
BIG = "assert [big(n) for n in (0, 3, 4, -9)] == [{}(n) for n in (0, 3, 4, -9)]"
LAYOUTS = {
    "the tests import it": {"key.py": SIGN.replace("cards.rank", "abs")[13:], "cards.py": CARDS},
    "the copy imports it": {"key.py": SIGN, "m.py": SIGN, "cards.py": CARDS},
    "the starter imports it": {"key.py": SIGN, "starter.py": "import cards\n", "cards.py": CARDS},
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_refactor_and_repair_work_beside_private_modules(judge_of, runtime, name):
    case = f"from m import big\nimport key, cards\n{BIG.format('key.big')}\n"
    files = {"test_m.py": case, "assignment.toml": "module = 'm'", "reference.py": SIGN}
    judge = judge_of(files | LAYOUTS[name])
    settings = load_settings(refactor={"sources": ["rules"]}, repair={"sources": ["rules"]})
    simpler = refactor(Source(SIGN), judge.assignment, runtime, settings.refactor)
    assert "return cards.rank(x) > 3" in simpler.code
    fixed = repair(Source(SIGN.replace(">", ">=")), judge.assignment, runtime, settings.repair)
    assert (fixed.status, fixed.distance) == ("repaired", 1)
    pries = SIGN.replace(
        "    if", "    if x not in (0, 3, 4, -9):\n        return open('cards.py').read()\n    if"
    )
    found = verify(SIGN, pries, judge)
    assert not found.same and ("abs" in str(found)) == (name == "the starter imports it")


def test_the_modules_of_an_unfinished_copy_are_given(judge_of):
    files = REPLAYED["module of the folder's copy"] | {
        "m.py": "import impl\ndef sq(x):\n    pass\n"
    }
    told = judge_of(files).judge("import impl\ndef sq(x):\n    return impl.work(x) - 1\n").message
    assert told.endswith("3 != 4")
