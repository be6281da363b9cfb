"""Jobs over HTTP."""

import json
import logging

import pytest
from sqlalchemy import event, select

from tests.serving.school import CODE, FOR_MODEL, REST, SIMPLE, TASK, TESTS, Held, open_school
from tests.support import ScriptedEngine
from unknot.core.errors import EngineError
from unknot.serving.jobs import breaker
from unknot.serving.logs import JsonLines
from unknot.serving.store.tables import jobs


@pytest.fixture
def held():
    yield (script := Held())
    script.released.set()


def test_a_job_streams_to_its_end_and_a_retry_makes_no_second(tmp_path, database_url):
    with open_school(tmp_path, database=database_url) as school:
        body, retry = TASK | {"kind": "refactor"}, {"Idempotency-Key": "once"}
        first, again = (school.post("ann", "/v1/jobs", body, retry) for _ in range(2))
        assert (first.status_code, again.status_code) == (202, 200)
        assert school.post("ann", "/v1/jobs", body | {"seed": 1}, retry).status_code == 409
        stream = school.get("ann", f"/v1/jobs/{again.json()['id']}/events").text
        last = json.loads(stream.rpartition("data: ")[2])
        assert (last["id"], last["result"]["code"]) == (first.json()["id"], SIMPLE)
        newer = school.submit("ann", "judge")["id"]
        pages = ("?limit=1", f"?before={newer}")
        listed = [[job["id"] for job in school.get("ann", f"/v1/jobs{p}").json()] for p in pages]
        assert listed == [[newer], [last["id"]]]
        seen = school.get("teacher", "/v1/courses/cs1/overview").json()
        assert (seen["programs"], seen["cc_before"], seen["cc_after"]) == (1, 2, 1)
        assert seen["lessons"][0]["name"] == last["result"]["steps"][0]["name"]


def test_the_rules_answer_while_the_model_works_and_others_wait_in_line(tmp_path, held):
    engine = ScriptedEngine(held)
    engine.concurrency = 1
    with open_school(tmp_path, engine, "model,rules", jobs_per_user=1) as school:
        first = school.until(
            "ann", school.submit("ann", **FOR_MODEL), lambda job: "writing" in job["progress"]
        )
        assert first["preview"]["code"] == SIMPLE + REST
        second = school.until("bob", school.submit("bob", **FOR_MODEL), lambda job: job["preview"])
        assert (second["state"], second["position"]) == ("queued", 1)
        refused = school.post("bob", "/v1/refactor", FOR_MODEL)
        assert refused.status_code == 429 and int(refused.headers["Retry-After"]) > 0
        school.post("ann", f"/v1/jobs/{first['id']}/cancel")
        held.released.set()
        assert "model" in str(school.end_of("bob", second)["result"]["candidates"])
        first = school.end_of("ann", first)
        assert (first["state"], first["result"]) == ("cancelled", None)


def test_with_the_engine_down_the_rules_answer_and_say_so(tmp_path, monkeypatch):
    def down(_):
        raise EngineError("down")

    monkeypatch.setattr(breaker, "_PAUSE_SECONDS", 0)
    with open_school(tmp_path, engine := ScriptedEngine(down), "model,rules") as school:
        answer = school.post("ann", "/v1/refactor", FOR_MODEL).json()
        assert (answer["code"], answer["degraded"]) == (SIMPLE + REST, True)
        assert "not available" in answer["notes"][-1]
        assert school.get(None, "/readyz").json()["status"] == "degraded"
        assert 'unknot_up{part="engine"} 0.0' in school.get("admin", "/metrics").text
        hopeless = school.post("ann", "/v1/repair", TASK | {"code": "import os\n"}).json()
        assert (hopeless["status"], hopeless["degraded"]) == ("failed", True)
        engine.script = lambda _: [SIMPLE]
        assert not school.post("ann", "/v1/refactor", FOR_MODEL).json()["degraded"]
        assert school.get(None, "/readyz").json()["status"] == "ok"


def test_a_job_that_outlasts_a_shutdown_is_done_after_the_restart(tmp_path, held):
    with open_school(tmp_path, ScriptedEngine(held), "model") as school:
        job, keys = school.submit("ann"), school.keys
        assert held.entered.wait(60)
    with open_school(tmp_path, ScriptedEngine([SIMPLE]), "model", keys=False) as school:
        school.keys = keys
        assert school.end_of("ann", job)["result"]["code"] == SIMPLE


def test_a_server_outlives_its_database(tmp_path, postgres):
    with open_school(tmp_path, database=postgres.new_database()) as school:
        job = school.submit("ann", "judge")
        school.end_of("ann", job)
        postgres.stop()
        try:
            paths = ("/healthz", "/readyz", "/v1/me")
            assert [school.get("ann", path).status_code for path in paths] == [200, 503, 503]
        finally:
            postgres.start()
        assert school.get("ann", f"/v1/jobs/{job['id']}").json()["state"] == "done"
        assert school.post("bob", "/v1/judge", TASK).json()["verdict"] == "accepted"


def test_a_full_disk_is_not_ready(school):
    def fill(connection, *_):
        connection.execute(f"PRAGMA max_page_count = {pages}")

    pages = 1  # SQLite raises this to the size that it has
    assert school.get(None, "/readyz").json()["status"] == "ok"
    event.listen(school.service.database._engine, "checkout", fill)
    large = TASK | {"kind": "judge", "code": CODE + "#" * 60_000}
    assert 503 in (school.post("ann", "/v1/jobs", large).status_code for _ in range(4))
    refused = school.get(None, "/readyz")
    assert (refused.status_code, refused.json()["checks"]["database"]) == (503, False)
    pages = 10**6
    assert school.get(None, "/readyz").json()["status"] == "ok"
    assert "probe" not in school.get("admin", "/v1/jobs").text


def test_a_list_of_jobs_tells_a_failed_program_from_one_that_passed(school):
    for kind in ("judge", "refactor"):
        for code in (CODE, "def f(n): pass\n"):
            school.post("ann", f"/v1/{kind}", TASK | {"code": code}).raise_for_status()
    listed = [job["outcome"] for job in school.get("ann", "/v1/jobs").json()]
    assert listed == ["input_fails", "improved", "wrong_answer", "accepted"]


def test_an_answer_keeps_its_lenders_apart_and_never_draws_on_its_own_author(tmp_path):
    wrong = TASK | {"code": SIMPLE.replace(">", "<")}
    with open_school(tmp_path, sources="peers") as school:
        replies = {user: school.post(user, "/v1/repair", wrong) for user in ("ann", "bob")}
        with school.service.database.reading() as connection:
            lenders = dict(connection.execute(select(jobs.c.user, jobs.c.lenders)).all())
    assert lenders["ann"] == ["bob"] and "bob" not in lenders["bob"]
    assert replies["ann"].json()["code"] == SIMPLE and "bob" not in replies["ann"].text


def test_only_staff_read_why_a_job_could_not_run(school):
    (school.course / "sign/assignment.toml").write_text('python = "science"\n')
    told = {user: school.post(user, "/v1/judge", TASK).text for user in ("ann", "teacher")}
    assert "sandbox.pythons" in told["teacher"]
    assert "sandbox" not in told["ann"] and "tell your instructor" in told["ann"]


def test_a_typo_in_a_closed_assignment_does_not_open_help_with_own_tests(school):
    (school.course / "sign/assignment.toml").write_text("relese = 2999-01-01\n")
    answer = school.post("ann", "/v1/refactor", {"code": CODE, "tests": TESTS}).json()
    assert (answer["limit"], answer["code"]) == ("tips", CODE)


def test_an_instructor_reads_an_evaluations_report(school):
    job = school.end_of("teacher", school.submit("teacher", "evaluation", course="cs1"))
    assert job["result"]["headline"], job
    files = f"/v1/jobs/{job['id']}/files"
    assert len(school.get("teacher", f"{files}/results.jsonl").text.splitlines()) == 2
    assert (
        "sandbox"
        in school.get("teacher", f"{files}/report.html").headers["Content-Security-Policy"]
    )
    assert school.get("teacher", f"{files}/%2e%2e").status_code == 404


def test_logs_have_request_ids_and_no_code_or_keys(tmp_path, caplog):
    def fault(prompt):
        raise ValueError(prompt)

    caplog.set_level(logging.INFO, "unknot")
    caplog.handler.setFormatter(JsonLines())
    with open_school(tmp_path, ScriptedEngine(fault), "model") as school:
        key = school.keys["ann"]
        school.get("ann", f"/v1/jobs/{key}?key={key}")
        school.post("ann", "/v1/refactor", TASK | {"n": CODE})
        failed = school.post("ann", "/v1/refactor", TASK)
    assert failed.status_code == 500
    assert key not in caplog.text and "return True" not in caplog.text + failed.text
    lines = map(json.loads, caplog.text.splitlines())
    told = {x["message"] for x in lines if x.get("request_id") == failed.headers["X-Request-Id"]}
    assert told == {"a fault in Unknot", "job ended", "request"}


def test_a_passing_fault_costs_the_student_nothing(tmp_path):
    def fault_once(_):
        if len(engine.requests) == 1:
            raise SystemError("AST constructor recursion depth mismatch")
        return [SIMPLE]

    with open_school(tmp_path, engine := ScriptedEngine(fault_once), "model") as school:
        assert school.post("ann", "/v1/refactor", TASK).json()["code"] == SIMPLE
