"""This machine's NVIDIA cards, as the driver's own tool lists them."""

import csv
import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass

import psutil

from unknot.core.limits import GIB, MIB

WORKING_MEMORY = 2 * GIB
"""Beside the weights: libraries, activations and the key-value cache."""
VLLM_SHARE = 0.92
"""Of a card. vLLM claims it, and does not start unless that much is free."""
_FIELDS = "index,uuid,memory.total,memory.free,driver_version,compute_cap"
_SECONDS = 10


@dataclass(frozen=True)
class Gpu:
    memory: int
    free: int
    driver: str
    capability: str


def visible_gpus() -> list[Gpu]:
    """In the order in which CUDA_VISIBLE_DEVICES has them, if that is set."""
    if not (program := shutil.which("nvidia-smi")):
        return []
    query = [program, f"--query-gpu={_FIELDS}", "--format=csv,noheader,nounits"]
    try:
        output = subprocess.check_output(
            query, stderr=subprocess.DEVNULL, timeout=_SECONDS, text=True
        )
    except (OSError, subprocess.SubprocessError):
        return []
    rows = [row for row in csv.reader(output.splitlines(), skipinitialspace=True) if len(row) == 6]
    chosen = os.environ.get("CUDA_VISIBLE_DEVICES")
    if chosen is not None and not chosen.startswith("MIG-"):
        names = filter(None, map(str.strip, chosen.split(",")))
        rows = [row for name in names for row in rows if name == row[0] or row[1].startswith(name)]
    return [_gpu(*row[2:]) for row in rows]


def cards_needed(gpus: Sequence[Gpu], weights: int, heads: int = 0) -> int | None:
    """The fewest of the first cards that hold the model in equal parts, or None if none do.

    vLLM divides the attention `heads` among them, so their number must divide that.
    """
    for count in range(1, len(gpus) + 1):
        room = VLLM_SHARE * min(each.memory for each in gpus[:count])
        if heads % count == 0 and weights / count + WORKING_MEMORY <= room:
            return count
    return None


def _gpu(total: str, free: str, driver: str, capability: str) -> Gpu:
    if total.isdigit() and free.isdigit():
        return Gpu(int(total) * MIB, int(free) * MIB, driver, capability)
    shared = psutil.virtual_memory().total  # a GPU that uses the machine's memory says "[N/A]"
    return Gpu(shared, shared, driver, capability)
