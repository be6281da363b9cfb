"""Nothing withheld or unreviewed reaches a student, by any route."""

import json
import shutil
from contextlib import closing

import pytest

from tests.serving.school import BUGGY, CODE, SIMPLE, TASK, TESTS, Held, open_school
from tests.support import ScriptedEngine
from unknot.core.settings import ServerSettings
from unknot.feedback.review import Review
from unknot.serving.store.backup import back_up
from unknot.serving.store.database import Database
from unknot.serving.store.restoring import restore

COURSE = "/v1/courses/cs1"
REVIEW = f"{COURSE}/assignments/sign/review"
WRONG = SIMPLE.replace(">", "<")
ADVICE = {"refactor": (CODE, "return n > 0"), "repair": (WRONG, "return n >")}


def suggestions(school):
    groups = school.get("teacher", REVIEW).json()["groups"]
    return [each for group in groups for each in group["suggestions"]]


def decide(school, state, chosen=None, **more):
    chosen = suggestions(school) if chosen is None else chosen
    subjects = [{"owner": each["owner"], "id": each["id"]} for each in chosen]
    reply = school.call("teacher", "PUT", REVIEW, {"suggestions": subjects, "state": state} | more)
    assert reply.status_code == 204, reply.text


def every_reply(school, job, user="ann"):
    """All that the student can get from any route that reads, and from asking again in any way."""
    names = {"course": "cs1", "name": "sign", "user": user, "id": job["id"]}
    paths = school.client.get("/openapi.json").json()["paths"]
    read = [path.format(**names) for path in paths if "get" in paths[path]]
    body, retry = job["request"], {"Idempotency-Key": job["id"]}
    direct = {key: value for key, value in body.items() if key != "kind"} | {"reveal": True}
    school.end_of(user, school.post(user, "/v1/jobs", body, retry).json())
    replies = [
        *(school.get(user, f"{path}?reveal=true") for path in read),
        school.post(user, "/v1/jobs", body, retry),
        school.post(user, f"/v1/jobs/{job['id']}/cancel"),
        school.post(user, f"/v1/{job['kind']}", direct),
        school.post(user, f"/v1/{job['kind']}", {"code": body["code"], "tests": TESTS}),
    ]
    assert max(reply.status_code for reply in replies) < 500
    return "\n".join(reply.text for reply in replies)


def sent(school, kind="refactor", user="ann"):
    return school.end_of(user, school.submit(user, kind, **TASK | {"code": ADVICE[kind][0]}))


@pytest.mark.parametrize("kind", ADVICE)
def test_no_route_gives_advice_until_it_is_approved_or_once_it_is_withheld(school, kind):
    def reaches_her():
        text = every_reply(school, job)
        signs = ADVICE[kind][1], json.dumps(item["text"])[1:-1], item["id"], '"improved"'
        return [sign for sign in signs if sign in text]

    school.configure(review=True)
    job = sent(school, kind)
    [item] = suggestions(school)
    assert (job["result"]["waiting"], reaches_her()) == (1, [])
    assert ADVICE[kind][1] in school.get("teacher", f"/v1/jobs/{job['id']}").text
    decide(school, "approved")
    assert len(reaches_her()) >= 3
    school.configure(review=False)
    decide(school, "withheld")
    assert reaches_her() == []


def test_a_likely_bug_is_reviewed_and_marked_like_any_advice(school):
    school.configure(review=True)
    job = school.end_of("ann", school.submit("ann", **TASK | {"code": BUGGY}))
    [bug] = [each for each in suggestions(school) if each["kind"] == "bug"]
    assert bug["code"] == BUGGY and json.dumps(bug["text"]) not in every_reply(school, job)
    decide(school, "approved", [bug])
    answer = school.get("ann", f"/v1/jobs/{job['id']}").json()["result"]
    assert [each["message"] for each in answer["likely_bugs"]] == [bug["text"]]
    marked = school.call("ann", "PUT", f"/v1/jobs/{job['id']}/marks/{bug['id']}", {"mark": "wrong"})
    assert marked.status_code == 204


def test_mended_syntax_waits_too_when_no_fix_is_found(school):
    school.configure(review=True)
    hopeless = "def g(a, b, c)\n    return str(a).upper().split(b)[c]\n"
    answer = school.post("ann", "/v1/repair", TASK | {"code": hopeless})
    assert answer.json()["status"] == "failed" and "def g(a, b, c):" not in answer.text


def test_a_lower_hint_level_is_no_way_round_a_decision(school):
    sent(school, "repair")
    decide(school, "withheld")
    for level in ("where", "kind"):
        asked = TASK | {"code": WRONG, "level": level}
        assert school.post("ann", "/v1/repair", asked).json()["hints"] == []


def test_the_rules_early_answer_waits_too(tmp_path):
    held = Held()
    with open_school(tmp_path, ScriptedEngine(held), "model,rules") as school:
        school.configure(review=True)
        job = school.until("ann", school.submit("ann"), lambda job: job["preview"])
        held.released.set()
        stream = school.get("ann", f"/v1/jobs/{job['id']}/events").text
    assert job["preview"]["waiting"] == 1 and "return n > 0" not in str(job) + stream


@pytest.mark.parametrize("damage", ["deleted", "faulty", "decisions"])
def test_advice_stays_hidden_when_its_course_cannot_be_read(school, damage):
    school.configure(review=True)
    job = sent(school)
    decide(school, "withheld" if damage == "decisions" else None)
    if damage == "deleted":
        shutil.rmtree(school.course / "sign")
    elif damage == "faulty":
        (school.course / "sign/assignment.toml").write_text("reveiw = true")
    else:
        (school.course / ".feedback/review.sqlite").write_text("not a database" * 100)
    reply = school.get("ann", f"/v1/jobs/{job['id']}")
    assert "return n > 0" not in reply.text and str(school.course) not in reply.text


def test_an_edit_is_for_one_student_and_a_lessons_decision_for_later_ones_too(school):
    def result(user):
        return sent(school, user=user)["result"]

    school.configure(review=True)
    sent(school)
    [item] = suggestions(school)
    decide(school, "approved", text="Well done, Ann.")
    assert result("ann")["steps"][0]["lesson"] == "Well done, Ann."
    assert result("bob")["steps"] == []
    decide(school, "approved", [], lesson=item["lesson"])
    assert result("bob")["steps"][0]["lesson"] == item["text"]


def test_a_course_rewords_a_lesson_and_switches_its_rule_off(school):
    job = sent(school)
    lesson = job["result"]["steps"][0]["name"]
    url = f"{COURSE}/lessons/{lesson}"
    school.call("teacher", "PUT", url, {"wording": "As in week 2."})
    again = school.get("ann", f"/v1/jobs/{job['id']}").json()
    assert "As in week 2." in again["result"]["steps"][0]["lesson"]
    school.call("teacher", "PUT", url, {"off": True})
    assert lesson not in every_reply(school, job)
    assert school.service.catalog.courses["cs1"].assignment("sign").rules_off
    assert school.call("teacher", "PUT", f"{url}s", {"off": True}).status_code == 422


def prepare(school):
    job = school.end_of("teacher", school.submit("teacher", "feedback", course="cs1"))
    assert job["state"] == "done", job


def test_the_class_and_the_review_cover_imported_and_sent_work(school):
    def overview():
        return school.get("teacher", f"{COURSE}/overview").json()

    assert [overview()[key] for key in ("students", "programs", "unprepared")] == [2, 0, 2]
    prepare(school)
    assert [overview()[key] for key in ("students", "improved", "unchanged")] == [2, 1, 1]
    school.post("ann", "/v1/refactor", TASK | {"code": f"# by Ann\n{CODE}"})
    sent(school, "repair", "bob")
    seen = overview()
    assert (seen["students"], seen["programs"]) == (2, 2)
    [lesson], [mistake] = seen["teaching"]["lessons"], seen["teaching"]["mistakes"]
    assert (lesson["students"], lesson["example"]["after"]) == (1, SIMPLE.strip())
    assert mistake["example"]["before"] == WRONG.strip()
    assert "ann" not in json.dumps(seen["teaching"]).lower()
    school.call("bob", "PUT", f"{COURSE}/members/bob/left-out", {"left_out": True})
    assert overview()["teaching"]["mistakes"][0]["example"] is None

    [imported] = [each for each in suggestions(school) if each["imported"]]
    assert (imported["owner"], imported["decision"]) == ("Ann", None)
    decide(school, "withheld", [imported])
    assert imported["id"] in Review(school.course).decisions("sign", ["Ann"]).by_id
    assert sent(school)["result"]["steps"] == []  # the folder is her account's
    assert sent(school, user="bob")["result"]["code"] == SIMPLE


def test_decisions_and_marks_are_backed_up_and_go_with_a_deleted_student(tmp_path, postgres):
    def holders():
        files = (path for path in (tmp_path / "new").rglob("*") if path.is_file())
        return {path.name for path in files if b"ann_reads" in path.read_bytes()}

    with open_school(tmp_path) as school:
        job = sent(school)
        decide(school, "approved", text="ann_reads this")
        marks = f"/v1/jobs/{job['id']}/marks/{job['result']['items'][0]['id']}"
        school.call("ann", "PUT", marks, {"mark": "wrong"})
        back_up(school.service.database, {"cs1": school.course}, file := tmp_path / "backup.zip")
    database_url = postgres.new_database()
    settings = ServerSettings(data_dir=tmp_path / "new/data", database=database_url)
    with closing(Database(settings)) as empty:
        restore(empty, {"cs1": tmp_path / "new/cs1"}, file)
    with open_school(tmp_path / "new", keys=False, database=database_url) as restored:
        restored.keys = school.keys
        [item] = suggestions(restored)
        assert (item["mark"], item["decision"]["text"]) == ("wrong", "ann_reads this")
        assert holders() == {"review.sqlite"}
        assert restored.call("teacher", "DELETE", f"{COURSE}/members/ann").is_success
        assert (holders(), restored.service.opinions.marks()) == (set(), {})
