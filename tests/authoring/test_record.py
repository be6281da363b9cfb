"""`unknot init` and `unknot record`."""

import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import rows, unknot, write_files
from unknot.authoring.recording import USES_RANDOM, record
from unknot.authoring.samples import read_samples
from unknot.authoring.starting import start
from unknot.core.errors import InputError
from unknot.course.folder import load_assignment
from unknot.course.rules import Level

GRADE = """\
mark = int(input())
if mark >= 70:
    print("distinction")
elif mark >= 40:
    print("pass")
else:
    print("fail")
"""
LARGEST = "def largest(xs):\n    if not xs:\n        return None\n    return max(xs)\n"


def files(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_from_a_solution_and_one_sample_to_tests_that_catch_slips(tmp_path, runtime):
    write_files(tmp_path, {"mine.py": GRADE, "sample.txt": "55\r\n"})
    lab = tmp_path / "lab"
    started = unknot("init", lab, "--reference", tmp_path / "mine.py", "--level", "built-ins")
    assert "unknot record" in started.stdout
    [row] = rows(unknot("record", lab, "--input", tmp_path / "sample.txt", "--json"))
    assert row["written"][0] == {
        "name": "01",
        "input": "55\n",
        "output": "pass\n",
        "generated": False,
    }
    assert row["uncovered"] == []
    task = load_assignment(lab)
    assert (task.settings.title, task.settings.level) == ("lab", Level.BUILT_INS)
    judge = runtime.judge_for(task)
    assert judge.judge(GRADE).accepted
    for slip in (">= 70", "> 70"), (">= 40", "> 40"), (">= 40", ">= 39"), ("fail", "Fail"):
        assert not judge.judge(GRADE.replace(*slip)).accepted
    assert [test.given for test in task.tests if "-" in test.given] == []
    [row] = rows(unknot("check", lab, "--json"))
    assert row == {"assignment": str(lab), "ok": True, "tests": len(task.tests), "findings": []}
    before = files(lab)
    assert record(lab, read_samples([tmp_path / "sample.txt"], []), runtime).written == ()
    assert files(lab) == before


def test_an_odd_input_is_taken_only_for_its_own_branch_and_is_pointed_out(tmp_path, runtime):
    write_files(tmp_path, {"reference.py": LARGEST + "def spare():\n    return 1\n"})
    done = record(tmp_path, read_samples([], ["largest([3, 9])"]), runtime)
    assert [(t.input.strip(), t.output) for t in done.written[:2]] == [
        ("largest([3, 9])", "9\n"),
        ("largest([])", "None\n"),
    ]
    assert done.notes[:-1] == ("generated-01 has something empty, which no sample has.",)
    assert len({test.output for test in done.written}) == 8
    assert done.uncovered == ("line 6 never runs",)


def test_a_validator_keeps_inputs_out(tmp_path, runtime):
    validator = "def valid(given):\n    return int(given) < 70\n"
    write_files(tmp_path, {"reference.py": GRADE, "validator.py": validator, "tests/a.in": "55"})
    assert record(tmp_path, [], runtime, most=3).uncovered == ("line 3 never runs",)


def test_a_hidden_sample_feeds_no_visible_test(tmp_path, runtime):
    settings = 'hidden = ["secret*"]'
    write_files(tmp_path, {"reference.py": GRADE, "assignment.toml": settings, "secret.in": "55"})
    assert [test.name for test in record(tmp_path, [], runtime).written] == ["secret"]
    assert (tmp_path / "secret.out").read_text() == "pass\n"


def test_samples_of_other_kinds_get_their_output(tmp_path, runtime):
    code = "import random, sys\ndef twice(n):\n    return 2 * n\nprint(sys.argv[1:])\n"
    given = {"tests/a.args": "x 'y z'", "tests/b.snippet": "print(twice(4))"}
    done = record(write_files(tmp_path, {"reference.py": code, **given}), [], runtime, most=0)
    assert [test.output for test in done.written] == ["['x', 'y z']\n", "[]\n8\n"]
    assert done.notes == (USES_RANDOM,)


def test_what_a_test_expects_changes_only_on_request(tmp_path, runtime):
    tests = {"tests/01.in": "55", "tests/01.ans": "ok", "tests/02.in": "5"}
    before = files(write_files(tmp_path, {"reference.py": GRADE, **tests}))
    with pytest.raises(InputError, match=r"wrong answer on test 01.*--update"):
        record(tmp_path, [], runtime)
    assert files(tmp_path) == before
    record(tmp_path, [], runtime, most=0, update=True)
    assert files(tmp_path) == before | {"tests/01.ans": b"pass\n", "tests/02.out": b"fail\n"}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "no reference.py"),
        ({"reference.py": GRADE}, "no sample"),
        ({"reference.py": GRADE, "tests/1.in": "5", "tests/2.in": "five"}, "runtime error on 2"),
    ],
)
def test_nothing_is_written_unless_all_is_well(tmp_path, runtime, given, message):
    before = files(write_files(tmp_path, given))
    with pytest.raises(InputError, match=message):
        record(tmp_path, [], runtime)
    assert files(tmp_path) == before


def test_init_adds_to_a_folder_of_tests_and_replaces_nothing(tmp_path):
    write_files(tmp_path, {"lab/01.in": "5", "lab/01.out": "fail", "a.py": GRADE, "b.py": LARGEST})
    lab = tmp_path / "lab"
    assert start(lab, tmp_path / "a.py", None, None).has_tests
    before = files(lab)
    assert start(lab, tmp_path / "a.py", None, None).created == ()
    for reference, level in (tmp_path / "b.py", None), (None, Level.BUILT_INS):
        with pytest.raises(InputError, match="is there already"):
            start(lab, reference, tmp_path / "b.py", level)
    assert files(lab) == before


def test_each_line_that_the_template_offers_is_a_setting(tmp_path):
    start(write_files(tmp_path, {"secret.in": "5", "secret.out": "fail"}), None, None, None)
    lines = (tmp_path / "assignment.toml").read_text().splitlines()
    text = "\n".join(line.removeprefix("# ") for line in lines if " = " in line)
    (tmp_path / "assignment.toml").write_text(text)
    assert load_assignment(tmp_path).settings.model_fields_set == tomllib.loads(text).keys()


@pytest.mark.parametrize(
    ("code", "has_layout"),
    [
        (
            "while n := int(input()):\n    print(n > 9)\n",
            lambda rows: rows.index(0) == len(rows) - 1,
        ),
        (
            "for _ in range(int(input())):\n    print(int(input()) > 9)\n",
            lambda rows: rows[0] == len(rows) - 1,
        ),
    ],
    ids=["sentinel", "count"],
)
def test_the_reference_settles_how_one_sample_is_laid_out(tmp_path, runtime, code, has_layout):
    write_files(tmp_path, {"reference.py": code, "tests/1.in": "3\n5\n7\n0\n"})
    inputs = [test.input for test in record(tmp_path, [], runtime, most=3).written]
    assert len(inputs) > 1
    assert [text for text in inputs if not has_layout(list(map(int, text.split())))] == []


def test_two_recordings_at_once_lose_no_test(tmp_path, runtime):
    write_files(tmp_path, {"reference.py": LARGEST})
    calls = [f"largest([{n}])" for n in range(3)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda call: record(tmp_path, read_samples([], [call]), runtime, 0), calls))
    tests = load_assignment(tmp_path).tests
    assert sorted((t.code, t.expected) for t in tests) == [(calls[n], f"{n}\n") for n in range(3)]
