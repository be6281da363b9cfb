"""The training process: `python -m unknot.finetune.training FOLDER`."""

import os
import sys
from pathlib import Path

import torch
import transformers

from unknot.core.errors import InputError, UnknotError
from unknot.finetune import storing
from unknot.finetune.job import JOB, TrainingEvent, TrainingSpec
from unknot.finetune.training.loop import train


def _report(event: TrainingEvent) -> None:
    """Once Unknot is gone the pipe is broken, and that ends the training too."""
    os.write(sys.stdout.fileno(), f"\n{event.model_dump_json()}\n".encode())


def main(folder: Path) -> int:
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        train(storing.load(TrainingSpec, folder / JOB), folder, _report)
    except UnknotError as error:
        _report(TrainingEvent(error=str(error), bad_input=isinstance(error, InputError)))
    except (MemoryError, torch.OutOfMemoryError):
        _report(TrainingEvent(error="training ran out of memory; lower max_tokens in the recipe"))
    else:
        return 0
    return 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
