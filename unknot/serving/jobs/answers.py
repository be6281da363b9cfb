"""Answers as a server stores them, which is whole, and the keys that it adds for a reader."""

from dataclasses import dataclass

from pydantic import TypeAdapter

from unknot.course.hints import FOR_STAFF, HintLevel
from unknot.course.release import Limit
from unknot.refactor.results import Refactoring
from unknot.repair.results import Repair
from unknot.sandbox.advice import cures
from unknot.serving.jobs.records import Json
from unknot.serving.opinions import Mark

ENGINE_DOWN = "The model is not available just now, so this answer was made without it."
MODEL_TRAINING = "The model is being trained just now, so this answer was made without it."
MODEL_STOPPED = "The model took too much time or memory, so this answer was made without it."
WITHOUT_MODEL = (ENGINE_DOWN, MODEL_TRAINING, MODEL_STOPPED)
_ANSWERS: dict[str, TypeAdapter[Refactoring] | TypeAdapter[Repair]] = {
    "refactor": TypeAdapter(Refactoring),
    "repair": TypeAdapter(Repair),
}
ADVISING = tuple(_ANSWERS)
"""The kinds of job whose answers are advice. Only a `Reader` may hand those out."""


@dataclass(frozen=True)
class ShownItem:
    id: str
    line: int
    """In the student's own text, as is `end_line`."""
    end_line: int
    mark: Mark | None
    """What the student has said of it."""


@dataclass(frozen=True, kw_only=True)
class Served:
    degraded: bool = False
    """The engine is down, and the other sources answered."""
    limit: Limit = Limit.EVERYTHING
    waiting: int = 0
    """How many suggestions are hidden until an instructor has reviewed them."""
    practice: bool = False
    """Code is held back until the student asks for it with `reveal`."""
    items: tuple[ShownItem, ...] = ()
    """One for each step, then each tip, then each likely bug; or one for each hint."""


@dataclass(frozen=True)
class Suggestion(Served, Refactoring):
    hint_level: HintLevel = HintLevel.PATCH
    """The most that a repair of this program would show the caller."""
    reachable_cc: int | None = None
    """The CC of a simpler version that was found, and that `limit` or `practice` holds back."""


@dataclass(frozen=True)
class Fix(Served, Repair):
    pass


def stored_answer(kind: str, stored: Json) -> Refactoring | Repair:
    return _ANSWERS[kind].validate_python(stored)


def was_cut(stored: Json) -> bool:
    """Earlier versions stored an answer as its student got it."""
    return "limit" in stored


def worded(result: Json, staff: bool) -> Json:
    """Staff are told how to mend the set-up behind a failure. Students get no such advice."""
    if staff and result.get("message"):
        return result | {"message": "\n".join([result["message"], *cures(result["message"])])}
    if not staff and result.get("notes"):
        return result | {"notes": [note for note in result["notes"] if not FOR_STAFF.search(note)]}
    return result
