"""Every route against every role. A route that is missing here fails the first test."""

import io
import zipfile

import pytest

from tests.serving.school import CODE, SIMPLE, TASK, TESTS, open_school

ROLES = [None, "revoked", "outsider", "colleague", "bob", "ann", "teacher", "admin"]
ANYONE = set(ROLES)
SIGNED_IN = ANYONE - {None, "revoked"}
ENROLLED = SIGNED_IN - {"outsider"}
CLASS = ENROLLED - {"colleague"}
ANN_AND_STAFF = CLASS - {"bob"}
STAFF = {"teacher", "admin"}
ADMIN = {"admin"}
COURSE = "/v1/courses/{course}"


def zipped():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("1.in", "")
        archive.writestr("1.out", "")
    return data.getvalue()


PLATFORM = {
    "issuer": "lms",
    "client_id": "1",
    "deployments": ["1"],
    "auth_url": "http://localhost/auth",
    "keys_url": "http://localhost/keys",
}
# These need a launch or a suggestion. See tests/serving/lti and tests/serving/advice.
TESTED_ELSEWHERE = {
    "POST /v1/lti/session",
    "POST /v1/lti/link",
    "PUT /v1/jobs/{id}/marks/{suggestion}",
}
ROUTES = [
    ("GET /healthz", None, ANYONE),
    ("GET /readyz", None, ANYONE),
    ("GET /metrics", None, SIGNED_IN),
    ("GET /v1/me", None, SIGNED_IN),
    ("POST /v1/session", "their key", SIGNED_IN),
    ("DELETE /v1/session", None, ANYONE),
    ("POST /v1/notebook", {"notebook": '{"cells": []}'}, SIGNED_IN),
    ("POST /v1/metrics", {"code": CODE}, SIGNED_IN),
    ("POST /v1/refactor", TASK, CLASS),
    ("POST /v1/judge", TASK, CLASS),
    ("POST /v1/judge", {"code": CODE, "tests": TESTS}, ENROLLED),
    ("POST /v1/verify", {"before": CODE, "after": "(", "tests": TESTS}, ENROLLED),
    ("POST /v1/explain", {"before": CODE, "after": SIMPLE}, ENROLLED),
    ("POST /v1/repair", TASK, CLASS),
    ("POST /v1/clones", {"code": CODE}, ENROLLED),
    ("POST /v1/slim", {"code": CODE, "ratio": 0.5}, ENROLLED),
    ("POST /v1/jobs", {"kind": "training", "course": "cs1"}, STAFF),
    (f"GET {COURSE}/collection", None, STAFF),
    (f"PUT {COURSE}/collection", {"on": False}, STAFF),
    (f"GET {COURSE}/adapters", None, STAFF),
    (f"PUT {COURSE}/adapter", {"name": None}, STAFF),
    ("POST /v1/jobs", TASK | {"kind": "judge", "code": SIMPLE}, CLASS),
    ("POST /v1/jobs", {"kind": "evaluation", "course": "cs1"}, STAFF),
    ("GET /v1/jobs", None, SIGNED_IN),
    ("GET /v1/jobs/{id}", None, ANN_AND_STAFF),
    ("GET /v1/jobs/{id}/events", None, ANN_AND_STAFF),
    ("POST /v1/jobs/{id}/cancel", None, ANN_AND_STAFF),
    ("GET /v1/jobs/{id}/files/{name}", None, STAFF),
    (f"GET {COURSE}/assignments", None, CLASS),
    (f"GET {COURSE}/assignments/{{name}}", None, CLASS),
    (f"PUT {COURSE}/assignments/{{name}}", {"statement": "Sign."}, STAFF),
    (f"DELETE {COURSE}/assignments/{{name}}", None, STAFF),
    (f"POST {COURSE}/uploads?name=new&replace=true", zipped(), STAFF),
    (f"GET {COURSE}/versions", None, STAFF),
    (f"POST {COURSE}/versions/{{id}}/restore?preview=true", None, STAFF),
    (f"DELETE {COURSE}/versions/{{id}}", None, STAFF),
    (f"GET {COURSE}/overview", None, STAFF),
    (f"GET {COURSE}/assignments/{{name}}/review", None, STAFF),
    (f"PUT {COURSE}/assignments/{{name}}/review", {"lesson": "x", "state": None}, STAFF),
    (f"GET {COURSE}/lessons", None, STAFF),
    (f"PUT {COURSE}/lessons/{{lesson}}", {"wording": ""}, STAFF),
    (f"PUT {COURSE}/language", {"language": None}, STAFF),
    ("GET /v1/messages", None, ANYONE),
    (
        "POST /v1/practice",
        {"before": CODE, "after": "(", "assignment": "sign", "course": "cs1"},
        CLASS,
    ),
    ("POST /v1/jobs", {"kind": "feedback", "course": "cs1"}, STAFF),
    (f"GET {COURSE}/members", None, STAFF),
    (f"PUT {COURSE}/members/{{user}}/left-out", {"left_out": False}, ANN_AND_STAFF),
    (f"DELETE {COURSE}/members/{{user}}", None, STAFF),
    (f"GET {COURSE}/people", None, STAFF),
    (f"GET {COURSE}/members/{{user}}/deletion", None, STAFF),
    (f"POST {COURSE}/roster/preview", b"user\nnewcomer\n", ADMIN),
    ("DELETE /v1/users/{user}/keys", None, ADMIN),
    (f"POST {COURSE}/roster", b"user\nnewcomer\n", ADMIN),
    ("GET /v1/keys", None, ADMIN),
    ("POST /v1/keys", {"user": "newcomer"}, ADMIN),
    ("DELETE /v1/keys/{id}", None, ADMIN),
    ("DELETE /v1/users/{user}", None, ADMIN),
    ("GET /lti/keys", None, ANYONE),
    ("DELETE /v1/lti/session", None, SIGNED_IN),
    ("GET /v1/lti/platforms", None, ADMIN),
    ("PUT /v1/lti/platforms/{name}", PLATFORM, ADMIN),
    ("PUT /v1/lti/platforms/{name}/courses", {"context": "7", "course": "cs1"}, ADMIN),
    ("DELETE /v1/lti/platforms/{name}", None, ADMIN),
]


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    with open_school(tmp_path_factory.mktemp("roles"), jobs_per_user=99) as school:

        def work(claim, progress):
            """Who may start a run is the question here, and a real one takes seconds."""
            if not claim.order.background:
                return school.service.executor.do(claim, progress)
            (folder := school.service.history.folder(claim.id)).mkdir(parents=True)
            (folder / "report.html").write_text("report")
            return {"files": ["report.html"]}

        school.service.workers._work = work
        revoked = school.service.accounts.new_key("admin")
        school.service.accounts.revoke(revoked.id)
        school.keys["revoked"] = revoked.key
        school.job = school.end_of("ann", school.submit("ann", "judge"))["id"]
        school.run = school.end_of("admin", school.submit("admin", "evaluation", course="cs1"))[
            "id"
        ]
        yield school


def path_for(school, method, pattern):
    """What a DELETE names is made anew each time."""
    names = {"course": "cs1", "name": "sign", "user": "ann", "id": school.job, "lesson": "x"}
    if "/files/" in pattern:
        names |= {"id": school.run, "name": "report.html"}
    if method == "DELETE":
        school.call("admin", "PUT", "/v1/courses/cs1/assignments/spare", {"tests": TESTS})
        school.post("admin", "/v1/courses/cs1/roster", b"user\nspare\n")
        key = school.service.accounts.new_key("spare")
        names |= {"name": "spare", "user": "spare", "id": key.id}
    if "/platforms/" in pattern:
        school.call("admin", "PUT", "/v1/lti/platforms/lms", PLATFORM)
        names["name"] = "lms"
    if "/versions/" in pattern:
        school.configure(title="Sign")
        names["id"] = school.get("admin", "/v1/courses/cs1/versions").json()[0]["id"]
    return pattern.format(**names)


def test_the_table_has_every_route(school):
    paths = school.client.get("/openapi.json").json()["paths"]
    served = {f"{method.upper()} {path}" for path in paths for method in paths[path]}
    assert served - TESTED_ELSEWHERE == {route.partition("?")[0] for route, _, _ in ROUTES}


@pytest.mark.parametrize(("route", "body", "allowed"), ROUTES, ids=[each[0] for each in ROUTES])
def test_only_those_who_may_get_an_answer(school, route, body, allowed):
    method, pattern = route.split()
    path = path_for(school, method, pattern)
    for role in ROLES:
        sent = {"key": school.keys.get(role, "")} if body == "their key" else body
        reply = school.call(role, method, path, sent)
        school.client.cookies.clear()
        if role in allowed:
            assert reply.is_success, (role, reply.text)
            path = path_for(school, method, pattern)
        else:
            hidden = 404 if "/jobs/" in pattern else 403
            assert reply.status_code == (hidden if role in SIGNED_IN else 401), (role, reply.text)


def test_a_list_of_jobs_holds_only_what_the_caller_may_see(school):
    def seen(role):
        return {job["id"] for job in school.get(role, "/v1/jobs?limit=500").json()}

    assert {role for role in SIGNED_IN if school.job in seen(role)} == ANN_AND_STAFF
    assert {role for role in SIGNED_IN if school.run in seen(role)} == STAFF
    assert school.get("bob", "/v1/jobs?user=ann").json() == []
