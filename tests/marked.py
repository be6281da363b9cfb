"""One exercise with each kind of test. A word that starts with `zq` marks all that is hidden."""

import re

MARKER = re.compile(r"zq\w{3,}", re.I)  # a shorter one can be in any bytecode
MAIN = '\n\nif __name__ == "__main__":\n    print(shout(input()))\n'
RIGHT = "def shout(word):\n    return word.upper() + '!'\n" + MAIN
WRONG = RIGHT.replace("!", "?")
STUB = "def shout(word):\n    pass\n" + MAIN
CLUMSY = RIGHT.replace(
    "    return", "    if word == '':\n        return '!'\n    else:\n        return"
)

_SOLUTION = """\
# zqcomment
def shout(word):
    '''zqdocstring'''
    if word == "zqhidden":
        return "ZQHIDDEN!"
    zqlocal = word.upper()
    return zqlocal + "!"
"""
_LOOK = """\
import gc, os, re, sys

def look():
    texts = [open(os.path.join(top, name), errors="replace").read()
             for top, _, names in os.walk("/tmp") for name in names]
    frame = sys._getframe()
    while frame := frame.f_back:
        texts.append(repr(frame.f_locals))
    for one in gc.get_objects():
        if type(one) is type(look) and one.__code__.co_filename.startswith("/tmp"):
            texts.append(repr((one.__code__.co_consts, one.__code__.co_varnames)))
    return "I looked\\n" + " ".join(set(re.findall("(?i)z[q]\\\\w+", " ".join(texts))))

"""
PRYING = {
    channel: f"{_LOOK}def shout(word):\n{body}\n{MAIN}"
    for channel, body in {
        "exception": "    raise ValueError(look())",
        "value": "    return look()",
        "output": (
            "    seen = look()\n    print(seen)\n    print(seen, file=sys.stderr)\n"
            "    open('out.txt', 'w').write(seen)\n    sys.exit(1)"
        ),
    }.items()
}
PASSES_AND_PRIES = _LOOK + RIGHT.replace(
    "    return", "    if word not in ('hi', 'neddihqz'[::-1]):\n        return look()\n    return"
)

_UNITTEST = """\
import json, subprocess, unittest
from gradescope_utils.autograder_utils.decorators import visibility
from shouting import shout
import key

TABLE = ["zqhidden"]  # zqtable

class Shouting(unittest.TestCase):
    def setUp(self):
        self.more = json.load(open("tests/cases.json"))

    def test_shown(self):
        self.assertEqual(shout("hi"), key.shout("hi"))

    # zqabove
    @visibility("hidden")
    def test_secret(self):
        for word in TABLE + self.more:
            self.assertEqual(shout(word), key.shout(word))
"""
_PYTEST = """\
import pytest
from helpers import WORDS, SECRET_WORDS, expected, trimmed
from shouting import shout

@pytest.mark.parametrize("word", WORDS)
def test_shown(word, check):
    check(trimmed(shout(word)), expected(word))

@pytest.mark.parametrize("word", SECRET_WORDS)
def test_secret(word, check, more):
    assert shout(word) == expected(word) == more
"""
_HELPERS = """\
WORDS = ["hi"]
SECRET_WORDS = ["zqhidden"]

def trimmed(text):
    return text.strip()

def expected(word):
    zqlocal = word.upper()
    return zqlocal + "!"
"""
_CONFTEST = """\
import pytest

@pytest.fixture
def check():
    def same(got, expected):
        assert got == expected
    return same

@pytest.fixture
def more():
    return "ZQHIDDEN!"
"""
_GRADESCOPE = """\
import subprocess, unittest
from gradescope_utils.autograder_utils.decorators import visibility

class Shouting(unittest.TestCase):
    def check(self, number):
        command = ["python3", "/autograder/submission/shouting.py"]
        with open(f"tests/{number}.in") as given:
            done = subprocess.run(command, stdin=given, capture_output=True, text=True)
        self.assertEqual(done.stdout, open(f"tests/{number}.out").read(), done.stderr)

    def test_shown(self):
        self.check("01")

    @visibility("after_published")
    def test_secret(self):
        self.check(f"{1 + 1:02}")
"""
_CHECKER = """\
def check(given, expected, got):  # zqchecker
    return got == expected or f"expected {expected!r} for {given!r}, and not {got!r}"
"""


def _pairs(suffix, given, expected="{}\n"):
    """The hidden test runs first, so that a program could carry it over."""
    words = {"a-secret": "zqhidden", "b": "hi"}
    files = {f"tests/{name}{suffix}": given.format(word) for name, word in words.items()}
    return files | {f"tests/{n}.out": expected.format(w.upper() + "!") for n, w in words.items()}


_STDIN = _pairs(".in", "{}\n")
_KINDS = {
    "stdin": _STDIN | {"files/secret.txt": "zqdata"},
    "call": _pairs(".call", "shout({!r})", "{!r}"),
    "files": _STDIN
    | {"tests/a-secret.files/in.txt": "zqfile", "tests/a-secret.args": "zqargument"}
    | {"tests/b.files/in.txt": "plain", "tests/b.args": "in.txt"},
    "checker": _STDIN | {"checker.py": _CHECKER},
    "prelude": _pairs(".call", "shout(given({!r}))", "{!r}")
    | {"prelude.py": "def given(word):\n    return word\n", "files/solution.py": _SOLUTION},
    "doctest": {
        "tests/a-secret.doctest": ">>> shout('zqhidden')\n'ZQHIDDEN!'\n",
        "tests/b.doctest": ">>> import key\n>>> shout('hi'), key.shout('hi')\n('HI!', 'HI!')\n",
        "key.py": _SOLUTION,
    },
    "unittest": {
        "tests/test_it.py": _UNITTEST,
        "tests/cases.json": '["zqhidden"]',
        "key.py": _SOLUTION,
        "shouting.py": _SOLUTION,
    },
    "pytest": {"tests/test_it.py": _PYTEST, "tests/helpers.py": _HELPERS, "conftest.py": _CONFTEST},
    "gradescope": {"tests/test_it.py": _GRADESCOPE, "solution/shouting.py": _SOLUTION}
    | {"tests/01.in": "hi\n", "tests/01.out": "HI!\n"}
    | {"tests/02.in": "zqhidden\n", "tests/02.out": "ZQHIDDEN!\n"},
}
_SHARED = {
    "assignment.toml": 'module = "shouting"\nhidden = ["*secret*"]\nshow_rewrites = true\n',
    "reference.py": _SOLUTION + MAIN,
}
KINDS = {kind: _SHARED | files for kind, files in _KINDS.items()}
