"""Choosing, rolling back and merging adapters, and serving each course its own."""

import json
import shutil
from contextlib import closing

import pytest

from tests.engine.tiny import ask, random_adapter
from tests.finetune.course import COUNTING, FORMULA, write_course
from tests.support import ScriptedEngine, rows, unknot
from unknot.core.engine_settings import EngineSettings
from unknot.core.errors import InputError
from unknot.core.settings import load_settings
from unknot.core.source import Source
from unknot.course.folder import load_assignment
from unknot.engine.factory import open_engine
from unknot.engine.shelf import Shelf
from unknot.finetune import catalogue
from unknot.finetune.merging import merge
from unknot.loop.workshop import Workshop
from unknot.refactor.pipeline import refactor

GREEDY = ask(n=1, temperature=0, max_tokens=6)


@pytest.fixture
def shelf(tmp_path, llama, lora):
    shelf = Shelf(write_course(tmp_path / "course", dots={"al": COUNTING}))
    shutil.copytree(lora, shelf.folder("first"))
    random_adapter(shelf.folder("second"), llama, seed=1, r=8)
    return shelf


def alone(model, adapter=None):
    settings = EngineSettings(
        model=str(model), adapter=adapter and str(adapter), precision="float32"
    )
    with closing(open_engine(settings)) as engine:
        return engine.sample(GREEDY)


def test_one_loaded_model_follows_the_courses_choice(shelf, llama):
    task = load_assignment(shelf.course / "dots")
    expected = {name: alone(llama, name and shelf.folder(name)) for name in (None, *shelf.names())}
    assert len(set(map(str, expected.values()))) == 3
    with Workshop(load_settings(engine={"model": str(llama), "precision": "float32"})) as workshop:
        for name in ("first", "second", None):
            shelf.choose(name)
            assert workshop.engine_for(task).sample(GREEDY) == expected[name]
        assert shelf.roll_back() == "second"
        assert workshop.engine_for(task).sample(GREEDY) == expected["second"]
        assert workshop.wearing("none").engine_for(task).sample(GREEDY) == expected[None]
        (shelf.folder("second") / "unknot.json").write_text('{"tasks": ["refactor"]}')
        (shelf.folder("second") / "adapter_model.safetensors").touch()
        assert workshop.engine_for(task, "repair").sample(GREEDY) == expected[None]


def test_a_server_is_given_each_chosen_adapter_once(shelf, server):
    task = load_assignment(shelf.course / "dots")
    with Workshop(load_settings(engine={"url": server.url})) as workshop:
        for name in ("first", "second", "first", None):
            shelf.choose(name)
            workshop.engine_for(task).sample(GREEDY)
    loaded = {
        body["lora_name"]: body["lora_path"] for _, body in server.posts if "lora_path" in body
    }
    asked = [loaded.get(body["model"]) for _, body in server.posts if "model" in body]
    assert asked == [*(str(shelf.folder(n)) for n in ("first", "second", "first")), None]
    assert len(server.posts) == 6


def test_a_tuned_model_gets_no_examples_and_may_not_recite(shelf):
    (shelf.folder("first") / "unknot.json").write_text('{"tasks": ["refactor"]}')
    engine, task = ScriptedEngine([FORMULA]), load_assignment(shelf.course / "dots")
    asked = {"sources": "model", "rounds": 1, "min_similarity": 0.9}
    with Workshop(load_settings(refactor=asked), engine) as workshop:
        assert refactor(Source(COUNTING), task, workshop).status == "improved"
        engine.identity = "tuned"
        answer = refactor(Source(COUNTING), task, workshop.wearing(str(shelf.folder("first"))))
    assert [len(request.messages) for request in engine.requests] == [8, 2]
    assert "too far" in answer.candidates[0].detail


def test_the_commands_list_choose_and_roll_back(shelf, llama):
    def chosen():
        return [each.name for each in catalogue.listing(shelf.course) if each.chosen]

    shelf.choose("first")
    assert not unknot("adapters", "use", shelf.course, "second", "--model", llama).returncode
    listed = rows(unknot("adapters", "list", shelf.course / "dots", "--json"))
    assert [(row["name"], row["chosen"]) for row in listed] == [("first", False), ("second", True)]
    assert "first" in unknot("adapters", "rollback", shelf.course).stdout and chosen() == ["first"]
    assert shelf.roll_back() is None and chosen() == []
    with pytest.raises(InputError, match="no choice"):
        shelf.roll_back()
    with pytest.raises(InputError, match="choose from first, second"):
        shelf.choose("../first")


def test_an_adapter_for_another_base_cannot_be_chosen(shelf):
    file = shelf.folder("first") / "adapter_config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"base_model_name_or_path": "a/b"}))
    with pytest.raises(InputError, match="was made for a/b, not c/d"):
        catalogue.choose(shelf.course, "first", "c/d")
    assert shelf.chosen() is None


def test_a_merged_model_writes_what_the_adapter_does_and_is_known_as_tuned(shelf, llama, tmp_path):
    (shelf.folder("first") / "unknot.json").write_text('{"tasks": ["refactor"]}')
    merge(shelf.folder("first"), merged := tmp_path / "merged")
    assert alone(merged) == alone(llama, shelf.folder("first")) != alone(llama)
    with Workshop(load_settings(engine={"model": str(merged)})) as workshop:
        assert workshop.is_tuned(load_assignment(shelf.course / "dots"))
    with pytest.raises(InputError, match="exists already"):
        merge(shelf.folder("second"), merged)
