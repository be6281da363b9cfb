"""One vLLM process: its command line, its wait until ready, and its end."""

import json
import logging
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

import httpx

from unknot.core.engine_settings import EngineSettings
from unknot.engine.adapters import Adapter
from unknot.engine.base import TICK_SECONDS
from unknot.engine.gpus import cards_needed, visible_gpus
from unknot.engine.models import read_json, weight_bytes

HOW_TO_INSTALL = (
    "install Unknot's `gpu` extra, or set engine.vllm.command to the `vllm` of another "
    "environment, or give --engine-url, or use --profile cpu"
)
_HOST = "127.0.0.1"  # vLLM's API key leaves some routes open
_RANKS = (16, 32, 64, 128, 256, 320, 512)  # the limits that vLLM takes
_ADAPTERS_AT_ONCE = 8  # requests for any further one wait
_STOP_SECONDS = 10
# Shares vLLM's process group, and ends the group when its input closes: when we die, however.
_GUARD = f"trap '' TERM; read _; kill -TERM 0; sleep {_STOP_SECONDS}; kill -KILL 0"
_ENVIRONMENT = {
    "VLLM_NO_USAGE_STATS": "1",
    "DO_NOT_TRACK": "1",
    "HF_HUB_OFFLINE": "1",
    "VLLM_ALLOW_RUNTIME_LORA_UPDATING": "True",  # behind the key, as is all of /v1
    "VLLM_HOST_IP": _HOST,
}
_DEFAULTS = {"VLLM_USE_FLASHINFER_SAMPLER": "0"}  # that sampler is compiled with nvcc

log = logging.getLogger("unknot.vllm")


def find_command(settings: EngineSettings) -> str | None:
    folders = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    return shutil.which(os.path.expanduser(settings.vllm.command), path=folders)  # noqa: PTH111


def given_value(settings: EngineSettings, option: str) -> str | None:
    """What the user's own arguments give an option of vLLM's."""
    found = re.findall(rf"{option}[ =](\S+)", " ".join(settings.vllm.arguments).replace("_", "-"))
    return found[-1] if found else None


def heads_of(folder: Path) -> int:
    return int(read_json(folder / "config.json").get("num_attention_heads", 0))


def arguments(settings: EngineSettings, folder: Path, adapter: Adapter | None) -> list[str]:
    longest = read_json(folder / "config.json").get("max_position_embeddings", settings.context)
    rank = adapter.rank if adapter else 0
    options = {
        "--served-model-name": settings.model,
        "--max-model-len": min(settings.context, longest),
        "--generation-config": "vllm",
        "--max-lora-rank": next((limit for limit in _RANKS if limit >= rank), rank),
        "--max-loras": _ADAPTERS_AT_ONCE,
    }
    cards = cards_needed(visible_gpus(), weight_bytes(folder), heads_of(folder)) or 1
    if cards > 1 and not any(given_value(settings, each) for each in ("-parallel-size", "-[tpd]p")):
        options["--tensor-parallel-size"] = cards
    if adapter:
        options["--lora-modules"] = json.dumps({"name": adapter.name, "path": str(adapter.folder)})
    if tokens := settings.vllm.speculative_tokens:
        lookup = {"method": "ngram", "prompt_lookup_min": 3, "prompt_lookup_max": 8}
        options["--speculative-config"] = json.dumps({**lookup, "num_speculative_tokens": tokens})
    words = [str(word) for option in options.items() for word in option]
    switches = ["--enable-prefix-caching", "--enable-lora"]
    return ["serve", str(folder), *words, *switches, *settings.vllm.arguments]


def _free_port(wanted: int) -> int:
    with suppress(OSError), socket.create_server((_HOST, wanted)) as probe:
        return int(probe.getsockname()[1])
    with socket.create_server((_HOST, 0)) as probe:
        return int(probe.getsockname()[1])


class VllmProcess:
    def __init__(self, command: list[str], start_timeout: float, key: str, port: int = 0) -> None:
        """It listens on `port` if that is free, and on another if not."""
        self.port, self.key = _free_port(port), key
        self.url = f"http://{_HOST}:{self.port}/v1"
        self.ready = threading.Event()
        self.ended = threading.Event()
        self.failure = "vLLM was stopped"
        self._command = [*command, "--host", _HOST, "--port", str(self.port)]
        self._start_timeout = start_timeout
        self._output: deque[str] = deque(maxlen=400)
        self.stopping = threading.Event()

    def run(self) -> None:
        """Runs vLLM until it dies or is stopped, and leaves none of its processes behind."""
        try:
            guard = subprocess.Popen(
                ["/bin/sh", "-c", _GUARD],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=0,
            )
            with guard:
                try:
                    self._run_in(guard.pid)
                finally:
                    os.killpg(guard.pid, signal.SIGKILL)  # a stray worker would hold the GPU
        except OSError as error:
            self.failure = f"cannot run {self._command[0]}: {error}"
        finally:
            self.ended.set()

    def stop(self) -> None:
        self.stopping.set()
        self.ended.wait()

    def _run_in(self, group: int) -> None:
        process = subprocess.Popen(
            self._command,
            env={**_DEFAULTS, **os.environ, **_ENVIRONMENT, "VLLM_API_KEY": self.key},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            process_group=group,
        )
        reader = threading.Thread(target=self._read, args=[process], daemon=True)
        reader.start()
        outcome = self._watch(process)
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(_STOP_SECONDS)
        process.kill()
        process.wait()
        reader.join(1)
        if outcome:
            self.failure = f"vLLM {outcome}. It said:\n{self._last_errors()}"

    def _watch(self, process: subprocess.Popen[str]) -> str | None:
        deadline = time.monotonic() + self._start_timeout
        with httpx.Client(trust_env=False, timeout=2) as client:
            while not self.stopping.wait(TICK_SECONDS):
                if process.poll() is not None:
                    return f"exited with status {process.returncode}"
                if self.ready.is_set():
                    continue
                if time.monotonic() > deadline:
                    return f"was not ready in {self._start_timeout:g} s (engine.vllm.start_timeout)"
                with suppress(httpx.HTTPError):
                    client.get(f"http://{_HOST}:{self.port}/health").raise_for_status()
                    self.ready.set()
        return None

    def _read(self, process: subprocess.Popen[str]) -> None:
        if process.stdout:
            with process.stdout as lines:
                for line in map(str.rstrip, lines):
                    self._output.append(line)
                    log.info("%s", line)

    def _last_errors(self) -> str:
        """The cause is usually an exception's line, far above the end of several tracebacks."""
        lines = list(self._output)
        errors = [match[0] for line in lines if (match := re.search(r"\w*Error: .*", line))]
        return "\n".join(list(dict.fromkeys(errors))[-5:] or lines[-10:])
