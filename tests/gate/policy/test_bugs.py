import tomllib
from importlib.resources import files

import pytest

from tests.support import assignment
from unknot.gate.policy.bugs import likely_bugs
from unknot.gate.policy.objections import objection

KINDS = tomllib.loads(files("unknot.gate.policy").joinpath("bugs.toml").read_text("utf-8"))
TASK = assignment([("", "")])
BUGS = {
    "or-constant": "return a == 'y' or 'Y'",
    "bare-value": "if 'x' and 'y' in a:\n g()",
    "joined-values": "return a == ('x' or 'y')",
    "text-as-test": "if 'quit':\n g()",
    "test-twice": "return a == 1 or a == 1",
    "negative-length": "if len(a) < 0:\n g()",
    "text-and-number": "c = input()\nif c == 5:\n g()",
    "wrong-case": "return a.lower() == 'Y'",
    "never-reached": "if a:\n return 1\nelse:\n return 2\nprint(a)",
    "always-one": "while a != 'y' or a != 'n':\n a = g()",
    "never-both": "if a < 0 and a > 100:\n g()",
    "function-not-called": "if a.isdigit:\n g()",
    "repeated-test": "if a >= 50:\n g()\nelif a >= 90:\n h()",
    "same-either-way": "if a:\n g(1)\nelse:\n g(1)",
    "never-runs": "return a\nprint(a)",
    "one-round-loop": "for x in a:\n if x:\n  return True\n else:\n  return False",
    "no-effect": "a.strip()\nreturn a",
    "comparison-for-assignment": "a == 0\nreturn a",
    "call-without-brackets": "a.sort\nreturn a",
    "result-is-none": "b = a.sort()\nreturn b",
    "plus-after-equals": "a =+ 1\nreturn a",
    "assigned-to-itself": "a = a\nreturn a",
    "misspelt-variable": "total = 0\nfor x in a:\n totla = total + x\nreturn total",
    "is-literal": "return a is 'yes'",
    "tuple-test": "assert (a > 0, 'too small')",
    "compared-with-itself": "return a > a",
    "repeated-key": "return {'x': 1, 'x': 2}",
    "repeated-handler": "try:\n g()\nexcept KeyError:\n h()\nexcept KeyError:\n g()",
    "handler-with-or": "try:\n g()\nexcept KeyError or ValueError:\n h()",
    "error-not-raised": "if a:\n ValueError('no')",
    "double-sign": "++a\nreturn a",
    "changed-while-looping": "for x in a:\n if x:\n  a.remove(x)",
    "missing-f": "return '{a} items'",
}


def function(body):
    return "def f(a, b):\n " + body.replace("\n", "\n ") + "\n"


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_is_found_and_may_not_be_tidied_away(name):
    code = function(BUGS[name])
    [bug] = likely_bugs(code)
    assert bug.name == name
    assert not any(f"{{{key}}}" in bug.message for key in ("code", "name", "value", "test"))
    assert "likely bug" in objection(code, function("return g(a)"), TASK)
    assert objection(code, code + "print(1)\n", TASK) is None


@pytest.mark.parametrize(
    "body",
    [
        "return a or 'nobody'",
        "return a > 0 and 'yes' or 'no'",
        "return a != 1 or b != 2",
        "return a >= 0 and a <= 0",
        "if a >= 90:\n g()\nelif a >= 50:\n h()",
        "if g() == 1:\n h()\nelif g() == 1:\n g()",
        "if a:\n g()\nelif b:\n h()\nelse:\n h()",
        "for x in a:\n if x:\n  return x\n  break",
        "for x in a:\n if x:\n  continue\n return x",
        "try:\n a + 1\nexcept TypeError:\n g()",
        "if a:\n b += 1\nelse:\n b = b",
        "side_a = g()\nside_b = side_a\nreturn side_a",
        "import os\nb = os.remove(a)",
        "return '{a} items'.format(a=b)",
        "...",
        "return a < 0 or a > 9",
        "debug = 1\nif a > 0 and debug:\n g()",
        "return a.lower() == 'y'",
        "if a > 9:\n return 1\nif a > 5:\n return 2\nreturn 2",
    ],
)
def test_code_that_only_looks_like_a_bug_is_not_reported(body):
    assert likely_bugs(function(body)) == ()


def test_a_bug_is_quoted_as_the_student_wrote_it():
    [bug] = likely_bugs('é = input()\nif é=="y" or "Y":\n    print(f"{é}")\n')
    assert bug.line == 2 and bug.message.startswith('`é=="y" or "Y"` is always true, because `"Y"`')
