"""What is shown comes from a run with nothing hidden in it, and still says what went wrong."""

import pytest

from tests import marked
from unknot.course.folder import load_assignment
from unknot.course.submission import fitted
from unknot.sandbox.advice import WITHHELD

SQUARE = "def sq(x):\n    return x * x  # zqsolution\n"
OFF_BY_ONE = "def sq(x):\n    return x + 1\n"
READS = marked.PRYING["exception"] + "sq = shout\n"


def suite(imports, body, more=""):
    case = f"class T(unittest.TestCase):\n    def test_it(self):\n        {body}\n"
    return {"tests/test_m.py": f"import unittest\n{imports}\n{case}{more}"}


@pytest.mark.parametrize("kind", marked.KINDS)
def test_an_ordinary_failure_shows_both_values(judge_of, kind):
    files = {name: text for name, text in marked.KINDS[kind].items() if name != "reference.py"}
    found = judge_of(files).judge(marked.RIGHT.replace("'!'", "'!?'[word == 'hi']"))
    assert "HI?" in str(found) and "HI!" in str(found), found


@pytest.mark.parametrize(
    ("module", "code", "call"),
    [
        ("solution", SQUARE, "sq(2)"),
        ("brute", SQUARE, "sq(2)"),
        ("tools", "import unittest\n" + SQUARE.replace("sq", "wanted"), "wanted(2)"),
        ("tools", "ALL = {n: n * n for n in range(3) if 'zqsolution'}\n", "ALL[2]"),
        ("reference", SQUARE, "sq(2)"),
    ],
)
def test_a_module_that_solves_it_only_replays_its_answers(judge_of, module, code, call):
    files = suite(f"from m import sq\nimport {module}", f"self.assertEqual(sq(2), {module}.{call})")
    judge = judge_of(files | {f"{module}.py": code})
    assert judge.judge(SQUARE).accepted
    assert judge.judge(OFF_BY_ONE).message.endswith("AssertionError: 3 != 4")
    told = judge.judge(READS).message
    assert "I looked" in told and "zq" not in told


def test_what_cannot_be_replayed_is_withheld_and_not_made_up(judge_of):
    body = "self.assertEqual(sq(2), key.Table().get(2))"
    key = "class Table:\n    def get(self, x):\n        return x * x\n"
    judge = judge_of(suite("from m import sq\nimport key", body) | {"key.py": key})
    found = judge.judge(OFF_BY_ONE)
    assert (found.verdict, found.message) == ("wrong_answer", WITHHELD)
    assert body in found.failure.input
    assert judge.judge("def sq(x):\n    return x / 0").message.endswith("division by zero")


def test_a_helper_that_only_runs_the_program_stays(judge_of):
    helper = (
        "import subprocess\ndef run():\n    return subprocess.check_output(['python', 'm.py'])\n"
    )
    files = suite("from tools import run", "self.assertEqual(run(), b'4\\n')")
    found = judge_of(files | {"tests/tools.py": helper}).judge("print(5)")
    assert found.message.endswith(r"b'5\n' != b'4\n'")


def test_a_module_that_is_meant_for_the_program_stays(runtime, judge_of, tmp_path):
    files = suite(
        "from m import sq\nfrom cards import Card", "self.assertEqual(sq(Card().rank()), 4)"
    )
    files |= {
        "cards.py": "class Card:\n    def rank(self):\n        return 2\n",
        "m.py": OFF_BY_ONE,
    }
    in_place = fitted(judge_of(files).assignment, tmp_path / "task/m.py")
    assert runtime.judge_for(in_place).judge(OFF_BY_ONE).message.endswith("3 != 4")
    for name in ("reference.py", "starter.py"):
        judge = judge_of(files | {"reference.py": "", name: "import cards\n" + SQUARE})
        assert judge.judge(OFF_BY_ONE).message.endswith("3 != 4")


def test_a_program_cannot_put_a_secret_in_the_name_of_a_case(judge_of):
    forges = """\
import sys
def sq(x):
    frame = sys._getframe()
    while "reporter" not in frame.f_locals:
        frame = frame.f_back
    for letter in open("key.py").read():
        frame.f_locals["reporter"].tell("failed", open("key.py").read() + letter)
"""
    files = suite("from m import sq\nimport key", "self.assertEqual(sq(2), key.sq(2))")
    judge = judge_of(files | {"key.py": SQUARE})
    for found in (judge.report(forges), judge.screen(forges)):
        assert "zq" not in str(found) and len(found.tests) <= 2 and not found.accepted


def test_a_program_cannot_count_a_hidden_input_into_the_next_process_id(judge_of):
    files = {"1.in": "40", "1.out": "", "2.in": "0", "2.out": "", "assignment.toml": "hidden=['1']"}
    code = """\
import os, threading
for _ in range(count := int(input())):
    (thread := threading.Thread()).start(), thread.join()
print("" if count else os.getpid())
"""
    assert int(judge_of(files).judge(code).failure.got) < 40


def test_the_visible_copy_keeps_only_what_visible_cases_need(judge_of, tmp_path):
    code = """\
import sys, unittest
import zqmodule
from m import sq
sys.path.append("src")
SHOWN = 2; ZQ = [
    3]
ZQ.append(4)
with open("zqfile") as f:
    zqtext = f.read()

def zqhelper():
    return zqmodule, zqtext

class Secret(unittest.TestCase):
    limit = "zqlimit"
    def test_secret(self):
        assert zqhelper() and ZQ and SHOWN

class Shown(unittest.TestCase):
    def test_it(self):
        f = SHOWN
        self.assertEqual(sq(f), 4)

    def test_secret_too(self):
        self.fail()
        # zqbelow
"""
    judge_of({"test_m.py": code, "assignment.toml": "hidden = ['test_secret*']"})
    shown = load_assignment(tmp_path / "task").tests[0].given
    assert not marked.MARKER.findall(shown) and "ZQ" not in shown
    for number in (0, 2, 3, 18, 19, 20, 21):
        assert shown.split("\n")[number] == code.split("\n")[number]
    assert "SHOWN = 2" in shown


def test_a_visible_case_keeps_the_set_up_and_helpers_that_hidden_ones_share(judge_of):
    base = """\
import unittest, unittest.mock
from m import ask

def three():
    return "3"

class Base(unittest.TestCase):
    def setUp(self):
        self.typed = unittest.mock.patch("builtins.input", return_value="3").start()

    def test_shown(self):
        self.assertEqual(ask(), "3")

    def test_secret(self):
        assert ask() == three() and self.typed.called and "zqhidden"
"""
    files = suite(
        "import m\nfrom test_base import three", "self.assertEqual(m.sq(2), int(three()) + 1)"
    )
    judge = judge_of(
        files | {"tests/test_base.py": base, "assignment.toml": "hidden = ['*secret']"}
    )
    assert judge.judge(SQUARE + "ask = lambda: input()").accepted
    told = judge.judge(READS + "ask = lambda: input()").message
    assert "I looked" in told and "zq" not in told


FAILS = "def sq(x):\n    y = x\n    return y / 0\n"


@pytest.mark.parametrize(
    "files",
    [
        suite("from m import sq", "self.assertEqual(sq(2), 4)"),
        {"test_m.py": "from m import sq\ndef test_it():\n    assert sq(2) == 4\n"},
        {"1.doctest": ">>> sq(2)\n4\n"},
        {"1.call": "sq(2)", "1.out": "4"},
    ],
)
def test_the_line_of_a_failure_is_the_programs_or_none(judge_of, files):
    judge = judge_of(files)
    assert judge.judge(FAILS).failure.line == 3
    assert judge.judge(OFF_BY_ONE + "\n" * 20).failure.line is None


def test_a_traceback_shows_no_path_of_the_host(judge_of):
    judge = judge_of({"1.in": "", "1.out": ""})
    for code in ("import json\njson.loads('')", "from json import nothing", "import nothing"):
        message = judge.judge(code).message
        assert '"/' not in message and "(/" not in message and "assignment.toml" not in message
