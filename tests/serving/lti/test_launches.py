"""Launches that Open edX's code signs, sent as the page's script sends them."""

import html
import json
import re
import time
from contextlib import closing

import jwt
import pytest
import tomlkit
from jwcrypto.jwk import JWK
from sqlalchemy import select
from typer.testing import CliRunner

from tests.serving.open_edx import CONTEXT, open_edx, private_key, query_of
from tests.serving.school import TASK, open_school
from unknot.cli import app
from unknot.core.settings import ServerSettings
from unknot.serving.store.backup import back_up
from unknot.serving.store.database import Database
from unknot.serving.store.restoring import restore
from unknot.serving.store.tables import lti_sessions, lti_users

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
ROLES = "http://purl.imsglobal.org/vocab/lis/v2/"
EDX = "/v1/lti/platforms/edx"


@pytest.fixture(scope="module")
def edx():
    with open_edx("http://localhost") as platform:
        yield platform


@pytest.fixture(scope="module")
def _school(tmp_path_factory):
    with open_school(tmp_path_factory.mktemp("lti")) as opened:
        yield opened


@pytest.fixture
def school(_school, edx):
    register(_school, edx)
    _school.call("admin", "PUT", f"{EDX}/courses", {"context": CONTEXT, "course": "cs1"})
    return _school


def register(school, edx, **changes):
    reply = school.call("admin", "PUT", EDX, edx.registration(**changes))
    assert reply.status_code == 204, reply.text


def step_of(reply):
    return json.loads(html.unescape(re.search(r'data-step="(.*?)"', reply.text)[1]))


def launch(school, edx, user="kim", **given):
    login = step_of(school.client.post("/lti/login", data=query_of(edx.login_url(user, **given))))
    return edx.launch(query_of(login["login"]["url"])) | {"proof": login["login"]["proof"]}


def signed_again(sent, changes, key="platform"):
    claims = jwt.decode(sent["id_token"], options={"verify_signature": False}) | changes
    claims = {name: value for name, value in claims.items() if value is not None}
    return sent | {"id_token": jwt.encode(claims, private_key(key), "RS256", {"kid": "key-1"})}


def enter(school, sent):
    """From now on the caller `launched` is whoever came in."""
    reply = school.post(None, "/v1/lti/session", sent)
    school.keys["launched"] = reply.json().get("token")
    return reply


def who(school):
    me = school.get("launched", "/v1/me").json()
    return me["user"], {course["name"]: course["role"] for course in me["courses"]}


def test_a_student_is_in_the_assignment_with_no_key(school, edx):
    arrival = enter(school, launch(school, edx, assignment="sign")).json()
    assert (arrival["course"], arrival["assignment"]) == ("cs1", "sign")
    assert who(school) == ("kim", {"cs1": "student"})
    assert school.post("launched", "/v1/judge", TASK).json()["verdict"] == "accepted"
    assert school.get("launched", "/v1/courses/cs1/people").status_code == 403
    assert school.post(None, "/v1/session", {"key": arrival["token"]}).status_code == 401


def test_a_launch_works_once_and_only_in_the_browser_that_began_it(school, edx):
    sent, other = launch(school, edx), launch(school, edx)
    assert "Nonce" in enter(school, sent | {"proof": other["proof"]}).json()["detail"]
    assert enter(school, sent).status_code == 200
    again = enter(school, sent)
    assert (again.status_code, "used before" in again.text) == (401, True)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"exp": 1}, "expired"),
        ({"iat": 1}, "expired"),
        ({"iat": 2**40}, "clock"),
        ({"exp": None}, "exp"),
        ({f"{LTI}deployment_id": "2"}, "deployment"),
        ({"aud": "another-tool"}, "no course system is registered"),
        ({"aud": ["unknot-client", "another"], "azp": "another"}, "another tool"),
        ({"iss": "https://elsewhere.example"}, "no course system is registered"),
        ({f"{LTI}version": "1.1"}, "version"),
        ({f"{LTI}resource_link": None}, "Resource Link"),
        ({f"{LTI}context": None}, "context"),
        ({f"{LTI}context": {"id": "a\0"}}, "context"),
        ({"sub": None}, "sub"),
        ({f"{LTI}roles": [f"{ROLES}institution/person#Administrator"]}, "only the course's"),
        ({f"{LTI}roles": [f"{ROLES}membership#Mentor"]}, "only the course's"),
    ],
)
def test_a_faulty_launch_is_refused(school, edx, changes, said):
    reply = enter(school, signed_again(launch(school, edx), changes))
    assert reply.is_client_error and said in reply.json()["detail"]


def test_a_wrongly_signed_launch_is_refused(school, edx):
    sent = launch(school, edx)
    claims = jwt.decode(sent["id_token"], options={"verify_signature": False})
    unsigned = [jwt.encode(claims, None, "none", {"kid": "key-1"}), "", "a.b.c"]
    for token in (signed_again(sent, {}, key="another")["id_token"], *unsigned):
        assert enter(school, sent | {"id_token": token}).status_code == 401
    assert enter(school, signed_again(sent, {"iat": time.time() + 20})).status_code == 200


@pytest.mark.parametrize(
    ("roles", "expected"),
    [
        (["membership#Instructor"], "instructor"),
        (["membership/Instructor#TeachingAssistant"], "instructor"),
        (["membership#Learner", "membership/Instructor#TeachingAssistant"], "student"),
        (["membership#Learner", "institution/person#Instructor"], "student"),
    ],
)
def test_the_role_is_that_in_the_course(school, edx, roles, expected):
    changes = {f"{LTI}roles": [ROLES + role for role in roles]}
    enter(school, signed_again(launch(school, edx, "lou"), changes))
    assert who(school) == ("lou", {"cs1": expected})


def test_a_launch_takes_a_rosters_account_only_in_its_role_and_only_once(school, edx):
    enter(school, launch(school, edx, "Ann"))
    assert who(school)[0] == "ann"
    enter(school, signed_again(launch(school, edx, "Ann"), {"preferred_username": "renamed"}))
    assert who(school)[0] == "ann"
    for name in ("ann", "teacher", "admin", "local"):
        enter(school, launch(school, edx, name))
        user, courses = who(school)
        assert user.startswith("lti-") and courses == {"cs1": "student"}


def test_an_instructor_teaches_only_the_course_that_they_came_from(school, edx):
    for course in ("cs1", "cs2"):
        school.post("admin", f"/v1/courses/{course}/roster", b"user,role\nboss,instructor\n")
    school.keys["boss"] = school.service.accounts.new_key("boss", administrator=True).key
    elsewhere = school.submit("boss", "judge", **TASK | {"course": "cs2"})
    enter(school, launch(school, edx, "boss", role="instructor", course="cs2"))
    assert who(school) == ("boss", {"cs1": "instructor"})
    assert school.get("launched", "/v1/keys").status_code == 403
    assert school.get("launched", f"/v1/jobs/{elsewhere['id']}").status_code == 404


def test_a_course_waits_until_an_administrator_connects_it(school, edx):
    def from_new():
        return enter(school, launch(school, edx, "max", role="staff", context="new"))

    assert "still to connect" in from_new().text
    waiting = {"platform": "edx", "id": "new", "title": "Programming <b>1</b>", "course": None}
    assert waiting in school.get("admin", "/v1/lti/platforms").json()["contexts"]
    school.call("admin", "PUT", f"{EDX}/courses", {"context": "new", "course": "cs2"})
    assert from_new().json()["course"] == "cs2"
    school.call("admin", "PUT", f"{EDX}/courses", {"context": "new", "course": None})
    assert school.get("launched", "/v1/me").status_code == 401
    register(school, edx, course="cs1")
    assert from_new().json()["course"] == "cs1"


@pytest.mark.parametrize(
    "ending",
    ["admin " + EDX, "admin /v1/users/kim/keys", "launched /v1/lti/session"],
)
def test_a_session_can_be_ended(school, edx, ending):
    enter(school, launch(school, edx))
    user, path = ending.split()
    assert school.call(user, "DELETE", path).is_success
    assert school.get("launched", "/v1/me").status_code == 401


def test_keys_are_fetched_or_pasted_as_pem(school, edx):
    pem = JWK.from_pem(private_key("platform").encode()).export_to_pem().decode()
    for keys in ({"keys": pem}, {"keys": None, "keys_url": f"{edx.url}/keys"}):
        register(school, edx, **keys)
        assert enter(school, launch(school, edx)).status_code == 200
    register(school, edx, keys=None, keys_url=f"{edx.url}/no-keys")
    assert enter(school, launch(school, edx)).status_code == 401


@pytest.mark.parametrize(
    "changes",
    [
        {"keys": "{}"},
        {"keys": "ssh-rsa AAAA"},
        {"keys": None},
        {"auth_url": "javascript:alert(1)"},
        {"sites": ["https://lms.example; script-src *"]},
        {"course": "none"},
        {"deployments": []},
    ],
)
def test_a_faulty_registration_is_refused(school, edx, changes):
    assert school.call("admin", "PUT", EDX, edx.registration(**changes)).status_code == 422


def test_only_an_instructor_who_was_asked_gets_a_deep_link(school, edx):
    assert enter(school, launch(school, edx, choose=True)).status_code == 403
    enter(school, launch(school, edx, "max", role="staff"))
    for user in ("launched", "teacher"):
        assert school.post(user, "/v1/lti/link", {"assignment": "sign"}).status_code == 409


def test_only_registered_sites_may_frame_and_never_the_page_with_a_cookie(school, edx):
    def framers(path):
        policy = school.client.get(path).headers["content-security-policy"]
        return re.search("frame-ancestors (.*?);", policy)[1]

    assert {framers(path) for path in ("/lti", "/lti/login", "/lti/launch")} == {edx.url}
    assert framers("/") == "'none'"
    school.call("admin", "DELETE", EDX)
    assert framers("/lti") == "'none'"


def test_deleting_a_student_removes_their_identity_and_sessions(school, edx):
    enter(school, launch(school, edx, "leaver"))
    assert school.call("teacher", "DELETE", "/v1/courses/cs1/members/leaver").json()["account"]
    for table in (lti_users, lti_sessions):
        assert not school.service.database.rows(select(table).filter_by(user="leaver"))


def test_a_restored_server_knows_the_platform_and_its_people(school, edx, tmp_path, postgres):
    database_url = postgres.new_database()
    enter(school, used := launch(school, edx))
    back_up(school.service.database, {}, file := tmp_path / "backup.zip")
    settings = ServerSettings(data_dir=tmp_path / "data", database=database_url)
    with closing(Database(settings)) as empty:
        restore(empty, {}, file)
    with open_school(tmp_path, keys=False, database=database_url) as restored:
        assert restored.get(None, "/lti/keys").json() == school.get(None, "/lti/keys").json()
        assert enter(restored, used).status_code == 401
        enter(restored, launch(restored, edx))
        assert who(restored) == ("kim", {"cs1": "student"})


def test_the_command_registers_a_platform_once_the_server_is_locked(edx, tmp_path):
    def admin(*words):
        env = {"UNKNOT_SERVER__DATA_DIR": str(tmp_path / "data")}
        return CliRunner().invoke(app, ["admin", *map(str, words)], env=env)

    (file := tmp_path / "edx.toml").write_text(tomlkit.dumps(edx.registration()))
    assert "own key first" in str(admin("platform", "edx", file).exception)
    admin("key", "alex", "--administrator")
    assert "BEGIN PUBLIC KEY" in admin("platform", "edx", file).output
    assert "already" in str(admin("platform", "twin", file).exception)
