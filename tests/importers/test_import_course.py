import csv
import json
import shutil
import stat
import subprocess
import sys
import zipfile

import pytest
import typer
from typer.testing import CliRunner

from unknot.cli.importing import import_course
from unknot.core.errors import InputError, LimitError
from unknot.course.folder import load_assignment
from unknot.importers.keys import open_keys

A, B, C = "print(1)\n", "print(2)\n", "print(3)\n"
TESTS = {"01.in": "5\n", "01.out": "1\n"}
KILL_AT_STEP = """
import os, sys
from pathlib import Path
from unknot.importers import run, staging
left = int(sys.argv[3])
def count(event, arguments):
    global left
    if event in ("os.rename", "ctypes.dlsym") and (left := left - 1) < 0:
        os.kill(os.getpid(), 9)
if sys.argv[4] == "renames":
    staging._exchange = lambda *_: False
sys.addaudithook(count)
run.import_export(Path(sys.argv[1]), Path(sys.argv[2]), run.ImportOptions("hw"), print)
"""


def link():
    member = zipfile.ZipInfo("link.py")
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


@pytest.mark.parametrize(
    "name", ["../out.py", "a/../../out.py", "..\\o.py", "/o.py", "C:/o.py", link()]
)
def test_an_archive_that_leaves_its_folder_is_refused_whole(desk, name):
    export = desk.zip({"ann.py": A, name: B})
    with pytest.raises(InputError, match="refused"):
        desk.run(export)
    assert list(desk.root.iterdir()) == [export]


def test_an_archive_past_the_size_limit_is_refused(desk):
    with pytest.raises(LimitError, match="limit of 1 MiB"):
        desk.run(desk.zip({"ann.py": A, "big": bytes(2**20)}), max_unpacked=2**20)


def test_a_cut_off_archive_is_refused(desk):
    export = desk.zip({"ann.py": A})
    export.write_bytes(export.read_bytes()[:-30])
    with pytest.raises(InputError, match="cannot unpack"):
        desk.run(export)


def test_an_earlier_attempt_that_arrives_later_takes_its_place(desk):
    for number, files in enumerate([{"a_1_30_x.py": A}, {"a_1_10_x.py": A, "a_1_20_x-1.py": B}]):
        desk.run(desk.folder(files, f"export{number}"), assignment="hw")
    assert desk.histories() == [[A, B, A]]


def test_without_times_new_work_goes_last_and_line_ends_are_nothing_new(desk):
    for code in (B, A, B.replace("\n", "\r\n")):
        desk.run(desk.folder({"ann.py": code}))
    assert desk.histories() == [[B, A]]


def test_an_instructors_own_files_survive(desk):
    desk.run(desk.folder({"a_1_10_x.py": A}))
    (author,) = desk.course.glob("hw/submissions/*")
    (author / "02.py").write_text(C)
    (author / "notes.txt").write_text("kept")
    desk.run(desk.folder({"a_1_20_x-1.py": B}))
    assert desk.histories() == [[A, C, B]]
    assert (author / "notes.txt").read_text() == "kept"


@pytest.mark.parametrize("lost", ["course", "course.keys/ledger.sqlite"])
def test_the_key_alone_keeps_pseudonyms_stable(desk, lost):
    export = desk.folder({"a_1_10_x.py": A, "a_1_20_x-1.py": B, "a_1_30_x-2.py": A})
    desk.run(export)
    before = desk.snapshot()
    shutil.move(desk.root / lost, desk.root / "lost")
    desk.run(export)
    assert desk.snapshot() == before


def test_another_key_is_refused_for_the_course_and_gives_other_pseudonyms(desk):
    export = desk.folder({"ann.py": A})
    desk.run(export)
    first = set(desk.snapshot())
    with pytest.raises(InputError, match="second time"):
        desk.run(export, keys=desk.root / "other")
    shutil.rmtree(desk.course)
    desk.run(export, keys=desk.root / "other")
    assert set(desk.snapshot()) != first


def test_the_map_is_private_and_holds_no_formula(desk):
    summary = desk.run(desk.zip({"=1+1_007_assignsubmission_file/a.py": A}))
    with summary.map.open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert (row["name"], row["id"], row["format_version"]) == ("'=1+1", "'007", "1")
    assert (desk.course / "hw/submissions" / row["pseudonym"]).is_dir()
    private = [summary.map.parent, *summary.map.parent.iterdir()]
    assert [path.stat().st_mode & 0o077 for path in private] == [0] * len(private)


def test_an_undated_program_that_equals_an_earlier_attempt_gets_a_note(desk):
    for turn, code in enumerate((A, A + "print()\n", A + "print()\n", A)):
        desk.run(desk.zip({"Ann Archer_7_assignsubmission_file/a.py": code}))
        assert ("same as an earlier attempt" in desk.notes) == (turn == 3)


def test_keys_cannot_go_in_the_course_or_among_other_files(desk):
    export = desk.folder({"ann.py": A})
    for keys in (desk.course / "keys", desk.folder({"thesis.txt": "mine"}, "papers")):
        with pytest.raises(InputError, match="--keys"):
            desk.run(export, keys=keys)
    assert (desk.root / "papers/thesis.txt").exists()


def test_two_imports_do_not_run_at_once(desk):
    with open_keys(desk.root / "course.keys"), pytest.raises(InputError, match="another import"):
        desk.run(desk.folder({"ann.py": A}))


@pytest.mark.parametrize(
    ("step", "swap"), [(0, "exchange"), (1, "exchange"), (2, "exchange"), (2, "renames")]
)
def test_a_killed_import_loses_nothing_and_the_next_finishes_it(desk, step, swap):
    desk.run(desk.folder({"a_1_20_x.py": B, "b_2_21_x.py": B}))
    later = desk.zip({"a_1_10_x.py": A, "b_2_11_x.py": A})
    command = [sys.executable, "-c", KILL_AT_STEP, later, desk.course, str(step), swap]
    assert subprocess.run(command, capture_output=True).returncode == -9
    assert all(history in ([B], [A, B]) for history in desk.histories())
    assert len(desk.histories()) == 2 or swap == "renames"
    desk.run(later)
    assert desk.histories() == [[A, B], [A, B]]
    assert not (desk.course / ".importing").exists()


def test_tests_can_come_later_and_are_never_overwritten(desk):
    export = desk.folder({"ann.py": A})
    desk.run(export)
    assert "no tests yet" in desk.notes
    desk.run(export, tests=desk.folder(TESTS | {"test_it.py": ""}, "tests"))
    assert desk.skipped[str(desk.root / "tests/test_it.py")] == "not part of a test"
    more = {"01.out": "9\n", "02.call": "f()", "02.out": "1"}
    desk.run(export, tests=desk.folder(more, "tests"))
    assert [test.expected for test in load_assignment(desk.course / "hw").tests] == ["1\n", "1"]
    assert "another test" in desk.skipped["hw, test 01"]


def test_tests_may_be_an_assignment_among_several(desk):
    files = {f"hw/tests/{name}": text for name, text in TESTS.items()}
    files |= {"hw/assignment.toml": 'compare = "exact"', "hw/prelude.py": B}
    desk.run(desk.folder({"ann.py": A}), tests=desk.folder(files, "all"))
    assignment = load_assignment(desk.course / "hw")
    assert (assignment.settings.compare, assignment.prelude) == ("exact", B)


def hidden(desk):
    return {test.name: test.hidden for test in load_assignment(desk.course / "hw").tests}


def test_tests_in_other_spellings_come_along_and_stay_hidden(desk):
    names = (
        "input1.txt",
        "output1.txt",
        "input2.txt",
        "output2.txt",
        "secret/3.in",
        "secret/3.out",
    )
    files = {f"tests/{name}": "1" for name in names}
    files["notes.pdf"] = ""
    files["assignment.toml.txt"] = 'hidden = ["input2.txt", "notes.pdf"]'.encode("utf-16")
    desk.run(desk.folder({"ann.py": A}), tests=desk.folder(files, "given"))
    assert hidden(desk) == {"1": False, "2": True, "secret/3": True}


def test_new_hidden_tests_are_hidden_in_an_assignment_that_has_settings(desk):
    export = desk.folder({"ann.py": A})
    desk.run(export, tests=desk.folder(TESTS | {"assignment.toml": "time_limit = 3"}, "first"))
    more = {"02.in": "", "02.out": "", "assignment.toml": 'time_limit = 9\nhidden = ["02"]'}
    desk.run(export, tests=desk.folder(more, "second"))
    assert hidden(desk) == {"01": False, "02": True}
    assert load_assignment(desk.course / "hw").settings.time_limit == 3
    (desk.course / "hw/assignment.toml").write_text("hidden = []")
    desk.run(export, tests=desk.root / "second")
    assert hidden(desk) == {"01": False, "02": False}


def test_bad_tests_leave_the_course_as_it_was(desk):
    desk.run(desk.folder({"ann.py": A}))
    before = desk.snapshot()
    with pytest.raises(InputError, match=r"no 01\.out"):
        desk.run(desk.folder({"ben.py": B}), tests=desk.folder({"01.in": ""}, "tests"))
    assert desk.snapshot() == before


def test_the_command_prints_json_lines_or_plain_text(desk):
    app = typer.Typer()
    app.command()(import_course)
    arguments = [str(desk.folder({"ann.py": A, "\x1b[2J{x}.txt": ""})), "-o", str(desk.course)]
    result = CliRunner().invoke(app, [*arguments, "--json"])
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [row["event"] for row in rows] == ["skipped", "note", "assignment", "summary"]
    assert (rows[-1]["layout"], rows[-1]["added"], rows[-1]["skipped"]) == ("plain", 1, 1)
    assert "skipped \\x1b[2J{x}.txt" in CliRunner().invoke(app, arguments).stdout
