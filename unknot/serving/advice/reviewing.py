"""An assignment's suggestions as staff go through them, grouped by lesson, and their decisions."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import Field, model_validator

from unknot.course.lessons import MAX_WORDING
from unknot.feedback.items import AdviceItem, advice_items
from unknot.feedback.review import Review, ReviewDecision, ReviewState
from unknot.feedback.wording import lesson_list
from unknot.serving.access.people import Name
from unknot.serving.advice.works import ClassWork, SentWork
from unknot.serving.bodies import RequestBody, Text
from unknot.serving.courses.catalog import Course
from unknot.serving.data import ServerData
from unknot.serving.opinions import Mark


@dataclass(frozen=True, kw_only=True)
class ReviewedItem(AdviceItem):
    owner: str
    """An account, or a folder in `submissions`."""
    imported: bool
    code: str | None
    """The program, for a suggestion that has no diff."""
    decision: ReviewDecision | None
    mark: Mark | None


@dataclass(frozen=True)
class LessonGroup:
    lesson: str
    text: str
    standing: ReviewDecision | None
    """The decision on the whole lesson, which also holds for later suggestions."""
    marks: dict[Mark, int]
    suggestions: list[ReviewedItem]


@dataclass(frozen=True)
class AssignmentReview:
    required: bool
    """Students see only what has been approved."""
    unprepared: int
    """Imported programs that have no advice yet."""
    groups: list[LessonGroup]


class Subject(RequestBody):
    owner: Name
    id: Name


class DecisionBody(RequestBody):
    suggestions: tuple[Subject, ...] = Field(default=(), max_length=20_000)
    lesson: Name | None = Field(default=None, description="Also decides its later suggestions.")
    state: ReviewState | None = Field(description="`null` takes the decision back.")
    text: Annotated[Text, Field(max_length=MAX_WORDING)] = Field(
        default="", description="What students read in place of Unknot's words."
    )

    @model_validator(mode="after")
    def _has_a_subject(self) -> Self:
        if not (self.suggestions or self.lesson):
            raise ValueError("give suggestions, or a lesson")
        return self


def assignment_review(data: ServerData, course: Course, name: str) -> AssignmentReview:
    """The largest group comes first. A rule that is switched off has none."""
    required, work = course.assignment(name).settings.review, ClassWork(data, course, name)
    review, where = Review(course.folder), {"course": course.name, "assignment": name}
    marks, totals = data.opinions.marks(**where), data.opinions.by_lesson(**where)
    grouped = defaultdict[str, list[ReviewedItem]](list)
    for each in sorted([*work.sent, *work.imported], key=lambda each: each.author):
        sent = isinstance(each, SentWork)
        folders = work.folders_of(each.author) if sent else []
        decisions = review.decisions(name, [each.author, *folders])
        for item in advice_items(each.answer, each.source):
            mark = marks.get((each.author, item.id)) if sent else None
            decision = decisions.of(item)
            grouped[item.lesson].append(
                ReviewedItem(
                    **vars(item),
                    owner=each.author,
                    imported=not sent,
                    code=None if item.diff else each.source.code,
                    decision=decision,
                    mark=mark,
                )
            )
    lessons = {each.name: each for each in lesson_list(course.folder)}
    standing = review.decisions(name, ()).by_lesson
    groups = []
    for lesson in sorted({*grouped, *standing}, key=lambda each: (-len(grouped[each]), each)):
        known = lessons.get(lesson)
        if not (known and known.off):
            text = (known.wording or known.text) if known else ""
            counts = dict(totals.get(lesson, {}))
            groups.append(LessonGroup(lesson, text, standing.get(lesson), counts, grouped[lesson]))
    return AssignmentReview(required, len(work.unprepared), groups)


def decide(data: ServerData, course: Course, name: str, body: DecisionBody, reviewer: str) -> None:
    """A decision on an account's suggestion also holds for that suggestion in its imported work."""
    course.folder_of(name)
    review, work = Review(course.folder), ClassWork(data, course, name)
    if body.lesson:
        review.decide_lesson(name, body.lesson, body.state, body.text, reviewer)
    subjects = {
        (owner, each.id)
        for each in body.suggestions
        for owner in (each.owner, *work.folders_of(each.owner))
    }
    review.decide(name, subjects, body.state, body.text, reviewer)
