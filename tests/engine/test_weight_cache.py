"""Converted weights are kept, and never stand in for other weights."""

import shutil

import pytest
import torch

from tests.engine.tiny import ask, random_model
from unknot.core.engine_settings import EngineSettings
from unknot.engine.factory import open_engine
from unknot.engine.local import kernels, weight_cache, weights

pytestmark = pytest.mark.skipif(not kernels.cpu_has("avx2"), reason="int8 needs x86")


@pytest.fixture
def conversions(monkeypatch):
    done, usual = [], weights.convert
    monkeypatch.setattr(weights, "convert", lambda *given: done.append(1) or usual(*given))
    return done


def written(model, cache):
    settings = EngineSettings(model=str(model), precision="int8")
    return open_engine(settings, cache).sample(ask(max_tokens=5))


def test_a_second_start_and_a_copy_convert_nothing_and_write_the_same(llama, tmp_path, conversions):
    first = written(llama, cache := tmp_path / "cache")
    assert written(llama, cache) == written(shutil.copytree(llama, tmp_path / "b"), cache) == first
    assert len(conversions) == 1
    assert written(llama, None) == first


def test_other_weights_in_the_same_folder_are_converted_anew(tmp_path):
    first = written(folder := random_model(tmp_path / "m", "llama"), cache := tmp_path / "cache")
    other = random_model(tmp_path / "other", "llama", initializer_range=0.1)
    shutil.copy2(other / "model.safetensors", folder)
    assert written(folder, cache) == written(other, None) != first


@pytest.mark.parametrize("size", [0, 100, 10**6])
def test_a_file_that_was_cut_short_is_made_again(llama, tmp_path, size, conversions):
    first = written(llama, tmp_path)
    [file] = tmp_path.glob("*.safetensors")
    file.write_bytes(file.read_bytes()[:size])
    assert written(llama, tmp_path) == written(llama, tmp_path) == first
    assert len(conversions) == 2


def test_a_cache_that_cannot_be_written_costs_only_time(llama, tmp_path, caplog):
    (file := tmp_path / "file").touch()
    assert written(llama, file) == written(llama, None)
    assert "converted at every start" in caplog.text


def test_the_oldest_model_makes_room(llama, tmp_path, monkeypatch):
    monkeypatch.setattr(weight_cache, "_MOST_MODELS", 1)
    for model in (llama, random_model(tmp_path / "m", "qwen2")):
        written(model, tmp_path / "cache")
    assert len(list(tmp_path.glob("cache/*.safetensors"))) == 1


def test_a_missing_operator_is_named_and_done_without(llama, monkeypatch, caplog):
    def lacking(*_):
        return torch.ops.quantized.no_such_operator

    monkeypatch.setattr(kernels, "_int8_product", lacking)
    monkeypatch.setattr(kernels, "_works", kernels._works.__wrapped__)
    assert len(open_engine(EngineSettings(model=str(llama))).sample(ask(max_tokens=3))) == 4
    assert "no_such_operator" in caplog.text and not kernels.choose("auto").int8
