"""Who gets in: loopback, keys, cookies, a sign-on proxy and rosters."""

import pytest
from typer.testing import CliRunner

from tests.serving.school import CODE, SIGN, open_school
from tests.support import write_files
from unknot.cli import app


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


def test_a_tab_cannot_act_for_whoever_signed_in_after_it(school):
    school.post(None, "/v1/session", {"key": school.keys["bob"]})
    assert [status(school, {"X-Unknot-User": name}) for name in ("b%6Fb", "ann")] == [200, 401]


def test_one_persons_keys_are_replaced_and_revoked(school):
    made = school.post("admin", "/v1/keys", {"user": "ann", "replace": True}).json()
    assert school.get("ann", "/v1/me").status_code == 401 and not made["administrator_key"]
    school.keys["ann"] = made["key"]
    assert school.get("ann", "/v1/me").is_success
    assert school.call("admin", "DELETE", "/v1/users/ann/keys").status_code == 204
    assert school.get("ann", "/v1/me").status_code == 401 and school.get("bob", "/v1/me").is_success
    assert school.call("admin", "DELETE", "/v1/users/nobody/keys").status_code == 404


def test_the_last_administrator_cannot_lock_themselves_out(school):
    own = school.keys["admin"].split("_")[1]
    paths = f"/v1/keys/{own}", "/v1/users/admin/keys", "/v1/users/admin"
    replies = [school.call("admin", "DELETE", path) for path in paths]
    replies.append(school.post("admin", "/v1/keys", {"user": "admin", "administrator": False}))
    assert [reply.status_code for reply in replies] == [409] * 4


@pytest.mark.parametrize(
    ("path", "body"), [("/v1/keys", {"user": "admin"}), ("/v1/courses/cs1/roster", b"user\nadmin")]
)
def test_whoever_makes_the_first_key_stays_the_administrator(tmp_path, path, body):
    with open_school(tmp_path, keys=False) as school:
        made = school.post(None, path, body).json()
        me = school.get(None, "/v1/me").json()
        assert (me["user"], me["administrator"], me["via"]) == ("admin-2", True, "session")
        school.client.cookies.clear()
        school.keys["own"] = made["administrator_key"] if "user" in made else made[-1]["key"]
        assert school.get("own", "/v1/keys").is_success and status(school, {}) == 401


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
