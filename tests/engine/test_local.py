"""The in-process engine, and how models and adapters are found."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import huggingface_hub
import pytest

from tests.engine.tiny import ask, random_adapter, random_model
from tests.engine.vllm_server import SMALL_MODEL
from unknot.core.engine_settings import EngineSettings
from unknot.core.errors import EngineError, InputError, PromptTooLongError
from unknot.engine import models
from unknot.engine.adapters import read_adapter
from unknot.engine.base import Finish
from unknot.engine.factory import open_engine


def engine_for(model, **more):
    return open_engine(EngineSettings(model=str(model), **more))


def test_opening_and_checking_an_engine_import_no_torch(llama, lora):
    script = f"""
import sys
from unknot.core.engine_settings import EngineSettings
from unknot.engine import checks, factory
settings = EngineSettings(model={str(llama)!r}, adapter={lora!r})
assert factory.open_engine(settings).identity and checks.check_engine(settings)
assert not {{"torch", "transformers"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_cached_model_answers_with_no_network_and_prints_nothing(monkeypatch, capfd):
    models.fetch(SMALL_MODEL)
    capfd.readouterr()
    attempts, ticks = [], []
    monkeypatch.setattr("socket.getaddrinfo", lambda *address, **_: attempts.append(address) or [])
    samples = engine_for(SMALL_MODEL).sample(ask(max_tokens=80), ticks.append)
    assert len(samples) == ticks[-1] == 4
    assert any(sample.finish is Finish.STOP and "total" in sample.text for sample in samples)
    assert not attempts
    assert capfd.readouterr() == ("", "")


def test_threads_get_what_they_would_alone(llama):
    engine = engine_for(llama)
    requests = [ask(f"x = {seed}\n", seed=seed, max_tokens=6) for seed in range(4)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(engine.sample, requests))
    assert together == [engine.sample(request) for request in requests]


def test_another_family_uses_generate(tmp_path):
    engine = engine_for(random_model(tmp_path, "gpt2"))
    samples = engine.sample(ask(max_tokens=5))
    assert len(set(samples)) == 4
    assert {sample.finish for sample in samples} == {Finish.CUT_OFF}
    assert engine.sample(ask(max_tokens=5)) == samples


def test_an_overlong_prompt_is_refused_and_the_engine_lives_on(llama):
    engine = engine_for(llama, context=128)
    with pytest.raises(PromptTooLongError):
        engine.sample(ask("x = 1\n" * 100))
    assert len(engine.sample(ask(max_tokens=2))) == 4
    engine.close()
    with pytest.raises(EngineError, match="closed"):
        engine.sample(ask())


def test_identity_follows_what_changes_the_samples(llama, lora, tmp_path):
    folder = shutil.copytree(llama, tmp_path / "model")
    before = engine_for(folder).identity
    assert engine_for(folder, timeout=1).identity == before
    assert engine_for(folder, adapter=lora).identity != before
    assert engine_for(folder, precision="float32").identity != before
    (folder / "model.safetensors").write_bytes(b"trained again")
    assert engine_for(folder).identity != before


@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "tokenizer.json"])
def test_a_missing_or_damaged_file_is_an_engine_error(llama, tmp_path, name):
    folder = shutil.copytree(llama, tmp_path / "model")
    (folder / name).write_text("{")
    with pytest.raises(EngineError, match="cannot load the model"):
        engine_for(folder).start()
    (folder / name).unlink()
    with pytest.raises(EngineError, match=f"has no {name}"):
        engine_for(folder).start()


def test_a_model_that_lacks_weights_is_not_filled_with_random_ones(llama, tmp_path):
    folder = shutil.copytree(llama, tmp_path / "model")
    config = models.read_json(folder / "config.json") | {"num_hidden_layers": 3}
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(EngineError, match=r"lack model\.layers\.2"):
        engine_for(folder).start()


@pytest.mark.parametrize("model", ["/no/such/folder", "./gone", "two words", "a--b/c", "x" * 5000])
def test_a_bad_model_name_is_refused_without_the_network(model):
    with pytest.raises(EngineError, match="neither a folder nor a hub name"):
        engine_for(model).start()


def test_a_failed_download_names_the_cure(monkeypatch):
    def offline(*_, **__):
        raise OSError("no route to host")

    monkeypatch.setattr(huggingface_hub, "model_info", offline)
    with pytest.raises(EngineError, match=r"no route to host.*--model"):
        models.fetch("example/not-downloaded")


def test_a_download_takes_only_what_a_model_needs_and_the_weights_last(monkeypatch, tmp_path):
    needed = ["model.safetensors", "config.json", "generation_config.json", "tokenizer.json"]
    needed += ["tokenizer_config.json", "special_tokens_map.json", "chat_template.jinja"]
    others = ["trainer_state.json", "pytorch_model.bin", "onnx/config.json", "README.md"]
    listing = SimpleNamespace(siblings=[SimpleNamespace(rfilename=n) for n in needed + others])
    asked = []

    def download(_, name):
        asked.append(name)
        (tmp_path / name).touch()
        return str(tmp_path / name)

    monkeypatch.setattr(huggingface_hub, "model_info", lambda _: listing)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    assert models.fetch("example/not-downloaded") == tmp_path
    assert set(asked) == set(needed)
    assert asked[-1] == "model.safetensors"


def test_an_adapter_is_named_by_its_content(llama, lora, tmp_path):
    name = read_adapter(lora).name
    assert read_adapter(shutil.copytree(lora, tmp_path / "copy")).name == name
    assert read_adapter(random_adapter(tmp_path / "copy", llama, seed=1)).name != name


@pytest.mark.parametrize(
    "base", ["example/other", "/cache/hub/models--example--other/snapshots/0123abc"]
)
def test_an_adapter_for_another_hub_model_is_refused_before_a_download(lora, tmp_path, base):
    config = Path(shutil.copytree(lora, tmp_path / "lora"), "adapter_config.json")
    config.write_text(json.dumps(models.read_json(config) | {"base_model_name_or_path": base}))
    with pytest.raises(InputError, match="pass --model example/other"):
        engine_for("example/not-downloaded", adapter=str(config.parent)).start()


@pytest.mark.parametrize(
    ("changes", "reason"),
    [({"hidden_size": 128}, "hidden size is 64"), ({"num_hidden_layers": 1}, "more layers")],
)
def test_an_adapter_of_another_shape_is_refused(lora, tmp_path, changes, reason):
    with pytest.raises(InputError, match=reason):
        engine_for(random_model(tmp_path, "llama", **changes), adapter=lora).start()


def test_only_a_lora_folder_is_an_adapter(llama, tmp_path):
    with pytest.raises(InputError, match="not a peft adapter"):
        engine_for(llama, adapter=str(tmp_path))
    with pytest.raises(InputError, match="not plain LoRA"):
        engine_for(llama, adapter=random_adapter(tmp_path, llama, use_dora=True))
