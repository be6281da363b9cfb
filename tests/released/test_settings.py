"""The settings that release d7d057e wrote open, and their hand-written likenesses do not."""

import shutil
from pathlib import Path

import pytest

from tests.support import write_files
from unknot.authoring.check_rules import check_rules
from unknot.core.errors import InputError
from unknot.course.folder import load_assignment

WRITTEN = Path(__file__).parents[1] / "data/released/d7d057e/settings"


@pytest.mark.parametrize(
    ("name", "chosen", "hidden"),
    [
        ("no-date", "tips", [False, True]),
        ("date-cleared", "nothing", [False, True]),
        ("default-chosen", "rules", [False]),
    ],
)
def test_what_the_form_saved_with_no_date_stays_released(name, chosen, hidden):
    task = load_assignment(WRITTEN / name)
    assert (task.settings.before_release, task.settings.limit()) == (chosen, "everything")
    assert [test.hidden for test in task.tests] == hidden
    assert [flaw.name for flaw in check_rules(task)] == ["no-release"]


def test_the_bans_that_the_form_split_up_hold():
    settings = load_assignment(WRITTEN / "bans").settings
    assert settings.forbid == ("sum", "sorted", "max", "min", "math")
    assert "Pow" in settings.forbid_syntax


def test_an_inferred_level_keeps_its_lists():
    settings = load_assignment(WRITTEN / "init").settings
    assert (settings.level, settings.allow) == ("built-ins", ("IfExp", "ListComp"))
    assert settings.allow_imports == ("collections", "math", "os")


def test_a_kattis_problem_with_no_secret_data_opens():
    tests = load_assignment(WRITTEN / "kattis").tests
    assert [test.name for test in tests if not test.hidden] == ["01", "generated-01", "sample-1"]


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("no-date", {"assignment.toml": 'before_release = "tips"\n'}),
        ("no-date", {"assignment.toml": 'title = "Lab"\n\nbefore_release = "tips"  # soon\n'}),
        ("no-date", {"assignment.toml": 'version = 1\ntitle = "Lab"\nbefore_release = "tips"\n'}),
        ("no-date", {"tests/big.in": "9", "tests/big.out": "18"}),
        ("kattis", {"tests/secret1.in": "9", "tests/secret1.out": "18"}),
        ("kattis", {"assignment.toml": 'hidden = ["secret-*", "big"]'}),
    ],
)
def test_a_hand_written_protection_that_would_not_hold_is_refused(tmp_path, name, files):
    folder = write_files(shutil.copytree(WRITTEN / name, tmp_path / name), files)
    with pytest.raises(InputError, match=r"`release` is not|matches no test"):
        load_assignment(folder)
