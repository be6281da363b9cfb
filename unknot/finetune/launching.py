"""Running the training in processes of its own, which give all their memory back."""

import os
import queue
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from unknot.core.errors import EngineError, InputError
from unknot.finetune.job import TrainingEvent
from unknot.finetune.recipes import Recipe
from unknot.loop.sampling import Progress

_MODULE = "unknot.finetune.training"
_OFFLINE = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
_TICK_SECONDS = 1


def command(recipe: Recipe, folder: Path) -> list[str]:
    python = [sys.executable, "-P", "-m"]  # -P: a student's torch.py in this folder is not torch
    if recipe.processes == 1:
        return [*python, _MODULE, str(folder)]
    processes = str(recipe.processes or "gpu")
    launcher = ["torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]
    return [*python, *launcher, "--nproc-per-node", processes, "-m", _MODULE, str(folder)]


def launch(recipe: Recipe, folder: Path, progress: Progress) -> None:
    """Returns once the adapter is in `folder`. What `progress` raises ends the processes."""
    output: queue.Queue[str | None] = queue.Queue()
    with subprocess.Popen(
        command(recipe, folder),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | _OFFLINE | {"PYTHONSAFEPATH": "1"},
        text=True,
        errors="replace",
        process_group=0,
    ) as process:
        threading.Thread(target=_forward, args=[process.stdout, output], daemon=True).start()
        try:
            last_lines = _follow(output, progress)
        except BaseException:
            process.send_signal(signal.SIGTERM)  # the launcher passes it on
            raise
    if process.returncode:
        killed = "it was killed, perhaps for lack of memory" if process.returncode < 0 else ""
        raise EngineError(f"training failed: {killed or last_lines}\nThe same command resumes it.")


def _forward(lines: Iterable[str], output: "queue.Queue[str | None]") -> None:
    with suppress(ValueError):  # the pipe was closed under it
        for line in lines:
            output.put(line.rstrip())
    output.put(None)


def _follow(output: "queue.Queue[str | None]", progress: Progress) -> str:
    """Returns the end of whatever else the process printed."""
    said, news = deque[str](maxlen=12), "loading the model to train"
    while True:
        progress(news)
        try:
            if (line := output.get(timeout=_TICK_SECONDS)) is None:
                return "\n".join(said)
            event = TrainingEvent.model_validate_json(line)
        except queue.Empty:
            continue
        except ValidationError:
            said.extend([line] if line else [])
            continue
        if event.error:
            raise (InputError if event.bad_input else EngineError)(event.error)
        left = event.seconds / max(1, event.step) * (event.steps - event.step) / 60
        news = f"training, step {event.step} of {event.steps}, loss {event.loss:.3f}"
        if left >= 1:
            news += f", about {left:.0f} min left"
