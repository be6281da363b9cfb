"""What `unknot doctor` says about the model. Quick: nothing is loaded or downloaded."""

import os
import shutil
import subprocess
from pathlib import Path

import psutil

from unknot.core.check import Check
from unknot.core.engine_settings import EngineSettings
from unknot.core.errors import UnknotError
from unknot.core.limits import GIB, MIB
from unknot.engine import models
from unknot.engine.adapters import read_adapter
from unknot.engine.remote.client import RemoteEngine
from unknot.engine.remote.server import HOW_TO_INSTALL, find_command

_SECONDS = 5
_WORKING_MEMORY = 2 * GIB  # beside the weights: libraries, activations, the key-value cache
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_SMALLER = "or choose a smaller model with --model"


def check_engine(settings: EngineSettings) -> list[Check]:
    if settings.url:
        return [_server(settings), *_adapter(settings, None, None)]
    model, folder, size = _model(settings.model)
    checks = [model, *_adapter(settings, settings.model, folder)]
    if settings.vllm.launch:
        return [*checks, _vllm(settings), _gpu(size, needed=True), _memory(0)]
    return [*checks, _gpu(size, needed=False), _memory(size)]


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
    amount = f" ({_gib(size)})" if size else ""
    return Check("model", True, f"{model} will be downloaded on first use{amount}"), None, size


def _adapter(settings: EngineSettings, model: str | None, folder: Path | None) -> list[Check]:
    try:
        adapter = read_adapter(settings.adapter)
        if adapter and model:
            adapter.check_base(model, folder)
    except UnknotError as error:
        return [Check("adapter", False, str(error), "give a LoRA adapter made for this model")]
    return [Check("adapter", True, f"LoRA of rank {adapter.rank}")] if adapter else []


def _vllm(settings: EngineSettings) -> Check:
    if command := find_command(settings):
        return Check("vllm", True, command)
    return Check("vllm", False, f"there is no program {settings.vllm.command!r}", HOW_TO_INSTALL)


def _gpu(weights: int, needed: bool) -> Check:
    sizes = _gpu_sizes()
    if not sizes and not needed:
        return Check("gpu", True, "none; the model runs on the CPU")
    if not sizes:
        cure = "install NVIDIA's driver (in a container, pass the GPU in), or use --profile cpu"
        return Check("gpu", False, "nvidia-smi finds no GPU", cure)
    detail, need = f"{len(sizes)} with {_gib(sum(sizes))}", weights + _WORKING_MEMORY
    if sum(sizes) < need:
        cure = "use a larger GPU" if needed else "set CUDA_VISIBLE_DEVICES="
        detail += f"; the model needs about {_gib(need)}"
        return Check("gpu", False, detail, f"{cure}, {_SMALLER}")
    return Check("gpu", True, detail)


def _gpu_sizes() -> list[int]:
    program = shutil.which("nvidia-smi")
    if not program or os.environ.get("CUDA_VISIBLE_DEVICES") == "":
        return []
    query = [program, "--query-gpu=memory.total", "--format=csv,noheader,nounits"]
    try:
        output = subprocess.check_output(query, stderr=subprocess.DEVNULL, timeout=_SECONDS)
    except (OSError, subprocess.SubprocessError):
        return []
    # A GPU that shares the machine's memory reports "[N/A]".
    shared = psutil.virtual_memory().total
    return [int(word) * MIB if word.isdigit() else shared for word in output.split()]


def free_memory() -> int:
    files = [Path(name) for name in _CONTAINER_LIMITS if os.access(name, os.R_OK)]
    limits = [int(text) for file in files if (text := file.read_text().strip()).isdigit()]
    return min([psutil.virtual_memory().available, *limits])


def _memory(weights: int) -> Check:
    free, need = free_memory(), weights + _WORKING_MEMORY
    detail = f"{_gib(free)} available; the engine needs about {_gib(need)}"
    cure = "" if free >= need else f"free some memory or raise the container's limit, {_SMALLER}"
    return Check("memory", free >= need, detail, cure)


def _gib(size: int) -> str:
    return f"{size / GIB:.1f} GiB"
