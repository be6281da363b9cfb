from types import SimpleNamespace

import huggingface_hub
import psutil
import pytest

from unknot.core.engine_settings import EngineSettings
from unknot.engine import models
from unknot.engine.checks import check_engine
from unknot.engine.remote import server as server_module


@pytest.fixture(autouse=True)
def no_gpu(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


def failures(**settings):
    checks = check_engine(EngineSettings(**settings))
    assert all(check.ok != bool(check.cure) for check in checks)
    return {check.name: check.detail for check in checks if not check.ok}


def test_a_model_folder_on_a_cpu_is_healthy(llama, lora):
    assert failures(model=str(llama), adapter=lora) == {}


def test_a_broken_model_and_adapter_are_both_reported(tmp_path):
    assert failures(model=str(tmp_path), adapter=str(tmp_path)).keys() == {"model", "adapter"}


def test_a_model_on_the_hub_is_weighed_against_memory_without_a_download(monkeypatch):
    size = 2 * psutil.virtual_memory().total
    files = [SimpleNamespace(rfilename="model.safetensors", size=size)]
    monkeypatch.setattr(
        huggingface_hub, "model_info", lambda *_, **__: SimpleNamespace(siblings=files)
    )
    assert failures(model="example/huge").keys() == {"memory"}


def test_a_model_that_cannot_be_fetched_fails(monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    assert "cannot be fetched" in failures(model="example/not-downloaded")["model"]


def install(folder, name, text=""):
    (folder / name).write_text(f"#!/bin/sh\n{text}\n")
    (folder / name).chmod(0o755)


def cards(folder, *gibibytes, free=1, driver="580.65", capability="8.6"):
    rows = [f"{g * 1024}, {int(g * 1024 * free)}, {driver}, {capability}" for g in gibibytes]
    install(folder, "nvidia-smi", "\n".join(f"echo {n}, GPU-a{n}, {r}" for n, r in enumerate(rows)))


@pytest.fixture
def on_vllm(llama, tmp_path, monkeypatch):
    """A machine with all that vLLM needs but a card, and a model of 15 GB with 4 heads."""
    for module in (models, server_module):
        monkeypatch.setattr(module, "weight_bytes", lambda _: 15 * 10**9)
    monkeypatch.delenv("CC", raising=False)
    install(tmp_path, "gcc"), install(tmp_path, "vllm")
    install(tmp_path, "python3", f"echo {tmp_path}; echo 0.32.0")
    (tmp_path / "Python.h").touch()
    return {"model": str(llama), "vllm": {"launch": True, "command": str(tmp_path / "vllm")}}


@pytest.mark.parametrize(
    ("sizes", "used"),
    [((), 0), ((16,), 0), ((24,), 1), ((24, 24), 1), ((12, 12), 2), ((12, 6), 0), ((8, 8, 8), 0)],
)
def test_the_model_is_spread_over_as_few_cards_as_hold_it(on_vllm, llama, tmp_path, sizes, used):
    cards(tmp_path, *sizes)
    assert failures(**on_vllm).keys() == (set() if used else {"gpu"})
    line = " ".join(server_module.arguments(EngineSettings(**on_vllm), llama, None))
    assert ("--tensor-parallel-size 2" in line) == (used == 2) and "--max-loras 8" in line


@pytest.mark.parametrize(("visible", "fits"), [("1", True), ("GPU-a1", True), ("0", 0), ("", 0)])
def test_only_visible_cards_count(on_vllm, tmp_path, monkeypatch, visible, fits):
    cards(tmp_path, 8, 24)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert ("gpu" not in failures(**on_vllm)) == fits


@pytest.mark.parametrize(
    ("card", "missing", "said"),
    [
        ({"driver": "570.133"}, "", "too old for CUDA 13"),
        ({"capability": "7.0"}, "", "compute capability 7.0"),
        ({"free": 0.8}, "", "vLLM claims 92%"),
        ({}, "gcc", "C compiler"),
        ({}, "Python.h", "Python.h"),
        ({}, "vllm", "there is no program"),
    ],
)
def test_each_thing_that_vllm_needs_is_named(on_vllm, tmp_path, card, missing, said):
    cards(tmp_path, 24, **card)
    if missing:
        (tmp_path / missing).unlink()
    [detail] = failures(**on_vllm).values()
    assert said in detail


def test_a_lower_share_of_the_card_is_believed(on_vllm, tmp_path):
    cards(tmp_path, 24, free=0.8)
    on_vllm["vllm"]["arguments"] = ["--gpu-memory-utilization=0.75"]
    assert failures(**on_vllm) == {}


def test_a_server_must_answer_and_have_the_named_model(server):
    assert failures(url=server.url) == {}
    assert "has served, not other" in failures(url=server.url, model="other")["model"]
    assert "lists no models" in failures(url=server.url.removesuffix("/v1"))["model"]
    server.shutdown()
    server.server_close()
    assert "cannot reach" in failures(url=server.url)["model"]
