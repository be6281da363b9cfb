"""What crosses between Unknot and its training process."""

from pathlib import Path
from typing import Literal

from unknot.engine.base import Request
from unknot.finetune.recipes import Recipe
from unknot.finetune.storing import Record

JOB, CHECKPOINT, ADAPTER, OUTCOME = "job.json", "checkpoint.pt", "adapter", "outcome.json"
"""The names in a run's working folder."""
WHOLE_CARD = "whole-card"
"""With a file of this name, the memory check counts what vLLM will give up."""


class Exercise(Record):
    request: Request
    answer: str
    """What follows the request's `answer_start`, up to and with its `stop`."""


class TrainingSpec(Record):
    version: Literal[1] = 1
    base: str
    folder: Path
    """Of the base model."""
    recipe: Recipe
    start: Path | None = None
    """An adapter to go on from."""
    exercises: tuple[Exercise, ...] = ()
    """With none, the process only checks that the run would fit."""


class TrainingEvent(Record):
    """One line of the process's standard output."""

    step: int = 0
    steps: int = 0
    loss: float = 0
    seconds: float = 0
    """Of all the steps so far."""
    error: str = ""
    bad_input: bool = False


class TrainingRecord(Record):
    losses: tuple[float, ...]
    """One for each step: the mean over its answers' tokens."""
    examples: int
    too_long: int
    """Examples that were left out."""
    seconds: float
