"""Each wrong rewrite here passes the tests, so only varied inputs can tell."""

import pytest

from unknot.gate.behaviour.baseline import Baseline
from unknot.gate.behaviour.plain import recorded_tests
from unknot.gate.checks import refactoring_gate
from unknot.gate.verify import verify

TOP = "def top(xs):\n    return max(xs)\n"
LAST, SORTED = TOP.replace("max(xs)", "xs[-1]"), TOP.replace("max(xs)", "sorted(xs)[-1]")


def suite(*lines, imports="from main import *"):
    body = "".join(f"        {line}\n" for line in lines)
    head = f"import unittest\n{imports}\nclass T(unittest.TestCase):\n    def test_it(self):\n"
    return {"tests/test_it.py": head + body}


@pytest.mark.parametrize(
    "files",
    [
        suite("for n in (2, 3):", "    self.assertEqual(top(list(range(n))), n - 1)"),
        {"test_it.py": "import main\ndef test_it():\n    assert main.top([1, 5]) == 5\n"},
        {"1.doctest": ">>> xs = [1, 5]\n>>> top(xs)\n5\n"},
        {"1.snippet": "print(top([1, 5]))", "1.out": "5"},
    ],
    ids=["unittest", "pytest", "doctest", "snippet"],
)
def test_the_calls_that_tests_make_are_varied(difference, files):
    assert "top([" in difference(files, TOP, LAST).input
    assert difference(files, TOP, SORTED) is None


def test_a_lambda_is_recorded(difference):
    before = "def top(key, xs):\n    return max(xs, key=key)\n"
    files = suite("self.assertEqual(top(lambda x: -x, [5, 1]), 1)")
    found = difference(files, before, before.replace("max(xs, key=key)", "xs[-1]"))
    assert found.input.startswith("top(lambda x: -x, [")


ACCOUNT = """\
class Account:
    def __init__(self, money):
        self.money = money
    def take(self, amount):
        if amount > self.money:
            raise ValueError("too much")
        self.money -= amount
    @property
    def half(self):
        return Account(self.money // 2)
"""


@pytest.mark.parametrize("change", [(">", ">="), ("too much", "no")])
def test_objects_are_rebuilt_and_what_is_raised_on_purpose_counts(difference, change):
    files = suite(
        "mine = Account(10)",
        "mine.take(2)",
        "self.assertRaises(ValueError, mine.take, 30)",
        "mine.half.take(1)",
    )
    found = difference(files, ACCOUNT, ACCOUNT.replace(*change))
    assert found.input.startswith("my_account = Account(")
    assert "my_account2 = my_account.half\nmy_account2.take(" in found.input


SIGN = "def main():\n    print(abs(int(input('n? '))))\nif __name__ == '__main__':\n    main()\n"


@pytest.mark.parametrize(
    "lines",
    [
        ["with unittest.mock.patch('builtins.input', lambda _: '4'):", "    main()"],
        ["subprocess.run(['python3', 'main.py'], input=b'4', check=True)"],
    ],
    ids=["patched", "subprocess"],
)
def test_what_tests_type_is_varied(difference, lines):
    files = suite(*lines, imports="import subprocess, unittest.mock\nfrom main import main")
    assert "-" in difference(files, SIGN, SIGN.replace("abs", "")).input


def test_a_temporary_file_that_a_test_writes_is_varied(difference):
    files = suite(
        "open('/tmp/n.txt', 'w').write('1 5\\n')", "self.assertEqual(top('/tmp/n.txt'), 5)"
    )
    before = "def top(path):\n    return max([*map(int, open(path).read().split())])\n"
    found = difference(files, before, before.replace("max(", "(").replace("])", "])[-1]"))
    assert found.input.startswith("top('n.txt')\n--- file n.txt\n")


SUM = """\
import sys
numbers = [abs(int(word)) for word in open(sys.argv[1]).read().split()]
print(sum(numbers) * abs(int(sys.argv[2])), file=open("sum.txt", "w"))
"""


@pytest.mark.parametrize("data", ["tests/1.files/n.txt", "files/n.txt"])
def test_arguments_and_data_are_varied_and_written_files_compared(difference, data):
    files = {"tests/1.args": "n.txt 2", data: "1 2\n", "tests/1.writes/sum.txt": "6\n"}
    in_data = difference(files, SUM, SUM.replace("abs(int(word))", "int(word)"))
    assert "-" in in_data.input.partition("--- file n.txt")[2]
    assert in_data.before.endswith("in sum.txt")
    assert "n.txt -" in difference(files, SUM, SUM.replace("* abs", "* ")).input
    assert difference(files, SUM, SUM.replace("[abs", "(abs").replace("()]", "())")) is None


def test_the_checker_excuses_another_right_answer_and_no_wrong_one(difference):
    checker = "def check(given, _, got):\n    return sum(map(int, got.split())) == int(given)"
    files = {"1.in": "5\n", "1.out": "2 3\n", "checker.py": checker}
    assert difference(files, "print(0, int(input()))", "print(1, int(input()) - 1)") is None
    assert difference(files, "print(0, int(input()))", "print(2, 3)")


@pytest.mark.parametrize("setting", ["prompts = 'omitted'", "compare = 'included'"])
def test_what_tests_leave_open_binds_a_rewrite_and_not_a_classmate(judge_of, setting):
    judge = judge_of({"1.in": "5\n", "1.out": "5\n", "assignment.toml": setting})
    before, after = "print(input('n? '))", "print(input())"
    assert not verify(before, after, judge).same
    assert Baseline(judge.sandbox, judge.assignment, before, own=False).check(after).same


def test_a_call_that_only_a_hidden_test_makes_is_never_shown(judge_of):
    files = suite("self.assertEqual(top([1, 31337]), 31337)")
    judge = judge_of(files | {"assignment.toml": "hidden = ['test_it']"})
    found = verify(TOP, LAST, judge)
    assert (found.same, found.counterexample) == (False, None)
    ruling = refactoring_gate(judge, TOP).check([LAST])[0]
    assert ruling.detail == "The input comes from a hidden test, so it is not shown."


def test_a_program_cannot_carry_a_hidden_input_into_a_shown_one(judge_of):
    files = {"1.in": "1\n", "1.out": "1\n", "2.in": "zebra\n", "2.out": "zebra\n"}
    judge = judge_of(files | {"assignment.toml": "hidden = ['2']"})
    keeper = "import os\nline = input()\nprint(line, *vars(os).get('kept', ''))\n"
    keeper += "if line.isalpha():\n    os.kept = [line]\n"
    assert "zebra" not in str(refactoring_gate(judge, keeper).check(["print(input())"]))


def test_the_calls_of_a_test_file_can_be_had_as_plain_tests(judge_of):
    judge = judge_of(suite("top([1, 5])", "self.assertRaises(ValueError, top, [])"))
    (test,) = recorded_tests(judge.sandbox, judge.assignment, TOP)
    assert (test.kind, test.given, test.expected) == ("call", "top([1, 5])", "5")
