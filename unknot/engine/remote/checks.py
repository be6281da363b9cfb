"""What `unknot doctor` says about a vLLM that Unknot would start."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from unknot.core.check import Check
from unknot.core.engine_settings import EngineSettings
from unknot.core.limits import in_gib
from unknot.engine.gpus import VLLM_SHARE, WORKING_MEMORY, Gpu, cards_needed, visible_gpus
from unknot.engine.remote.server import HOW_TO_INSTALL, find_command, given_value, heads_of

_DRIVER, _CAPABILITY = 580, (7, 5)  # the least that CUDA 13 runs on
_ASK = """
import importlib.metadata, sysconfig
print(sysconfig.get_path("include"))
print(importlib.metadata.version("vllm"))
"""
_TOOLS = "install gcc and Python's headers: `gcc python3-dev`, or on RHEL `gcc python3-devel`"


def check_vllm(settings: EngineSettings, folder: Path | None, weights: int) -> Iterator[Check]:
    """`folder` is the model's, if it is here."""
    command, gpus = find_command(settings), visible_gpus()
    headers, version = _installation(command) if command else (None, "")
    if command:
        yield Check("vllm", True, f"{command} {version}".strip())
    else:
        yield Check("vllm", False, f"there is no program {settings.vllm.command!r}", HOW_TO_INSTALL)
    if version.endswith("+cpu"):
        yield Check("gpu", True, "not needed by vLLM's CPU build")
    elif gpus:
        yield check_driver(gpus)
        yield _room(settings, gpus, folder, weights)
        yield _compiler(headers)
    else:
        cure = "install NVIDIA's driver (in a container, pass the GPU in), or use --profile cpu"
        yield Check("gpu", False, "nvidia-smi finds no GPU", cure)


def check_driver(gpus: Sequence[Gpu]) -> Check:
    driver, oldest = gpus[0].driver, min(gpus, key=lambda each: _numbers(each.capability))
    if () < _numbers(driver) < (_DRIVER,):
        cure = f"install NVIDIA's driver {_DRIVER} or newer"
        return Check("driver", False, f"{driver} is too old for CUDA 13", cure)
    if () < _numbers(oldest.capability) < _CAPABILITY:
        detail = f"CUDA 13 does not run on a card of compute capability {oldest.capability}"
        cure = "leave it out with CUDA_VISIBLE_DEVICES, or run llama-server and give --engine-url"
        return Check("driver", False, detail, cure)
    return Check("driver", True, driver)


def _room(settings: EngineSettings, gpus: list[Gpu], folder: Path | None, weights: int) -> Check:
    has = ", ".join(in_gib(each.memory) for each in gpus)
    if not (count := cards_needed(gpus, weights, heads_of(folder) if folder else 0)):
        need = in_gib((weights + WORKING_MEMORY) / VLLM_SHARE)
        cure = "use --profile gpu-small, or choose a smaller model with --model"
        return Check("gpu", False, f"{has}; the model needs about {need}", cure)
    given = given_value(settings, "--gpu-memory-utilization") or ""
    share = float(given) if re.fullmatch(r"\d*\.?\d+", given) else VLLM_SHARE
    for number, gpu in enumerate(gpus[:count]):
        if gpu.free < share * gpu.memory:
            detail = f"card {number} has {in_gib(gpu.free)} free, and vLLM claims {share:.0%} of it"
            cure = (
                "stop what nvidia-smi lists on it, which may be a running Unknot, or put a lower "
                "--gpu-memory-utilization in engine.vllm.arguments"
            )
            return Check("gpu", False, detail, cure)
    return Check("gpu", True, f"{has}; the model takes {count} of {len(gpus)} cards")


def _compiler(headers: Path | None) -> Check:
    """Triton builds a small C extension when vLLM first starts."""
    names = [os.environ["CC"]] if os.environ.get("CC") else ["gcc", "clang"]
    if not (compiler := next(filter(None, map(shutil.which, names)), None)):
        return Check("compiler", False, "vLLM needs a C compiler, and there is none", _TOOLS)
    if headers and not (headers / "Python.h").is_file():
        return Check("compiler", False, f"vLLM needs {headers}/Python.h", _TOOLS)
    return Check("compiler", True, compiler)


def _installation(command: str) -> tuple[Path | None, str]:
    """The headers of the Python beside that program, and vLLM's version, if it tells them."""
    python = Path(command).resolve().with_name("python3")
    try:
        done = subprocess.run([python, "-I", "-c", _ASK], capture_output=True, timeout=10)
        headers, version = done.stdout.decode().splitlines()
    except (OSError, subprocess.SubprocessError, ValueError):
        return None, ""
    return Path(headers), version


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)))
