"""Nobody waits for someone else's program, and a job that must stop does."""

import os
import threading
import time
from multiprocessing.context import ForkServerProcess

import psutil
import pytest

from tests.serving.school import CODE, FOR_MODEL, REST, SIMPLE, TASK, Held, open_school
from tests.serving.slow_jobs import HUGE_EXPLAIN, SLEEPING, has_ended, wait_until
from tests.support import ScriptedEngine
from unknot.serving.jobs import runs
from unknot.serving.jobs.sharing import Capacity, Running, cores_for

QUICK, SLOW, SAMPLING = 0.1, 60, None


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setenv("UNKNOT_SANDBOX__WORKERS", "2")


def busy_workers(school):
    busy = list(school.service.executor.processes.busy.values())
    return [psutil.Process(worker._process.pid) for worker in busy]


def at_work(school, body):
    """The job, with its worker and any jail."""
    job = school.submit("ann", **body)
    (worker,) = wait_until(lambda: busy_workers(school))
    wait_until(lambda: len(worker.children(recursive=True)) > 2 or worker.cpu_times().user > 0.5)
    return job, [worker, *worker.children(recursive=True)]


@pytest.mark.parametrize("slow", [SLEEPING, HUGE_EXPLAIN], ids=["sleeping", "explain"])
def test_others_are_served_beside_one_students_slowest_jobs(school, slow):
    for _ in range(4):
        school.submit("ann", **slow)
    assert school.post("bob", "/v1/judge", TASK).json()["verdict"] == "accepted"
    assert school.post("bob", "/v1/metrics", {"code": CODE}).json()["cc"] == 2
    states = sorted(job["state"] for job in school.get("ann", "/v1/jobs").json())
    assert states == ["queued", "queued", "running", "running"]


def test_a_slow_program_does_not_hold_the_models_only_place(tmp_path):
    engine = ScriptedEngine([SIMPLE])
    engine.concurrency = 1
    with open_school(tmp_path, engine, "model") as school:
        slow, _ = at_work(school, SLEEPING | {"kind": "refactor"})
        assert school.post("bob", "/v1/refactor", TASK).json()["code"] == SIMPLE
        assert school.get("ann", f"/v1/jobs/{slow['id']}").json()["state"] == "running"


@pytest.mark.skipif(len(cores := os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_a_slow_jobs_jail_leaves_cores_to_others_for_as_long_as_they_need_them(school):
    _, (*_, jail) = at_work(school, SLEEPING)
    supervisor, confined = jail.parent(), threading.Event()

    def keep_asking():
        while not confined.is_set():
            school.post("bob", "/v1/judge", TASK | {"code": f"{CODE}# {time.time()}\n"})

    (asking := threading.Thread(target=keep_asking)).start()
    wait_until(lambda: set(supervisor.cpu_affinity()) < cores)
    confined.set()
    asking.join()
    wait_until(lambda: set(supervisor.cpu_affinity()) == cores)


@pytest.mark.parametrize("slow", [SLEEPING, HUGE_EXPLAIN], ids=["sleeping", "explain"])
def test_a_cancelled_job_ends_with_its_processes(school, slow):
    job, processes = at_work(school, slow)
    school.post("ann", f"/v1/jobs/{job['id']}/cancel")
    wait_until(lambda: all(map(has_ended, processes)))
    assert school.post("ann", "/v1/judge", TASK).json()["verdict"] == "accepted"


@pytest.mark.parametrize(
    ("limit", "slow", "told"),
    [
        ({"job_time_limit": 0.5}, SLEEPING, "more than 0.5 seconds"),
        ({"job_memory_limit": 256}, HUGE_EXPLAIN, "more than 256 MiB"),
    ],
    ids=["time", "memory"],
)
def test_a_job_past_a_limit_is_ended_and_says_why(tmp_path, limit, slow, told):
    with open_school(tmp_path, **limit) as school:
        body = {key: value for key, value in slow.items() if key != "kind"}
        reply = school.post("ann", f"/v1/{slow['kind']}", body)
        assert reply.status_code == 413 and told in reply.text
        assert not busy_workers(school)


@pytest.mark.parametrize("route", ["jobs", "refactor"])
def test_the_deadline_stops_the_model_and_the_rules_answer(tmp_path, route):
    class Endless(ScriptedEngine):
        def sample(self, request, tick):
            (worker,) = school.service.executor.processes.busy.values()
            worker._deadline = 0
            wait_until(lambda: tick(0))

    with open_school(tmp_path, Endless([]), "model,rules") as school:
        if route == "jobs":
            answer = school.end_of("ann", school.submit("ann", **FOR_MODEL))["result"]
        else:
            answer = school.post("ann", "/v1/refactor", FOR_MODEL).json()
        assert school.get(None, "/readyz").json()["status"] == "ok"
    assert (answer["code"], answer["degraded"]) == (SIMPLE + REST, True)
    assert "too much time" in answer["notes"][-1]


def test_a_student_who_waits_for_their_own_jobs_holds_up_no_evaluation(school, monkeypatch):
    monkeypatch.setattr(runs, "run", lambda *given: given[-1]("working") or {"files": []})
    for _ in range(4):
        school.submit("ann", **SLEEPING)
    job = school.submit("teacher", "evaluation", course="cs1")
    assert school.end_of("teacher", job)["state"] == "done"


def test_a_job_whose_worker_is_killed_gets_another(tmp_path):
    with open_school(tmp_path, ScriptedEngine(held := Held()), "model") as school:
        job = school.submit("ann")
        assert held.entered.wait(200)
        busy_workers(school)[0].kill()
        held.released.set()
        assert school.end_of("ann", job)["result"]["code"] == SIMPLE


def test_a_server_that_cannot_start_workers_is_not_ready_until_it_can(school, monkeypatch):
    def refuse(_):
        raise BlockingIOError("Resource temporarily unavailable")

    with monkeypatch.context() as patch:
        patch.setattr(ForkServerProcess, "start", refuse)
        school.submit("ann", **SLEEPING)
        wait_until(lambda: school.get(None, "/readyz").status_code == 503)
        assert school.post("bob", "/v1/judge", TASK).status_code == 503
    wait_until(lambda: school.get(None, "/readyz").status_code == 200)
    assert school.post("bob", "/v1/judge", TASK).json()["verdict"] == "accepted"


@pytest.mark.parametrize(
    ("places", "running", "barred"),
    [
        (3, {"a": [QUICK]}, set()),
        (3, {"a": [SLOW, SLOW]}, {"a"}),
        (3, {"a": [QUICK, QUICK], "b": [QUICK]}, None),
        (3, {"a": [SLOW, SLOW], "b": [SLOW]}, {"a", "b"}),
        (3, {"a": [SLOW, SLOW], "b": [SLOW], "c": [SLOW], "d": [SLOW]}, None),
        (1, {}, set()),
        (1, {"a": [SAMPLING]}, None),
        (1, {"a": [SLOW]}, {"a"}),
        (96, {"a": [SAMPLING] * 50, "b": [QUICK] * 2}, {"b"}),
        (96, {"a": [SAMPLING] * 95}, {"a"}),
    ],
)
def test_who_may_start_a_job(places, running, barred):
    jobs = [Running(user, busy) for user, theirs in running.items() for busy in theirs]
    assert Capacity(places, cores=2, spare=2).barred(jobs) == barred


def test_cores_are_held_back_only_for_somebody_who_can_use_them():
    every, slow = {0, 1, 2, 3}, [Running("a", SLOW), Running("a", QUICK)]
    assert cores_for([*slow, Running("b", QUICK)], every) == [{2, 3}, {2, 3}, every]
    for busy in (SLOW, SAMPLING):
        assert cores_for([*slow, Running("b", busy)], every) == [every] * 3
