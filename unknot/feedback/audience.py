"""Everything that limits or words what one student reads about one assignment."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from unknot.core.translation import Translator, translator
from unknot.course.assignment import Assignment
from unknot.course.hints import HintLevel, HintRules
from unknot.course.lessons import CourseLessons, read_lessons
from unknot.course.release import Limit
from unknot.feedback.review import Decisions, Review, ReviewDecision, ReviewState


@dataclass(frozen=True)
class Audience:
    """The defaults hide nothing."""

    limit: Limit = Limit.EVERYTHING
    hints: HintRules = field(default_factory=lambda: HintRules(show_rewrites=True))
    review: bool = False
    practice: bool = False
    lessons: CourseLessons = field(default_factory=CourseLessons)
    decisions: Decisions = field(default_factory=Decisions)
    translator: Translator = field(default_factory=Translator)


def audience_for(
    assignment: Assignment, owners: Iterable[str], languages: Iterable[str] = ()
) -> Audience:
    """As things stand now. `owners` are the student's folders in `submissions`, and their account.

    The course's language comes before the reader's `languages`.
    """
    settings, lessons, decisions = assignment.settings, CourseLessons(), Decisions()
    if place := assignment.in_course:
        lessons = read_lessons(place.parent)
        decisions = Review(place.parent).decisions(place.name, owners)
    return Audience(
        settings.limit(),
        HintRules(hint_level=settings.hint_level, show_rewrites=settings.show_rewrites),
        settings.review,
        settings.practice,
        lessons,
        decisions,
        translator([lessons.language, *languages]),
    )


def strictest(audiences: Sequence[Audience], languages: Iterable[str] = ()) -> Audience:
    """For a program that comes with its own tests, which may be those of any of the assignments."""
    levels = (each.hints.hint_level for each in audiences)
    hints = HintRules(
        hint_level=min(levels, key=lambda level: level.rank, default=HintLevel.PATCH),
        show_rewrites=all(each.hints.show_rewrites for each in audiences),
    )
    limits = (each.limit for each in audiences)
    return Audience(
        min(limits, key=list(Limit).index, default=Limit.EVERYTHING),
        hints,
        any(each.review for each in audiences),
        any(each.practice for each in audiences),
        CourseLessons(off=tuple(name for each in audiences for name in each.lessons.off)),
        Decisions(
            _withheld(each.decisions.by_id for each in audiences),
            _withheld(each.decisions.by_lesson for each in audiences),
        ),
        translator([*(each.lessons.language for each in audiences), *languages]),
    )


def _withheld(groups: Iterable[Mapping[str, ReviewDecision]]) -> dict[str, ReviewDecision]:
    every = (entry for group in groups for entry in group.items())
    return {key: decision for key, decision in every if decision.state is ReviewState.WITHHELD}
