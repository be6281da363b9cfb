"""`unknot refactor` with samples in place of tests."""

import pytest

from tests.support import rows, unknot, write_files
from unknot.authoring.own_reference import OWN_REFERENCE, refactor_alone, without_tests
from unknot.authoring.samples import read_samples, unanswered
from unknot.core.errors import InputError
from unknot.core.settings import load_settings
from unknot.core.source import Source
from unknot.course.assignment import Kind
from unknot.loop.runtime import Runtime

TOTAL = "total = 0\nfor word in input().split():\n    total += int(word)\nprint(total)\n"
EVEN = "def even(n):\n    if n % 2 == 0:\n        return True\n    else:\n        return False\n"


@pytest.fixture
def by_rules():
    with Runtime(load_settings(refactor={"sources": ["rules"]})) as runtime:
        yield runtime


def test_a_program_and_a_sample_get_a_suggestion_that_says_so(tmp_path):
    write_files(tmp_path, {"a.py": TOTAL, "sample.txt": "\ufeff1 2 3\r\n"})
    flags = ["--input", "sample.txt", "--sources", "rules", "--json"]
    [row] = rows(unknot("refactor", tmp_path / "a.py", *flags, cwd=tmp_path))
    assert (row["status"], row["notes"]) == ("improved", [OWN_REFERENCE])
    assert "sum(" in row["code"] and row["inputs_tried"] > 100
    [row] = rows(unknot("refactor", "a.py", *flags, "--level", "loops-and-ifs", cwd=tmp_path))
    assert row["status"] == "unchanged"


@pytest.mark.parametrize("flags", [[], ["-a", ".", "--call", "f()"]])
def test_it_takes_either_tests_or_samples(flags):
    done = unknot("refactor", "a.py", *flags)
    assert done.returncode == 2 and "-a DIR, or samples" in done.stderr


def test_lines_that_no_input_reaches_are_named(by_rules):
    code = EVEN + EVEN.replace("even", "spare")
    answer = refactor_alone(Source(code), without_tests(read_samples([], ["even(4)"])), by_rules)
    assert "return n % 2 == 0" in answer.code and EVEN.replace("even", "spare") in answer.code
    assert "never run" in answer.notes[-1]


@pytest.mark.parametrize(
    ("code", "kind", "given", "message"),
    [
        (TOTAL, Kind.INPUT, "one\n", "(?s)gets runtime error on 1.*ValueError"),
        ("import os\nprint(os.urandom(9))", Kind.INPUT, "", "another result each time"),
        ("open(1, 'wb').write(b'\\xff')", Kind.INPUT, "", "not UTF-8"),
        (EVEN, Kind.CALL, "map(even, [1])", "no literal"),
        (EVEN, Kind.CALL, "odd(1)", "NameError"),
        ("print(", Kind.INPUT, "", "line 1"),
    ],
)
def test_a_sample_with_no_answer_is_refused_with_the_cause(by_rules, code, kind, given, message):
    with pytest.raises(InputError, match=message):
        refactor_alone(Source(code), without_tests([unanswered("1", kind, given)]), by_rules)
