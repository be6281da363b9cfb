"""Release dates, hidden tests, leaving a student out, and deleting one."""

import time

import pytest

from tests.serving.school import CODE, SECRET, SIMPLE, TASK, TESTS, open_school
from tests.support import ScriptedEngine
from unknot.peers import load_classmates
from unknot.serving.store.tables import jobs, marks

LATER = "2999-01-01"
OWN_TESTS = {"code": CODE, "tests": TESTS}


@pytest.fixture
def engine():
    return ScriptedEngine([SIMPLE])


@pytest.fixture
def school(tmp_path, engine):
    with open_school(tmp_path, engine, "model,rules") as opened:
        yield opened


def test_help_grows_with_the_limit_and_a_students_own_tests_are_no_way_round(school, engine):
    def answers(**settings):
        school.configure(**settings)
        asked = TASK | {"sources": ["model"]}, OWN_TESTS
        return [school.post("ann", "/v1/refactor", body) for body in asked]

    for reply in answers(release=LATER, before_release="nothing"):
        assert reply.status_code == 403
    for reply in answers(before_release="tips"):
        assert reply.json()["code"] == CODE and "return n > 0" not in reply.text
        assert [tip["line"] for tip in reply.json()["tips"]] == [2]
    job = school.end_of("ann", school.submit("ann"))
    assert job["result"]["limit"] == "tips" and "return n > 0" not in str(job)
    for reply in answers(before_release="rules"):
        assert (reply.json()["code"], reply.json()["source"]) == (SIMPLE, "rules")
    assert not engine.requests
    assert school.post("teacher", "/v1/refactor", TASK).json()["limit"] == "everything"
    school.configure(release="2020-01-01")
    assert school.post("ann", "/v1/refactor", TASK).json()["limit"] == "everything"


def test_a_repair_holds_no_more_than_the_courses_hint_level(school, engine):
    def repair(user, body):
        return school.post(user, "/v1/repair", body | {"code": SIMPLE.replace(">", "<")}).json()

    school.configure(hint_level="where")
    for body in (TASK | {"level": "patch"}, OWN_TESTS):
        answer = repair("ann", body)
        assert (answer["level"], answer["code"], answer["hints"][0]["line"]) == ("where", None, 2)
    for job in school.service.history.ids():
        assert "n >" not in school.get("ann", f"/v1/jobs/{job}").text
    assert repair("teacher", TASK)["distance"] == 1 and not engine.requests
    school.configure(release=LATER, before_release="tips")
    assert repair("ann", TASK)["level"] == "test"


def test_hidden_tests_stay_hidden(school, engine):
    tells = "def f(n):\n    if n > 900_000:\n        raise ValueError(n)\n    return n > 0\n"
    pair = {"assignment": "sign", "before": tells, "after": SIMPLE}
    replies = [
        school.get("ann", "/v1/courses/cs1/assignments/sign"),
        school.post("ann", "/v1/judge", TASK | {"code": tells}),
        school.post("ann", "/v1/refactor", TASK | {"code": tells}),
        school.post("ann", "/v1/refactor", TASK),
        school.post("ann", "/v1/verify", pair),
        school.post("ann", "/v1/verify", pair | {"before": SIMPLE, "after": tells}),
    ]
    assert all(reply.is_success for reply in replies) and replies[1].json()["failure"]["hidden"]
    assert SECRET not in str([reply.text for reply in replies]) + str(engine.requests)
    assert SECRET in school.get("teacher", "/v1/courses/cs1/assignments/sign").text


def test_a_student_can_be_left_out_and_come_back(school):
    def leave_out(out):
        school.call("ann", "PUT", "/v1/courses/cs1/members/ann/left-out", {"left_out": out})
        assert school.get("ann", "/v1/me").json()["courses"][0]["left_out"] is out
        return len(load_classmates(school.course / "sign").peers)

    assert [leave_out(True), leave_out(False)] == [1, 2]


def test_deleting_a_student_leaves_no_byte_of_their_program(school, tmp_path):
    def holders():
        files = (path for path in tmp_path.rglob("*") if path.is_file())
        return {f.relative_to(tmp_path).parts[0] for f in files if b"ann_wrote" in f.read_bytes()}

    code = f"# ann_wrote this\n{CODE}"
    (school.course / "sign/submissions/Ann/02.py").write_text(code)
    school.post("ann", "/v1/refactor", TASK | {"code": code})
    school.post("ann", "/v1/judge", OWN_TESTS | {"code": code})
    kept = school.end_of("bob", school.submit("bob", "judge"))
    assert holders() == {"cs1", "cache", "data"}
    gone = school.call("teacher", "DELETE", "/v1/courses/cs1/members/ann").json()
    assert (gone["submissions"], gone["jobs"], holders()) == (2, 2, set())
    assert school.get("ann", "/v1/me").status_code == 401
    assert school.get("bob", f"/v1/jobs/{kept['id']}").is_success
    assert (school.course / "sign/submissions/bob/01.py").exists()
    assert school.call("teacher", "DELETE", "/v1/courses/cs1/members/admin").status_code == 403
    assert school.call("teacher", "DELETE", "/v1/courses/cs1/members/colleague").status_code == 404


def test_old_jobs_and_cache_entries_are_forgotten(school):
    service, long_ago = school.service, time.time() - 31 * 86400
    old, new = (school.end_of("ann", school.submit("ann", "judge"))["id"] for _ in range(2))
    service.runtime.cache.put("entry", 1)
    service.privacy.tidy(30)
    assert service.runtime.cache.get("entry")
    with service.database.writing() as connection:
        connection.execute(jobs.update().where(jobs.c.id == old).values(finished=long_ago))
        connection.execute(marks.update().values(time=long_ago))
    service.privacy.tidy(30)
    assert (service.history.ids(), service.runtime.cache.get("entry")) == ([new], None)
