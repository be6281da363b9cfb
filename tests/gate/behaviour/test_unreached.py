"""The safety net. `RARE` is true for no input that the gate can find."""

import zlib

import pytest

from tests.support import assignment, rows, unknot, write_files
from unknot.gate.verify import verify

TESTS = [("3\n", "6\n"), ("7\n", "14\n")]
HEAD = "import zlib\nn = int(input())\ncode = zlib.crc32(str(n).encode())\n"
RARE = "code + 5 == 60000"
SHOW = "print(2 * n)\n"


@pytest.fixture
def unreached(runtime):
    def compare(before, after, task=None):
        found = verify(HEAD + before, HEAD + after, runtime.judge_for(task or assignment(TESTS)))
        assert found.counterexample is None and found.same == (not found.unreached)
        return " ".join(found.notes)

    return compare


BRANCH = f"if {RARE}:\n    print('rare')\n"
HANDLER = f"try:\n    {SHOW}except MemoryError:\n    print('full')\n"
TOUCHED = {
    "a deleted branch": (BRANCH + SHOW, SHOW, "line 5 never runs"),
    "a changed branch": (BRANCH + SHOW, BRANCH.replace("rare", "odd") + SHOW, "line 5 never runs"),
    "a changed condition": (BRANCH + SHOW, BRANCH.replace("5", "6") + SHOW, "is never true"),
    "a dropped guard": (f"if not {RARE}:\n    {SHOW}", SHOW, "is never true"),
    "a dropped operand": (
        f"print(2 * n + (n == 9 or {RARE}))", "print(2 * n + (n == 9))", "never true",
    ),
    "a side of a conditional": (
        f"print(0 if {RARE} else 2 * n)", f"print(1 if {RARE} else 2 * n)",
        "`0` is never reached",
    ),
    "a sign that differs only where no input goes": (
        f"print(2 * n + (code % 5 == 4 + ({RARE})))", f"print(2 * n + (code % 5 >= 4 + ({RARE})))",
        "never has its sides in every order",
    ),
    "one in an f-string": (f"print(f'{{0 if {RARE} else 2 * n}}')", SHOW, "`0` is never reached"),
    "an added branch": (SHOW, BRANCH + SHOW, "In the new version, line 5 never runs"),
    "a deleted handler": (HANDLER, SHOW, "line 7 never runs"),
    "the body of its try": (HANDLER, HANDLER.replace("2 * n", "n + n"), "line 7 never runs"),
    "a type of a handler": (
        f"try:\n    1 / n\nexcept (ZeroDivisionError, OSError):\n    print()\n{SHOW}",
        f"try:\n    1 / n\nexcept ZeroDivisionError:\n    print()\n{SHOW}",
        "`OSError` is never reached",
    ),
    "an assert": (f"assert not {RARE}\n{SHOW}", SHOW, "is never true"),
    "what only unrun code reads": (
        f"limit = 5\nif {RARE}:\n    print(limit)\n{SHOW}",
        f"limit = 6\nif {RARE}:\n    print(limit)\n{SHOW}",
        "line 6 never runs",
    ),
    "an import that it needs": (
        f"import os\nif {RARE}:\n    print(os.sep)\n{SHOW}",
        f"if {RARE}:\n    print(os.sep)\n{SHOW}",
        "line 6 never runs",
    ),
    "an import that eval may need": (
        "from math import pi\nprint(eval('2 * n'))", "print(eval('2 * n'))", "`eval` may use `pi`",
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", TOUCHED)
def test_a_change_to_what_no_input_ran_is_named(unreached, name):
    before, after, expected = TOUCHED[name]
    assert expected in unreached(before, after)


SIGN = "if n > 0:\n    print(2 * n)\nelif n < 0:\n    print('-')\n{}:\n    print(0)\n"
LEFT_ALONE = {
    "code beside it": (BRANCH + SHOW, BRANCH + "print(n + n)\n"),
    "a mirrored condition": (BRANCH + SHOW, BRANCH.replace(RARE, "not 60000 != code + 5") + SHOW),
    "a settled condition": (SIGN.format("elif n == 0"), SIGN.format("else")),
    "code after a return": (f"def f():\n    return\n    print(n)\nf()\n{SHOW}", SHOW),
}


@pytest.mark.parametrize("name", LEFT_ALONE)
def test_other_changes_pass(unreached, name):
    assert unreached(*LEFT_ALONE[name]) == ""


def test_a_test_that_takes_many_steps_reaches_its_code(runtime):
    code = "n = int(input())\nfor _ in range(60_000):\n    pass\nprint({})\n"
    found = verify(code.format("2 * n"), code.format("n + n"), runtime.judge_for(assignment(TESTS)))
    assert found.same and found.inputs_tried > 10


def test_the_lines_that_are_named_do_not_depend_on_a_hidden_test(unreached):
    spy = f"if code == {zlib.crc32(b'734519')}:\n    n += 0\n" + BRANCH + SHOW
    told = {
        unreached(spy, SHOW, assignment([*TESTS, (f"{n}\n", f"{2 * n}\n")], hidden=[3]))
        for n in (734519, 734520)
    }
    assert len(told) == 1


def test_the_command_says_so_in_text_and_in_json(tmp_path):
    files = {"a.py": HEAD + BRANCH + SHOW, "b.py": HEAD + SHOW, "t/1.in": "3\n", "t/1.out": "6\n"}
    write_files(tmp_path, files)
    done = unknot("verify", "a.py", "b.py", "-a", "t", cwd=tmp_path)
    assert done.returncode == 1 and done.stdout.startswith("Not checked")
    [row] = rows(unknot("verify", "a.py", "b.py", "-a", "t", "--json", cwd=tmp_path))
    assert not row["same"]
    assert {"version": "before", "start": 5, "end": 5, "text": "line 5 never runs"} in row[
        "unreached"
    ]
