"""Choosing, rolling back and merging adapters, and serving each course its own."""

import json
import os
import shutil
import threading
from contextlib import closing

import pytest

from tests.engine.mock_server import MockServer
from tests.engine.tiny import ask, random_adapter
from tests.finetune.course import COUNTING, FORMULA, write_course
from tests.support import ScriptedEngine, rows, unknot
from unknot.core.engine_settings import EngineSettings
from unknot.core.errors import InputError
from unknot.core.settings import load_settings
from unknot.core.source import Source
from unknot.course.folder import load_assignment
from unknot.engine.factory import open_engine
from unknot.engine.registry import AdapterRegistry
from unknot.finetune import catalogue
from unknot.finetune.merging import merge
from unknot.loop.runtime import Runtime
from unknot.refactor.pipeline import refactor

GREEDY = ask(n=1, temperature=0, max_tokens=6)


@pytest.fixture
def registry(tmp_path, llama, lora):
    registry = AdapterRegistry(write_course(tmp_path / "course", dots={"al": COUNTING}))
    shutil.copytree(lora, registry.folder("first"))
    random_adapter(registry.folder("second"), llama, seed=1, r=8)
    return registry


def alone(model, adapter=None):
    settings = EngineSettings(
        model=str(model), adapter=adapter and str(adapter), precision="float32"
    )
    with closing(open_engine(settings)) as engine:
        return engine.sample(GREEDY)


def test_one_loaded_model_follows_the_courses_choice(registry, llama):
    task = load_assignment(registry.course / "dots")
    expected = {
        name: alone(llama, name and registry.folder(name)) for name in (None, *registry.names())
    }
    assert len(set(map(str, expected.values()))) == 3
    with Runtime(load_settings(engine={"model": str(llama), "precision": "float32"})) as runtime:
        for name in ("first", "second", None):
            registry.choose(name)
            assert runtime.engine_for(task).sample(GREEDY) == expected[name]
        assert registry.roll_back() == "second"
        assert runtime.engine_for(task).sample(GREEDY) == expected["second"]
        assert runtime.with_adapter("none").engine_for(task).sample(GREEDY) == expected[None]
        (registry.folder("second") / "unknot.json").write_text('{"tasks": ["refactor"]}')
        (registry.folder("second") / "adapter_model.safetensors").touch()
        assert runtime.engine_for(task, "repair").sample(GREEDY) == expected[None]


def test_a_server_is_given_each_chosen_adapter_once(registry, server):
    task = load_assignment(registry.course / "dots")
    with Runtime(load_settings(engine={"url": server.url})) as runtime:
        for name in ("first", "second", "first", None):
            registry.choose(name)
            runtime.engine_for(task).sample(GREEDY)
    loaded = {
        body["lora_name"]: body["lora_path"] for _, body in server.posts if "lora_path" in body
    }
    asked = [loaded.get(body["model"]) for _, body in server.posts if "model" in body]
    assert asked == [*(str(registry.folder(n)) for n in ("first", "second", "first")), None]
    assert len(server.posts) == 6


def test_a_tuned_model_gets_no_examples_and_may_not_recite(registry):
    (registry.folder("first") / "unknot.json").write_text('{"tasks": ["refactor"]}')
    engine, task = ScriptedEngine([FORMULA]), load_assignment(registry.course / "dots")
    asked = {"sources": "model", "rounds": 1, "min_similarity": 0.9}
    with Runtime(load_settings(refactor=asked), engine) as runtime:
        assert refactor(Source(COUNTING), task, runtime).status == "improved"
        engine.identity = "tuned"
        answer = refactor(
            Source(COUNTING), task, runtime.with_adapter(str(registry.folder("first")))
        )
    assert [len(request.messages) for request in engine.requests] == [8, 2]
    assert "too far" in answer.candidates[0].detail


def test_the_commands_list_choose_and_roll_back(registry, llama):
    def chosen():
        return [each.name for each in catalogue.listing(registry.course) if each.chosen]

    registry.choose("first")
    assert not unknot("adapters", "use", registry.course, "second", "--model", llama).returncode
    listed = rows(unknot("adapters", "list", registry.course / "dots", "--json"))
    assert [(row["name"], row["chosen"]) for row in listed] == [("first", False), ("second", True)]
    assert "first" in unknot("adapters", "rollback", registry.course).stdout and chosen() == [
        "first"
    ]
    assert registry.roll_back() is None and chosen() == []
    with pytest.raises(InputError, match="no choice"):
        registry.roll_back()
    with pytest.raises(InputError, match="choose from first, second"):
        registry.choose("../first")


def test_an_adapter_for_another_base_cannot_be_chosen(registry):
    file = registry.folder("first") / "adapter_config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"base_model_name_or_path": "a/b"}))
    with pytest.raises(InputError, match="was made for a/b, not c/d"):
        catalogue.choose(registry.course, "first", "c/d")
    assert registry.chosen() is None


def test_putting_an_adapter_on_a_model_asks_nothing_of_the_hub(tmp_path, llama, lora):
    """On a CPU with bfloat16, bitsandbytes looks there for code as soon as it is imported."""
    command = ["adapters", "merge", lora, "-o", tmp_path / "merged", "--model", llama]
    with MockServer() as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        done = unknot(*command, env=os.environ | {"HF_ENDPOINT": hub.url, "HF_HUB_OFFLINE": "0"})
        hub.shutdown()
    assert (done.returncode, hub.connections) == (0, 0) and "kernel" not in done.stderr


def test_a_merged_model_writes_what_the_adapter_does_and_is_known_as_tuned(
    registry, llama, tmp_path
):
    (registry.folder("first") / "unknot.json").write_text('{"tasks": ["refactor"]}')
    merge(registry.folder("first"), merged := tmp_path / "merged")
    assert alone(merged) == alone(llama, registry.folder("first")) != alone(llama)
    with Runtime(load_settings(engine={"model": str(merged)})) as runtime:
        assert runtime.tuning_for(load_assignment(registry.course / "dots"))
    with pytest.raises(InputError, match="exists already"):
        merge(registry.folder("second"), merged)
