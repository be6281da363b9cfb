"""Who is who across imports, and deleting a student."""

import csv
import shutil
import sqlite3
import threading
from contextlib import closing

import pytest

from unknot.course.locking import assignment_lock
from unknot.importers.keys import erase
from unknot.importers.ledger import NO_PSEUDONYM
from unknot.peers.identities import authors_named, keys_folder

A, B, C, D = (f"print({number})\n" for number in range(4))
JANE = "  - {name: Jane Doe, sid: '20231234', email: jdoe@example.edu}\n"
LOU = "  - {name: Lou Reyes, email: lreyes@example.edu}\n"


def gradescope(*submissions):
    files = {f"submission_{n}/a.py": code for n, (_, code) in enumerate(submissions)}
    entries = (f"submission_{n}:\n  submitters:\n{who}" for n, (who, _) in enumerate(submissions))
    return files | {"submission_metadata.yml": "".join(entries)}


def moodle(desk, lab, programs, worksheet=None):
    files = {f"{who}_assignsubmission_file/a.py": code for who, code in programs.items()}
    if worksheet:
        rows = (f"Participant {number},Ben Baker,{email}\n" for number, email in worksheet.items())
        files["Grades.csv"] = 'Identifier,"Full name","Email address"\n' + "".join(rows)
    desk.run(desk.folder(files, lab))


def works(desk):
    """Each author's programs, over all assignments."""
    found = {}
    for path in sorted(desk.course.glob("*/submissions/*/*.py")):
        found.setdefault(path.parent.name, []).append(path.read_text())
    return sorted(found.values())


def delete(desk, layout, identity, *names):
    keys = desk.root / "course.keys"
    erase(keys, [(layout, identity)], names)
    with (keys / "map.csv").open(encoding="utf-8-sig") as file:
        kept = {row["pseudonym"] for row in csv.DictReader(file)}
    for folder in desk.course.glob("*/submissions/*"):
        if folder.name not in kept:
            shutil.rmtree(folder)


def test_a_deleted_student_leaves_no_byte_and_does_not_come_back(desk):
    export = desk.folder(gradescope((JANE, A), (JANE + LOU, B), (LOU, C)))
    desk.run(export)
    hers = authors_named(desk.course, "20231234")
    keys = desk.root / "course.keys"
    (keys / "map.csv.partial").write_text("Jane Doe")
    for _ in range(2):
        delete(desk, "gradescope", "jdoe@example.edu")
        desk.run(export)
        everything = b"".join(path.read_bytes() for path in keys.iterdir()).lower()
        words = ("jane", "jdoe", "20231234", *hers)
        assert [word for word in words if word.encode() in everything] == []
        assert works(desk) == [[C]]
    assert set(desk.skipped) == {"submission_0", "submission_1"}
    desk.run(desk.folder(gradescope((LOU, "x = 1  # as Jane Doe has it\n")), "lab2"))
    assert desk.histories("lab2") == [[f"x = 1  # as {NO_PSEUDONYM} has it\n"]]


def test_work_that_is_first_imported_after_the_deletion_stays_out(desk):
    desk.run(desk.folder({"reyeslou_102_1_a.py": A}))
    erase(desk.root / "course.keys", [], ["101", "JDoe@example.edu"])
    desk.run(desk.folder({"doejane_101_2_a.py": B}))
    desk.run(desk.folder(gradescope((JANE, C)), "lab2"))
    assert works(desk) == [[A]]


def test_a_later_export_without_an_id_does_not_unlink_it(desk):
    desk.run(desk.folder(gradescope((JANE, A), (JANE.replace("'20231234'", ""), B))))
    assert len(authors_named(desk.course, "20231234")) == 1


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ({"Ben Baker_22": C}, [[A], [B], [C]]),
        ({"Ben Baker_12": C}, [[A], [B, C]]),
        ({"Ben Baker_21": C, "Ben Baker_22": D}, [[A], [B], [C], [D]]),
    ],
)
def test_moodle_namesakes_never_merge(desk, later, expected):
    moodle(desk, "lab1", {"Ben Baker_11": A, "Ben Baker_12": B})
    moodle(desk, "lab2", later)
    assert works(desk) == expected


def test_a_namesake_who_appears_later_does_not_take_over_the_first(desk):
    moodle(desk, "lab1", {"Ben Baker_11": A, "Anne Bell_12": D})
    moodle(desk, "lab2", {"Ben Baker_21": B, "Ben Baker_22": C, "Ann Ebell_23": D})
    assert works(desk) == [[A], [B], [C], [D], [D]]


def test_namesakes_in_a_ledger_of_the_first_release_keep_their_pseudonyms(desk):
    moodle(desk, "lab1", {"Ben Baker_11": A})
    moodle(desk, "lab1", {"Ben Baker_12": B})
    with closing(sqlite3.connect(desk.root / "course.keys/ledger.sqlite")) as db:
        assert sorted(db.execute("SELECT identity FROM people")) == [
            ("benbaker",),
            ("benbaker 12",),
        ]
        db.execute("DROP TABLE erased")
    moodle(desk, "lab1", {})
    moodle(desk, "lab2", {"Ben Baker_22": C})
    assert works(desk) == [[A], [B], [C]]


def test_the_grading_worksheet_links_namesakes_across_assignments(desk):
    moodle(desk, "lab1", {"Ben Baker_11": A}, {11: "b1@example.edu", 12: "b2@example.edu"})
    moodle(desk, "lab2", {"Ben Baker_21": B}, {21: "b2@example.edu", 22: "b1@example.edu"})
    moodle(desk, "lab3", {"Ben Baker_31": C}, {31: "b1@example.edu"})
    assert works(desk) == [[A, C], [B]]
    delete(desk, "moodle", "benbaker 11")
    both = {41: "b1@example.edu", 42: "b2@example.edu"}
    moodle(desk, "lab4", {"Ben Baker_41": A, "Ben Baker_42": D}, both)
    assert works(desk) == [[B, D]]


def test_the_worksheet_of_another_assignment_makes_no_namesakes(desk):
    moodle(desk, "lab1", {"Ben Baker_11": A})
    moodle(desk, "lab2", {"Ben Baker_21": B}, {11: "b1@example.edu"})
    assert works(desk) == [[A, B]]
    assert "another assignment" in desk.skipped["Grades.csv"]


def test_a_deleted_moodle_student_does_not_return_under_another_number(desk):
    moodle(desk, "lab1", {"Ben Baker_11": A, "Ann Archer_12": B})
    delete(desk, "moodle", "benbaker")
    moodle(desk, "lab2", {"Ben Baker_21": C})
    assert works(desk) == [[B]]
    assert b"baker" not in (desk.root / "course.keys/ledger.sqlite").read_bytes().lower()


def test_the_course_remembers_where_its_keys_are(desk):
    desk.run(desk.folder({"ann.py": A}))
    vault = (desk.root / "course.keys").rename(desk.root / "vault")
    desk.run(desk.folder({"ann.py": B}), keys=vault)
    assert keys_folder(desk.course) == vault
    desk.run(desk.folder({"ann.py": C}))
    assert works(desk) == [[A, B, C]]


@pytest.mark.parametrize("existed", [False, True])
def test_students_programs_are_for_the_owner_only(desk, existed):
    submissions = desk.course / "hw/submissions"
    if existed:
        submissions.mkdir(0o755, parents=True)
    desk.run(desk.folder({"ann.py": A, "ben/a.py": "import b\n", "ben/b.py": B}))
    assert {path.stat().st_mode & 0o077 for path in (submissions, *submissions.rglob("*"))} == {0}


def test_an_import_waits_for_another_writer_of_the_assignment(desk):
    export = desk.folder({"ann.py": A})
    desk.run(export, tests=desk.folder({"1.in": "", "1.out": ""}, "first"))
    more = {"tests": desk.folder({"2.in": "", "2.out": ""}, "second")}
    importing = threading.Thread(target=desk.run, args=(export,), kwargs=more)
    with assignment_lock(desk.course / "hw"):
        importing.start()
        importing.join(0.5)
        assert not (desk.course / "hw/tests/2.in").exists()
        for name in ("3.in", "3.out"):
            (desk.course / "hw/tests" / name).touch()
    importing.join()
    assert {path.stem for path in desk.course.glob("hw/tests/*")} == {"1", "2", "3"}
