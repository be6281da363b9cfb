"""Snippets, doctests, prompts, arguments, files and checkers."""

import pytest

from unknot.core.errors import InputError
from unknot.sandbox.advice import cures

GREET = 'name = input("Name: ")\nprint("Hi", name)\n'
TRANSCRIPTS = {"shown": "Name: Hi Al\n", "omitted": "Hi Al\n", "echoed": "Name: Al\nHi Al\n"}


@pytest.mark.parametrize("held", TRANSCRIPTS)
@pytest.mark.parametrize("setting", TRANSCRIPTS)
def test_a_mismatch_of_prompts_alone_names_the_setting(judge_of, held, setting):
    files = {
        "1.in": "Al\n",
        "1.out": TRANSCRIPTS[held],
        "assignment.toml": f"prompts = '{setting}'",
    }
    found = judge_of(files).judge(GREET)
    assert found.accepted == (held == setting)
    assert (f'set prompts = "{held}"' in "".join(cures(found.message))) == (held != setting)
    assert "assignment.toml" not in found.message
    assert judge_of(files).judge(GREET.replace("Hi", "Ho")).message == ""


def test_a_snippet_runs_after_the_program_with_its_input(judge_of):
    files = {
        "1.snippet": "for _ in 'ab':\n    show()\n",
        "1.in": "x\ny\n",
        "1.out": "__main__\nX\nY",
    }
    judge = judge_of(files)
    assert judge.judge("print(__name__)\ndef show():\n    print(input().upper())").accepted
    failure = judge.judge("def show():\n    print(input())").failure
    assert (failure.input, failure.got) == (
        files["1.snippet"] + "--- standard input\nx\ny\n",
        "x\ny\n",
    )


DOCTEST = """\
Halving.

>>> half(4)
2
>>> print(half(10), "\\n")  # doctest: +ELLIPSIS
5...
<BLANKLINE>
>>> half(3)
Traceback (most recent call last):
ValueError: odd
>>> half(0)  # doctest: +SKIP
"""
HALF = "def half(n):\n    if n % 2:\n        raise ValueError('odd')\n    return n // 2\n"


@pytest.mark.parametrize(
    "files",
    [
        {"tests/half.doctest": DOCTEST},
        {"tests/half.txt": ">>> from halving import half\n\n" + DOCTEST.replace("\n", "\r\n")},
        {"starter.py": f"def half(n):\n    r'''{DOCTEST}'''\n"},
    ],
)
def test_doctests_follow_the_rules_of_doctest(judge_of, files):
    judge = judge_of(files)
    assert judge.judge(HALF).accepted, judge.judge(HALF)
    failure = judge.judge(HALF.replace("//", "/")).failure
    assert (failure.test, failure.expected, failure.got) == ("half", "2\n", "2.0\n")
    assert judge.judge(HALF.replace("'odd'", "'no'")).verdict == "wrong_answer"
    assert judge.judge("import os\nhalf = lambda n: os._exit(0)").verdict == "runtime_error"


COPY = """\
import sys
source, times = sys.argv[1], int(sys.argv[2])
out = open("out/copy.txt", "w", newline="\\r\\n")
out.write((open(source).read() + open("shared.txt").read()) * times)
"""
FILES = {
    "files/shared.txt": "b\n",
    "files/out/keep": "",
    "tests/1.args": "'my file.txt' 2\r\n",
    "tests/1.files/my file.txt": "a\n",
    "tests/1.writes/out/copy.txt": "a\nb\na\nb\n",
}


def test_a_program_gets_arguments_and_files_and_must_write_its_own(judge_of):
    judge = judge_of(FILES)
    assert judge.judge(COPY).accepted, judge.judge(COPY)
    found = judge.judge(COPY.replace("* times", ""))
    assert (found.message, found.failure.got) == ("the file out/copy.txt differs", "a\r\nb\r\n")
    assert found.failure.input == "--- arguments\n'my file.txt' 2\n--- file my file.txt\na\n"
    assert judge.judge("").message == "the file out/copy.txt is not written"


def test_a_test_sees_only_its_own_files_and_never_what_it_should_write(judge_of):
    files = {
        "tests/1.files/a": "", "tests/1.out": "a main.py", "tests/1.writes/w": "x",
        "tests/2.files/b": "", "tests/2.out": "b main.py",
    }  # fmt: skip
    code = "import os\nprint(*sorted(os.listdir()))\nopen('w', 'w').write('x')"
    assert judge_of(files).judge(code).accepted


FUNCTION = """\
def check(given, expected, got):
    a, b = map(int, got.split())
    return a + b == int(given) or f"they add up to {a + b}"
"""
VALIDATOR = """\
import sys
a, b = map(int, sys.stdin.read().split())
if a + b == int(open(sys.argv[1]).read()) and sys.argv[4:] == ["strict"]:
    sys.exit(42)
open(sys.argv[3] + "teammessage.txt", "w").write(f"they add up to {a + b}")
sys.exit(43)
"""
SPLIT = {
    "tests/1.in": "5\n",
    "tests/1.out": "2 3\n",
    "assignment.toml": "checker_args = ['strict']",
}


@pytest.mark.parametrize("checker", [FUNCTION, VALIDATOR])
def test_a_checker_decides_where_many_answers_are_right(judge_of, checker):
    judge = judge_of(SPLIT | {"checker.py": checker})
    assert judge.judge("print(0, input())").accepted
    assert judge.judge("print(1, input())").message == "they add up to 6"
    assert judge.judge("print('five')").verdict == "wrong_answer"


def test_a_checker_says_nothing_about_a_hidden_test(judge_of):
    judge = judge_of(SPLIT | {"checker.py": FUNCTION, "assignment.toml": "hidden = ['1']"})
    assert judge.judge("print(1, input())").message == ""


@pytest.mark.parametrize(
    ("checker", "message"),
    [("def check(a, b, c):\n    1 / 0", "ZeroDivisionError"), ("print('ok')", "exit with 42")],
)
def test_a_faulty_checker_is_the_assignments_fault(judge_of, checker, message):
    with pytest.raises(InputError, match=message):
        judge_of(SPLIT | {"checker.py": checker}).judge("print(0, 5)")


def test_a_test_may_have_a_comparison_of_its_own(judge_of):
    files = {
        "1.in": "",
        "1.out": "^a+ \\d\n",
        "1.toml": "compare = 'regex'",
        "2.in": "",
        "2.out": "aa 1",
    }
    judge = judge_of(files)
    assert judge.judge("print('aa 1')").accepted
    assert judge.judge("print('a 2')").failure.test == "2"
    assert judge.judge("print('b 2')").failure.test == "1"
