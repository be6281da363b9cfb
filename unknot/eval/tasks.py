"""One program under one condition: what goes to a worker, and what comes back."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from unknot.core.engine_settings import EngineSettings
from unknot.core.source import Source
from unknot.course.assignment import Assignment
from unknot.engine.base import Sample
from unknot.peers import Classmates

StoredSamples = dict[str, list[Sample]]
"""Samples by the digest of their request. An empty list stands for a prompt that is too long."""
LENDERS = "lenders"
"""In a stored answer, the classmates whose code it may hold. It is not exported."""


class EvalStage(StrEnum):
    SCREEN = "screen"
    """Is the student's program accepted?"""
    ZERO_SHOT = "zero-shot"
    ONE_SHOT = "one-shot"
    FEW_SHOT = "few-shot"
    ANSWER = "answer"
    """The product's whole pipeline."""
    FIRST_ROUND = "first-round"
    """The raw samples of the student's own program, where it is short enough to be shown whole."""
    REPAIR = "repair"


@dataclass(frozen=True)
class Condition:
    stage: EvalStage
    example: str = ""

    def __str__(self) -> str:
        return f"{self.stage}: {self.example}".removesuffix(": ")


SCREEN = Condition(EvalStage.SCREEN)
ZERO_SHOT = Condition(EvalStage.ZERO_SHOT)
FEW_SHOT = Condition(EvalStage.FEW_SHOT)
ANSWER = Condition(EvalStage.ANSWER)
FIRST_ROUND = Condition(EvalStage.FIRST_ROUND)
REPAIR = Condition(EvalStage.REPAIR)


@dataclass(frozen=True)
class WorkItem:
    """Complete in itself: a worker needs none of the course's or the run's files."""

    stage: EvalStage
    source: Source
    assignment: Assignment
    """Its `examples` are those of the prompt."""
    digest: str
    """Of the program. Its samples are stored under it."""
    classmates: Classmates = field(default_factory=Classmates)
    author: str = ""
    stored: StoredSamples = field(default_factory=dict)
    engines: tuple[EngineSettings, ...] = ()
    """To try in turn. With none, only stored samples are used."""


@dataclass(frozen=True)
class WorkResult:
    row: dict[str, Any] | None
    """As it is stored. None if there is nothing to report."""
    drawn: StoredSamples = field(default_factory=dict)
    error: str = ""
    """With an error, the next run tries the task again."""
