"""Who gets in: loopback, keys, cookies, a sign-on proxy and rosters."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from tests.serving.school import CODE, SIGN, open_school
from tests.support import write_files
from unknot.cli import app
from unknot.core.errors import InputError
from unknot.serving.access.accounts import Enrolment
from unknot.serving.access.people import Member, Role
from unknot.serving.access.roster import keys_as_csv, read_roster


def status(school, headers):
    return school.client.get("/v1/me", headers=headers).status_code


def test_with_no_keys_only_this_machines_own_pages_get_in_until_the_first_key(tmp_path):
    with open_school(tmp_path, keys=False) as school:
        own = [{}, {"Host": "[::1]:80"}, {"Origin": "http://localhost"}]
        foreign = [{"Host": "a.example"}, {"Origin": "http://localhost:81"}, {"Origin": "null"}]
        assert [status(school, headers) for headers in own + foreign] == [200] * 3 + [403] * 3
        made = school.post(None, "/v1/keys", {"user": "Root", "administrator": True}).json()
        assert (status(school, {}), made["user"]) == (401, "root")
        school.service.accounts.remove("root", None)
    with open_school(tmp_path, keys=False) as school:
        assert status(school, {}) == 401


def test_a_cookie_ends_with_its_key_and_neither_is_stored(school):
    signed = school.post(None, "/v1/session", {"key": (key := school.keys["ann"])})
    assert {"HttpOnly", "SameSite=strict"} <= set(signed.headers["set-cookie"].split("; "))
    assert (status(school, {}), status(school, {"Origin": "https://a.example"})) == (200, 403)
    stored = b"".join(file.read_bytes() for file in school.service.database.folder.iterdir())
    assert key.encode() not in stored and signed.cookies["unknot_session"].encode() not in stored
    school.call("admin", "DELETE", f"/v1/keys/{key.split('_')[1]}")
    assert status(school, {}) == school.get("ann", "/v1/me").status_code == 401


@pytest.mark.parametrize(("peer", "expected"), [("::ffff:127.0.0.2", 200), ("127.0.0.3", 401)])
def test_sign_on_is_trusted_only_from_the_proxy(tmp_path, peer, expected):
    with open_school(tmp_path, peer=peer, proxies=["127.0.0.2"]) as school:
        me = school.client.get(
            "/v1/me", headers={"Remote-User": "ANN", "X-Forwarded-For": "127.0.0.2"}
        )
        assert me.status_code == expected
        assert expected == 401 or me.json()["courses"][0]["role"] == "student"
        assert status(school, [("Remote-User", "admin"), ("Remote-User", "ann")]) == 401
        assert status(school, {"Remote-User": "local"}) == 401


def test_each_user_has_a_rate_limit_of_their_own(tmp_path):
    with open_school(tmp_path, rate_limit=2) as school:
        replies = [school.post(u, "/v1/metrics", {"code": CODE}) for u in ["ann"] * 3 + ["bob"]]
    assert [reply.status_code for reply in replies] == [200, 200, 429, 200]
    assert 0 < int(replies[2].headers["Retry-After"]) <= 30


def test_a_roster_gives_each_person_one_key(school):
    roster = b"user,role,author\nann,,Ann\nzoe,instructor,\n"
    first, again = (school.post("admin", "/v1/courses/cs1/roster", roster).json() for _ in "12")
    assert [bool(each["key"]) for each in first + again] == [False, True, False, False]
    school.keys["zoe"] = first[1]["key"]
    members = school.get("zoe", "/v1/courses/cs1/members").json()
    assert {"user": "ann", "role": "student", "author": "Ann", "left_out": False} in members


@pytest.mark.parametrize(
    "text",
    [
        "user,role\nZoë,instructor\n",
        '\ufeffName, USER ,Role\r\n\r\n"Z, Z",Zoë , Instructor,\r\n,,\r\n',
        "user;role\rZoë;instructor",
        "user\trole\nZoë\tinstructor\n",
    ],
)
def test_a_roster_as_people_save_it(text):
    assert read_roster(text.encode(), "c") == [Member("zoë", "c", Role.INSTRUCTOR, "Zoë")]


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"name\nann\n", "column `user`"),
        (b"user,role\nann,administrator\n", "line 2 .* student or instructor"),
        (b"user,role\nann,student\nANN,instructor\n", "line 3 .* again"),
        (b"user,author\nann,../bob\n", "no slash"),
        (b"user\nZo\xeb\n", "not UTF-8"),
        (b'user\n"ann\nbob\n', "not CSV"),
    ],
)
def test_a_bad_roster_gets_its_cause(data, said):
    with pytest.raises(InputError, match=said):
        read_roster(data, "c")


@given(st.text(',;"\r\n\0 a./'))
def test_any_roster_is_read_or_refused(text):
    try:
        members = read_roster(f"user,author\n{text}".encode(), "c")
    except InputError:
        return
    assert all(each.author.isprintable() and "/" not in each.author for each in members)


def test_a_name_is_no_formula_in_the_list_of_keys():
    assert "\n'=1+1,student,k\n" in keys_as_csv([Enrolment("=1+1", Role.STUDENT, "k")])


def test_an_administrator_works_from_the_command_line(tmp_path):
    def admin(*words):
        done = CliRunner().invoke(app, ["admin", *map(str, words)], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout

    course = write_files(tmp_path / "cs1", SIGN)
    (roster := tmp_path / "roster.csv").write_text("user\nann\nbob\n")
    assert admin("roster", roster, "--course", course).count(",student,unknot_") == 2
    admin("revoke", admin("key", "root", "--administrator").split("_")[1])
    assert "submissions: 1" in admin("delete", "ANN", "--course", course)
    assert "cs1" in admin("backup", tmp_path / "all.zip", "--course", course)
    listed = [line.split(maxsplit=2)[2] for line in admin("keys").splitlines()]
    assert listed == ["bob", "root (administrator) (revoked)"]
