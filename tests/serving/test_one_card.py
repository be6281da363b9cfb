"""A server that owns a real vLLM, which it lends to training. `make test-vllm` runs this."""

import json
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.engine.vllm_server import COMMAND, CPU_ARGUMENTS, CPU_ENVIRONMENT, SMALL_MODEL
from tests.finetune.course import LOOP, write_course
from tests.serving.school import FOR_MODEL, open_school
from unknot.core.settings import load_settings
from unknot.selftest import selftest
from unknot.serving.jobs.answers import MODEL_TRAINING

pytestmark = [pytest.mark.vllm, pytest.mark.timeout(1800)]


@pytest.fixture(autouse=True)
def own_vllm(monkeypatch):
    vllm = {"LAUNCH": "true", "COMMAND": str(COMMAND), "ARGUMENTS": json.dumps(CPU_ARGUMENTS)}
    own = {f"ENGINE__VLLM__{key}": value for key, value in vllm.items()}
    own |= {"ENGINE__MODEL": SMALL_MODEL, "ENGINE__CONTEXT": "2048"}
    own |= {"REFACTOR__N": "2", "REFACTOR__SHOTS": "0", "REFACTOR__ROUNDS": "1"}
    for key, value in {**{f"UNKNOT_{k}": v for k, v in own.items()}, **CPU_ENVIRONMENT}.items():
        monkeypatch.setenv(key, value)


def test_students_are_answered_while_two_courses_train_and_then_both_are_served(tmp_path):
    answers, courses = [], {"cs1": 1, "cs2": 2}

    def ask(course="cs1", user="ann"):
        reply = school.post(
            user, "/v1/refactor", FOR_MODEL | {"course": course, "seed": len(answers)}
        )
        answers.append(reply.raise_for_status().json())
        assert answers[-1]["steps"]
        return answers[-1]

    for course in courses:
        write_course(tmp_path / course, total={"Ann": LOOP})
    with open_school(tmp_path, sources="rules,model") as school:
        assert not ask()["degraded"]
        for course, steps in courses.items():
            asked = {"course": course, "assignments": ["total"], "steps": steps, "trial": 0}
            job = school.submit("admin", "training", **asked)
            while not job["finished"]:
                ask()
                job = school.get("admin", f"/v1/jobs/{job['id']}?wait=3").json()
            assert job["state"] == "done", job
            choice = {"name": job["result"]["adapter"]}
            school.call("admin", "PUT", f"/v1/courses/{course}/adapter", choice).raise_for_status()
        assert any(MODEL_TRAINING in answer["notes"] for answer in answers)
        server = school.service.runtime.engine.ready().server
        with ThreadPoolExecutor() as pool:
            for answer in pool.map(ask, courses, ["ann", "colleague"]):
                assert not answer["degraded"]
                assert any(each["source"] == "model" for each in answer["candidates"])
        key = {"Authorization": f"Bearer {server.key}"}
        served = httpx.get(f"{server.url}/models", headers=key, trust_env=False).json()["data"]
        assert sum(each["id"].startswith("unknot-") for each in served) == 2


def test_selftest_goes_through_every_stage():
    checks = list(selftest(load_settings(), 2, None, lambda _: None))
    print(*checks, sep="\n")
    assert all(check.ok for check in checks) and checks[-1].name == "adapter", checks
