"""What `unknot doctor` says about the model. Quick: nothing is loaded or downloaded."""

import os
from importlib.metadata import distributions
from pathlib import Path

import psutil

from unknot.core.check import Check
from unknot.core.engine_settings import EngineSettings
from unknot.core.errors import UnknotError
from unknot.core.limits import in_gib
from unknot.engine import models
from unknot.engine.adapters import read_adapter
from unknot.engine.gpus import WORKING_MEMORY, visible_gpus
from unknot.engine.remote.checks import check_driver, check_vllm
from unknot.engine.remote.client import RemoteEngine

_SECONDS = 5
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_SMALLER = "or choose a smaller model with --model"


def check_engine(settings: EngineSettings) -> list[Check]:
    if settings.url:
        return [_server(settings), *_adapter(settings, None, None)]
    model, folder, size = _model(settings.model)
    checks = [model, *_adapter(settings, settings.model, folder)]
    if settings.vllm.launch:
        return [*checks, *check_vllm(settings, folder, size), _memory(0)]
    return [*checks, *_in_process(settings, size)]


def _server(settings: EngineSettings) -> Check:
    quick = settings.model_copy(update={"timeout": _SECONDS, "retries": 0})
    try:
        served, names = RemoteEngine(quick, None).find_model()
    except UnknotError as error:
        return Check("model", False, str(error), "start the server, or correct --engine-url")
    if not names:
        cure = "give the OpenAI-compatible base, such as http://127.0.0.1:8000/v1"
        return Check("model", False, "the server lists no models", cure)
    if served.name not in names:
        detail = f"the server has {', '.join(names)}, not {served.name}"
        return Check("model", False, detail, "name one of those with --model, or name none")
    return Check("model", True, f"the server answers, and has {served.name}")


def _model(model: str) -> tuple[Check, Path | None, int]:
    """The check, the folder if the model is here, and the size of its weights if that is known."""
    try:
        if folder := models.find(model):
            size = models.weight_bytes(folder)
            return Check("model", True, f"{model} is in {folder}"), folder, size
        size = models.download_bytes(model, _SECONDS)
    except UnknotError as error:
        return Check("model", False, str(error), models.HOW_TO_GET), None, 0
    amount = f" ({in_gib(size)})" if size else ""
    return Check("model", True, f"{model} will be downloaded on first use{amount}"), None, size


def _adapter(settings: EngineSettings, model: str | None, folder: Path | None) -> list[Check]:
    try:
        adapter = read_adapter(settings.adapter)
        if adapter and model:
            adapter.check_base(model, folder)
    except UnknotError as error:
        return [Check("adapter", False, str(error), "give a LoRA adapter made for this model")]
    return [Check("adapter", True, f"LoRA of rank {adapter.rank}")] if adapter else []


def _in_process(settings: EngineSettings, weights: int) -> list[Check]:
    """The model goes on the first card, if torch can use one."""
    gpus, need = visible_gpus()[:1], weights + WORKING_MEMORY
    if not gpus or settings.precision == "int8" or not _torch_has_cuda():
        why = "not used by this precision, or by torch's CPU build" if gpus else "none"
        return [Check("gpu", True, f"{why}; the model runs on the CPU"), _memory(weights)]
    detail = f"{in_gib(gpus[0].free)} free; the model needs about {in_gib(need)}"
    cure = "" if gpus[0].free >= need else f"set CUDA_VISIBLE_DEVICES=, {_SMALLER}"
    return [check_driver(gpus), Check("gpu", not cure, detail, cure), _memory(0)]


def _torch_has_cuda() -> bool:
    return any(not each.version.endswith("+cpu") for each in distributions(name="torch"))


def free_memory() -> int:
    files = [Path(name) for name in _CONTAINER_LIMITS if os.access(name, os.R_OK)]
    limits = [int(text) for file in files if (text := file.read_text().strip()).isdigit()]
    return min([psutil.virtual_memory().available, *limits])


def _memory(weights: int) -> Check:
    free, need = free_memory(), weights + WORKING_MEMORY
    detail = f"{in_gib(free)} available; the engine needs about {in_gib(need)}"
    cure = "" if free >= need else f"free some memory or raise the container's limit, {_SMALLER}"
    return Check("memory", free >= need, detail, cure)
