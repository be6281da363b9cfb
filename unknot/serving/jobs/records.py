"""A job: as it is ordered, as a worker holds it, and as its owner sees it."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from pydantic import BaseModel, ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

from unknot.core.settings import ProposerName
from unknot.course.hints import HintRules
from unknot.course.release import Limit
from unknot.serving.refusals import Problem

Json = dict[str, Any]
Sources = frozenset[ProposerName]

LENDERS = "lenders"
"""In a worker's answer, the authors whose code it drew on. The queue stores them apart from it."""


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (State.QUEUED, State.RUNNING)


class Lane(StrEnum):
    """Each has its own queue and workers, so that none waits for another."""

    JAIL = "jail"
    MODEL = "model"
    BATCH = "batch"


class Allowance(BaseModel):
    """What the caller was entitled to when the job was accepted."""

    model_config = ConfigDict(frozen=True)

    limit: Limit = Limit.EVERYTHING
    hints: HintRules = HintRules(show_rewrites=True)
    review: bool = False
    author: str | None = None
    aliases: tuple[str, ...] = ()
    staff: bool = False
    """They may read server paths and advice on setting up."""

    def sources(self, asked: Sources) -> Sources:
        return asked if self.limit is Limit.EVERYTHING else frozenset({"rules"})


@dataclass(frozen=True)
class Order:
    kind: str
    user: str
    request: Json
    lane: Lane
    background: bool = False
    course: str | None = None
    assignment: str | None = None
    allowance: Allowance = field(default_factory=Allowance)
    request_id: str = ""


@dataclass(frozen=True)
class Claim:
    """One attempt at a job. Only the latest can write to it."""

    id: str
    token: str
    order: Order
    preview: Json | None


@dataclass(frozen=True)
class Preview:
    """An early answer. The job goes on in the model's lane."""

    result: Json


class Job(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: str
    kind: str
    state: State
    user: str
    course: str | None
    assignment: str | None
    created: datetime
    started: datetime | None = Field(description="When its latest stage did.")
    finished: datetime | None
    position: int | None = Field(default=None, description="In the queue, where 1 is next.")
    progress: str
    preview: Json | None = Field(default=None, description="The rules' answer, until the model's.")
    result: Json | None = Field(default=None, description="What the direct route answers.")
    outcome: str | None = Field(default=None, description="The result's status, or its verdict.")
    error: Problem | None
    request: Json | None = None
    allowance: SkipJsonSchema[Allowance] = Field(default=Allowance(), exclude=True)

    @property
    def ended(self) -> bool:
        return self.state not in UNFINISHED
