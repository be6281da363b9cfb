"""Tests that are more than input and output, and CodeRunner's questions."""

from dataclasses import replace

import pytest

from unknot.core.errors import InputError
from unknot.course.folder import load_assignment

SUITE = "import helper, calc\ndef test_it():\n    assert calc.add(1, 2) == helper.THREE\n"
EVERY_KIND = {
    "assignment.toml": "# ours\nhidden = ['2']\n",
    "checker.py": "def check(given, expected, got): return True",
    "files/words.txt": "a",
    "tests/1.snippet": "print(1)",
    "tests/1.in": "x",
    "tests/1.out": "1",
    "tests/2.args": "'a b' c",
    "tests/2.files/in/a.bin": b"\xff",
    "tests/2.writes/b.txt": "b",
    "tests/2.toml": "ignore_case = true",
    "tests/3.doctest": ">>> 1\n1\n",
    "tests/more.txt": ">>> 2\n2\n",
    "tests/test_calc.py": SUITE,
    "tests/helper.py": "THREE = 3",
    "calc.py": "# the instructor's own\n",
}


@pytest.mark.parametrize("packing", ["folder", "zip"])
def test_every_kind_of_test_comes_through_unchanged(desk, packing):
    original = load_assignment(folder := desk.folder(EVERY_KIND, "given"))
    tests = folder if packing == "folder" else desk.zip(EVERY_KIND, "given.zip")
    for _ in range(2):
        assert desk.run(desk.folder({"ann.py": "x = 1\n"}), tests=tests).assignments[0].tests == 5
    imported = load_assignment(desk.course / "hw")
    assert imported.tests[:-1] == original.tests[:-1]
    assert replace(imported.tests[-1], files=()) == replace(original.tests[-1], files=())
    assert (imported.files, imported.checker) == (original.files, original.checker)
    assert (imported.settings.module, desk.skipped) == ("calc", {})
    assert "hw/calc.py" not in desk.snapshot()


def test_a_gradescope_autograder_is_an_assignment(desk):
    files = {"run_autograder": "", "tests/test_calc.py": SUITE, "solution/calc.py": "add = max\n"}
    assert desk.run(desk.zip(files | {"tests/helper.py": ""})).layout == "autograder"
    assignment = load_assignment(desk.course / "hw")
    assert (assignment.settings.module, assignment.reference) == ("calc", "add = max\n")


def question(name, kind="python3", more="", tests=""):
    return f"""<question type="coderunner"><name><text>{name}</text></name>
    <questiontext><text><![CDATA[<p>Is a &lt; b?</p>]]></text></questiontext>
    <coderunnertype>{kind}</coderunnertype>{more}<testcases>{tests}</testcases></question>"""


def case(code, stdin, expected, display="SHOW"):
    parts = {"testcode": code, "stdin": stdin, "expected": expected, "display": display}
    inner = "".join(f"<{tag}><text>{text}</text></{tag}>" for tag, text in parts.items())
    return f"<testcase>{inner}</testcase>"


ASK = "def ask():\n    print(input('? ') + open('end.txt').read())\n"
TESTS = case("ask()", "a", "? a\na!") + case(
    "print('input' in __student_answer__)", "", "True", "HIDE"
)
BANK = "".join(
    [
        '<?xml version="1.0"?>\n<quiz><question type="category"/>',
        question("Q 1", "python3_w_input", tests=TESTS + '<file name="end.txt">IQ==</file>'),
        question("Q 1", more="<grader>RegexGrader</grader>", tests=case("", "5", "^5.6$")),
        question("In C", "c_function"),
        question("Own", more="<template>{{ STUDENT_ANSWER }}</template>"),
        '<question type="essay"><name><text>Why</text></name></question></quiz>',
    ]
)


def test_coderunner_questions_are_judged_or_refused_by_name(desk, runtime):
    desk.run(desk.folder({"bank.xml": "\ufeff" + BANK.replace("\n", "\r\n")}) / "bank.xml")
    first, second = (load_assignment(desk.course / name) for name in ("q-1", "q-1-2"))
    assert (first.statement, [test.hidden for test in first.tests]) == (
        "Is a < b?\n",
        [False, True],
    )
    assert runtime.judge_for(first).judge(ASK).accepted
    assert runtime.judge_for(second).judge("print(4, input(), 6, 7, sep='\\n')").accepted
    causes = {"In C": "its type is c_function", "Own": "template of its own", "Why": "essay"}
    assert all(cause in desk.skipped.pop(name) for name, cause in causes.items())
    assert not desk.skipped


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BANK[:-9], "not valid XML"),
        ('<!DOCTYPE quiz [<!ENTITY a "b">]><quiz>&a;</quiz>', "DOCTYPE"),
        (f"<quiz>{question('C', 'c_program')}</quiz>", "no question of a supported type"),
        ("<html/>", "no Moodle XML"),
        (BANK.replace("python3<", "c<").replace("end.txt", "../x"), "no question of a supported"),
    ],
)
def test_a_bank_that_cannot_be_used_names_the_cause(desk, text, cause):
    with pytest.raises(InputError, match=cause):
        desk.run(desk.folder({"bank.xml": text}) / "bank.xml")
    assert not desk.course.exists()
