from types import SimpleNamespace

import huggingface_hub
import psutil
import pytest

from unknot.core.engine_settings import EngineSettings, VllmSettings
from unknot.engine.checks import check_engine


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


@pytest.mark.parametrize(("mebibytes", "failed"), [("", True), ("1024", True), ("24576", False)])
def test_the_gpu_profile_needs_vllm_and_a_large_enough_gpu(llama, tmp_path, mebibytes, failed):
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\necho {mebibytes}\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    found = failures(model=str(llama), vllm=VllmSettings(launch=True, command="no-such-vllm"))
    assert found.keys() == ({"vllm", "gpu"} if failed else {"vllm"})


def test_a_server_must_answer_and_have_the_named_model(server):
    assert failures(url=server.url) == {}
    assert "has served, not other" in failures(url=server.url, model="other")["model"]
    assert "lists no models" in failures(url=server.url.removesuffix("/v1"))["model"]
    server.shutdown()
    server.server_close()
    assert "cannot reach" in failures(url=server.url)["model"]
