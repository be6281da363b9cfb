import pytest

from tests.support import write_files
from unknot.core.errors import InputError
from unknot.course.folder import load_assignment


def test_tests_are_read_as_people_save_them(tmp_path):
    files = {
        "Assignment.toml": '\ufeffhidden = ["Secret*"]\r\n',
        "Tests/10.IN": "\ufeffa\r\n",
        "Tests/10.ans": "b\r\n",
        "Tests/2.call": "f(1)\r\n\r\n",
        "Tests/2.out": "\ufeff[1]\r\n",
        "Tests/secret.in": "",
        "Tests/secret.out": "",
        "Tests/._2.call": b"\xff",
        "Tests/notes.txt": "",
    }
    tests = load_assignment(write_files(tmp_path, files)).tests
    assert [(t.name, t.kind, t.given, t.expected, t.hidden) for t in tests] == [
        ("2", "call", "f(1)\n\n", "[1]\n", False),
        ("10", "input", "a\n", "b\n", False),
        ("secret", "input", "", "", True),
    ]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"2.in": ""}, "no 2.out"),
        ({"2.out": ""}, "no 2.in"),
        ({"1.ans": ""}, "same test"),
        ({"1.in": b"\x81"}, "UTF-8"),
        ({"2.call": "f(", "2.out": "1"}, "not valid Python"),
        ({"2.call": "f()", "2.out": "hello"}, "must be a Python literal"),
        ({"assignment.toml": "timelimit = 1"}, "timelimit: unknown key"),
        ({"assignment.toml": "compare = "}, "not valid TOML"),
        ({"assignment.toml": "version = 2"}, "version"),
        ({"assignment.toml": "forbid_syntax = ['listcomp']"}, "as ListComp is"),
        ({"prelude.py": "def"}, "prelude.py: line 1"),
        ({"test_it.py": "", "1.in": None}, "holds no tests"),
    ],
)
def test_a_faulty_assignment_names_its_fault(tmp_path, files, message):
    base = {} if None in files.values() else {"1.in": "", "1.out": ""}
    write_files(tmp_path, base | {name: text for name, text in files.items() if text is not None})
    with pytest.raises(InputError, match=message):
        load_assignment(tmp_path)


def test_starter_code_and_statement_are_read_and_change_the_digest(tmp_path):
    bare = load_assignment(write_files(tmp_path, {"tests/1.in": "", "tests/1.out": ""}))
    started = load_assignment(write_files(tmp_path, {"Starter.py": "def f(x):\r\n"}))
    stated = load_assignment(write_files(tmp_path, {"statement.md": "\ufeffAdd them.\r\n"}))
    assert (stated.starter, stated.statement) == ("def f(x):\n", "Add them.\n")
    assert len({bare.digest, started.digest, stated.digest}) == 3
