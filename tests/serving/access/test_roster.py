"""Rosters as people save them, and what a second one changes."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.serving.school import SIGN
from tests.support import write_files
from unknot.core.errors import InputError
from unknot.serving.access.accounts import Enrolment
from unknot.serving.access.people import Member, Role
from unknot.serving.access.roster import keys_as_csv, read_roster

ROSTER = "/v1/courses/cs1/roster"
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Lab 1 (55),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
"Doe, Jane",101,20240001,JDoe,A,9.00,90.00
"Roe, Ted",102,,,A,,
"Student, Test",999,,4c96f8dbf95063694a3d07b5f26dd8587cba9abb,A,,
"""
MOODLE = """\
"First name",Surname,"ID number",Institution,Department,"Email address","Course total (Real)"
Jane,Doe,20240001,,,jdoe@example.edu,56.00
Ted,Roe,,,,troe@example.edu,-
"""


def read(text, encoding="utf-8"):
    return read_roster(text.encode(encoding), "c").members


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "user,role\nZoë,instructor\n",
        'Notes, USER ,Role\r\n\r\n"Z, Z",Zoë , Instructor,\r\n,,\r\n',
        "user;role\rZoë;instructor",
        "sep=;\nUsers;Roles\nZoë;Teacher",
        "CS1, spring\n\nusername\trole\nZoë\tinstructor\n",
    ],
)
def test_a_roster_as_people_save_it(text, encoding):
    assert read(text, encoding) == [Member("zoë", "c", Role.INSTRUCTOR, "Zoë")]


def test_a_gradebook_is_a_roster():
    assert [(each.user, each.names) for each in read(CANVAS) + read(MOODLE)] == [
        ("jdoe", ("JDoe", "20240001", "101", "Doe, Jane")),
        ("102", ("102", "Roe, Ted")),
        ("jdoe@example.edu", ("jdoe@example.edu", "20240001", "Jane Doe")),
        ("troe@example.edu", ("troe@example.edu", "Ted Roe")),
    ]


def test_ids_that_a_spreadsheet_took_for_numbers():
    text = "name;email;ID number\nA;a@x;20 240 001\nB;b@x;102.0\nC;c@x;n/a\n-;-;-\nTotal;;20240103"
    assert [each.aliases for each in read(text)] == [("20240001", "A"), ("102", "B"), ("C",)]


def test_row_numbers_are_nobodys_id():
    assert read("id,user\n1,ann\n")[0].names == ("ann",)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("name\nann\n", "column `user`"),
        ("ann\nbob\n", "no column user"),
        ("user,role\nann,administrator\n", "line 2: .* student or instructor"),
        ("user,role\nann,student\nANN,instructor\n", "line 3 .* again"),
        ("user,role\n,instructor\n", "line 2: .* missing"),
        ("user,rloe\nann,instructor\n", "'rloe'"),
        ("user,author\nann,../bob\n", "no slash"),
        ("user\n2.02412E+11\n", "rounded"),
        ('user\n"ann\nbob\n', "not valid CSV"),
    ],
)
def test_a_bad_roster_gets_its_cause(text, said):
    with pytest.raises(InputError, match=said):
        read(text)


@given(st.text(',;"\r\n\0 a./'))
def test_any_roster_is_read_or_refused(text):
    try:
        members = read(f"user,author\n{text}")
    except InputError:
        return
    assert all(each.author.isprintable() and "/" not in each.author for each in members)


def test_a_name_is_no_formula_in_the_list_of_keys():
    assert "\n'=1+1,student,k\n" in keys_as_csv([Enrolment("=1+1", Role.STUDENT, "k")])


def test_a_second_roster_changes_only_what_it_says(school):
    before = school.get("teacher", "/v1/courses/cs1/members").json()
    for roster in (b"user\nann\nteacher\n", b"user,role,author\nann,,\nteacher,,\n"):
        assert school.post("admin", ROSTER, roster).is_success
        assert school.get("teacher", "/v1/courses/cs1/members").json() == before


def test_a_preview_says_what_would_change_and_changes_nothing(school):
    before = school.get("teacher", "/v1/courses/cs1/people").json()
    roster = b"user,role\nann,\nteacher,student\nzoe,\n"
    assert school.post("admin", f"{ROSTER}/preview", roster).json() == {
        "added": ["zoe"],
        "changed": [
            {"user": "teacher", "field": "role", "before": "instructor", "after": "student"}
        ],
        "unchanged": 1,
        "keys": 2,
        "notes": [],
    }
    assert school.get("teacher", "/v1/courses/cs1/people").json() == before


def test_a_key_that_was_never_used_is_issued_again_and_both_work(school):
    def upload():
        return [each["key"] for each in school.post("admin", ROSTER, b"user\nyan\nzoe").json()]

    school.keys["yan"], school.keys["zoe"] = upload()
    assert school.get("yan", "/v1/me").is_success
    yans, school.keys["again"] = upload()
    assert yans is None
    assert [school.get(key, "/v1/me").json()["user"] for key in ("zoe", "again")] == ["zoe"] * 2


def test_the_command_run_twice_into_one_file_leaves_everyone_a_key(tmp_path):
    course = write_files(tmp_path / "cs1", SIGN)
    (roster := tmp_path / "roster.csv").write_text("user\nann\nbob\n")
    command = [sys.executable, "-m", "unknot", "admin", "roster", roster, "--course", course]
    for _ in range(2):
        with (keys := tmp_path / "keys.csv").open("w") as file:
            subprocess.run(command, stdout=file, check=True)
    assert keys.read_text().count(",student,unknot_") == 2 and keys.stat().st_mode & 0o077 == 0
