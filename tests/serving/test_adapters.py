"""From a training run to the adapter that a course serves, on a tiny model."""

import re
import threading

from tests.engine.mock_server import MockServer
from tests.engine.tiny import random_model
from tests.finetune.course import LOOP, write_course
from tests.serving.school import FOR_MODEL, TASK, open_school
from tests.support import ScriptedEngine
from unknot.core.errors import EnginePausedError
from unknot.finetune import making, run, storing
from unknot.finetune.job import JOB, TrainingSpec
from unknot.finetune.training.loop import train
from unknot.serving.jobs import runs
from unknot.serving.jobs.answers import MODEL_TRAINING


def train_here(recipe, folder, progress):
    train(storing.load(TrainingSpec, folder / JOB), folder, lambda event: progress("training"))


def test_a_course_trains_an_adapter_switches_to_it_and_learns_whose_work_is_in_it(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(runs, "in_child", lambda work, progress, _: work(progress))
    for module in (run, making):  # each process would import torch again
        monkeypatch.setattr(module, "launch", train_here)
    threading.Thread(target=(vllm := MockServer()).serve_forever, daemon=True).start()
    vllm.cards[0]["root"] = model = str(random_model(tmp_path / "model", "llama"))
    monkeypatch.setenv("UNKNOT_ENGINE__MODEL", model)
    monkeypatch.setenv("UNKNOT_ENGINE__URL", vllm.url)
    write_course(tmp_path / "cs1", total={"Ann": LOOP})

    def asked_for(course):
        body = TASK | {"course": course, "n": 1, "seed": len(vllm.posts)}
        school.post("admin", "/v1/refactor", body).raise_for_status()
        return vllm.posts[-1][1]["model"]

    with vllm, open_school(tmp_path, sources="model") as school:
        asked = {"assignments": ["total"], "steps": 1, "trial": 0}
        job = school.end_of("teacher", school.submit("teacher", "training", **asked))
        assert job["state"] == "done" and "loss.png" in job["result"]["files"], job
        assert asked_for("cs1") == "served"
        choice = {"name": job["result"]["adapter"]}
        (listed,) = school.call("teacher", "PUT", "/v1/courses/cs1/adapter", choice).json()
        assert listed["active"] and asked_for("cs1").startswith("unknot-")
        assert asked_for("cs2") == "served"
        gone = school.call("admin", "DELETE", "/v1/users/ann").json()
        assert (gone["pairs"], gone["runs"], gone["adapters"]) == (2, 0, [f"cs1/{listed['name']}"])
        (kept,) = tmp_path.rglob("runs/**/README.md")  # a training run has no rows, and stays
        assert not re.search(r"\bann\b", kept.read_text(), re.I)
        vllm.shutdown()


def test_while_the_model_is_lent_to_training_the_rules_answer_and_say_why(tmp_path):
    def paused(_):
        raise EnginePausedError("training")

    with open_school(tmp_path, ScriptedEngine(paused), "rules,model") as school:
        answer = school.post("ann", "/v1/refactor", FOR_MODEL).json()
        assert answer["degraded"] and answer["steps"] and MODEL_TRAINING in answer["notes"]
        assert school.get(None, "/readyz").is_success
