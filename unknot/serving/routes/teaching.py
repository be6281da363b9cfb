"""For a course's staff: the class at a glance, reviewing advice, and the course's lessons."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from unknot.core.translation import LANGUAGES
from unknot.course.collected import is_collecting
from unknot.course.lessons import MAX_WORDING, read_lessons
from unknot.feedback import wording
from unknot.serving.access.people import Name
from unknot.serving.advice import reviewing
from unknot.serving.advice.overview import Overview, overview
from unknot.serving.bodies import RequestBody, Text
from unknot.serving.opinions import Mark
from unknot.serving.routes.depends import SignedIn, TaughtCourse, TheService

router = APIRouter(prefix="/v1/courses/{course}", tags=["teaching"])


@dataclass(frozen=True)
class MarkedLesson(wording.CourseLesson):
    marks: dict[Mark, int]


@dataclass(frozen=True)
class Lessons:
    language: str | None
    languages: dict[str, str]
    lessons: list[MarkedLesson]


class LessonChange(RequestBody):
    wording: Annotated[Text, Field(max_length=MAX_WORDING)] | None = Field(
        default=None, description="An empty one brings Unknot's own words back."
    )
    off: bool | None = None


class LanguageChoice(RequestBody):
    language: Name | None = Field(description="`null` leaves it to each student's browser.")


class CollectionChoice(RequestBody):
    on: bool = Field(description="`false` also deletes what was collected.")


@dataclass(frozen=True)
class Collection:
    on: bool
    programs: int
    retention_days: float


@router.get("/collection")
def get_collection(taught: TaughtCourse, service: TheService) -> Collection:
    count = service.privacy.collector.count(taught)
    return Collection(is_collecting(taught.folder), count, service.settings.retention_days)


@router.put("/collection")
def set_collection(taught: TaughtCourse, body: CollectionChoice, service: TheService) -> Collection:
    """Whether programs from the page are kept for evaluation, tuning and classmates."""
    service.privacy.collector.switch(taught, body.on)
    return get_collection(taught, service)


@router.get("/overview")
def class_overview(
    taught: TaughtCourse, service: TheService, assignment: Name | None = None
) -> Overview:
    """What to teach next, and complexity. It covers imported work and work sent to the server."""
    return overview(service, taught, assignment)


@router.get("/assignments/{name}/review")
def get_review(taught: TaughtCourse, name: str, service: TheService) -> reviewing.AssignmentReview:
    return reviewing.assignment_review(service, taught, name)


@router.put("/assignments/{name}/review", status_code=204)
def decide(
    taught: TaughtCourse,
    name: str,
    body: reviewing.DecisionBody,
    caller: SignedIn,
    service: TheService,
) -> None:
    """Approves, edits or withholds suggestions. It holds at once, also for earlier answers."""
    reviewing.decide(service, taught, name, body, caller.user)


@router.get("/lessons")
def list_lessons(taught: TaughtCourse, service: TheService) -> Lessons:
    """Every lesson, with the course's wording and its students' marks."""
    marks = service.opinions.by_lesson(course=taught.name)
    lessons = [
        MarkedLesson(**vars(each), marks=dict(marks.get(each.name, {})))
        for each in wording.lesson_list(taught.folder)
    ]
    return Lessons(read_lessons(taught.folder).language, LANGUAGES, lessons)


@router.put("/lessons/{lesson}", status_code=204)
def change_lesson(taught: TaughtCourse, lesson: Name, body: LessonChange) -> None:
    """Rewords it or switches it off, for the whole course."""
    if body.wording is not None:
        wording.reword(taught.folder, lesson, body.wording)
    if body.off is not None:
        wording.switch_rule(taught.folder, lesson, on=not body.off)


@router.put("/language", status_code=204)
def choose_language(taught: TaughtCourse, body: LanguageChoice) -> None:
    wording.set_language(taught.folder, body.language)
