"""What a student may see of an answer. The server and every format ask `visible`."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import TypeVar, cast

from unknot.change.sentences import Sentence, text_of
from unknot.core.source import Source, plain_text
from unknot.course.hints import HintLevel
from unknot.course.release import Limit
from unknot.feedback.audience import Audience
from unknot.feedback.items import AdviceItem, ItemKind, advice_items
from unknot.feedback.review import ReviewState
from unknot.gate.policy.bugs import LikelyBug
from unknot.program.metrics import measure, similarity
from unknot.refactor.results import Refactoring, Status, Step, Tip
from unknot.repair.results import Repair, RepairStatus, for_student, up_to
from unknot.sandbox.verdicts import TOLD_IN_ANSWERS

Answer = TypeVar("Answer", bound=Refactoring | Repair)

WAITING = "Some advice on this program is waiting for your instructor's review."
BEFORE_RELEASE = {
    Limit.NOTHING: "There is no help with this assignment until its release date.",
    Limit.TIPS: "Until the release date you get tips, and no code.",
    Limit.RULES: "Until the release date only the rules make suggestions.",
}
_OF_THE_TESTS = (*TOLD_IN_ANSWERS, "passing", "failing")
_WITHOUT_CODE = (Limit.NOTHING, Limit.TIPS)


def visible(answer: Answer, source: Source, audience: Audience) -> Answer:
    """The whole `answer`, cut down to what `audience` may see, and in the course's words."""
    fails = answer.status is Status.INPUT_FAILS
    if answer.status is RepairStatus.ALREADY_PASSES or (
        fails and not getattr(answer, "passing", ())
    ):
        return answer
    items = advice_items(answer, source)
    shown: Refactoring | Repair
    if isinstance(answer, Repair):
        shown = _repair(answer, items, audience)
    else:
        shown = _refactoring(answer, source, items, audience)
    notes = [*shown.notes, BEFORE_RELEASE.get(audience.limit, "")]
    if _waiting(answer, items, audience):
        notes.append(WAITING)
    translated = map(audience.translator.gettext, filter(None, notes))
    return cast(Answer, replace(shown, notes=tuple(dict.fromkeys(translated))))


def waiting(answer: Refactoring | Repair, source: Source, audience: Audience) -> int:
    """How many suggestions are hidden only because nobody has reviewed them."""
    return _waiting(answer, advice_items(answer, source), audience)


def _waiting(answer: Refactoring | Repair, items: Sequence[AdviceItem], audience: Audience) -> int:
    if not audience.review or (isinstance(answer, Repair) and not _limited(answer, audience).hints):
        return 0
    return sum(_is_offered(item, audience) and not audience.decisions.of(item) for item in items)


def _is_offered(item: AdviceItem, audience: Audience) -> bool:
    if audience.limit is Limit.NOTHING or item.lesson in audience.lessons.off:
        return False
    return audience.limit is Limit.EVERYTHING or item.source == "rules"


def _is_allowed(item: AdviceItem, audience: Audience) -> bool:
    decision = audience.decisions.of(item)
    is_cleared = decision.state is ReviewState.APPROVED if decision else not audience.review
    return is_cleared and _is_offered(item, audience)


def _said(
    item: AdviceItem, audience: Audience, with_change: bool = True
) -> tuple[str, tuple[Sentence, ...]]:
    """The text, whole and in parts. What a step changed is told only along with its code."""
    decision, parts = audience.decisions.of(item), []
    for each in item.sentences or [Sentence(item.lesson, item.text)]:
        is_lesson = each.id == item.lesson or item.kind is ItemKind.BUG
        own = audience.lessons.wording.get(item.lesson) if is_lesson else None
        if is_lesson or with_change:
            parts.append(replace(each, template=own or audience.translator.gettext(each.template)))
    if decision and decision.text:
        parts = [Sentence(item.lesson, decision.text)]
    return text_of(parts), tuple(parts) if item.sentences else ()


def _refactoring(
    answer: Refactoring, source: Source, items: Sequence[AdviceItem], audience: Audience
) -> Refactoring:
    """Each step's code holds all the steps before it, so the code ends at the first hidden one.

    What follows stays as a lesson and a line, if that line is the student's own. Its code cannot
    be shown by itself, since the gate has not seen it without the hidden step.
    """
    allowed = [_is_allowed(item, audience) for item in items]
    unbroken = len(list(takewhile(bool, allowed[: len(answer.steps)])))
    has_code = not audience.practice and audience.limit not in _WITHOUT_CODE
    steps: list[Step] = []
    tips: list[Tip] = []
    parts: list[Step | Tip] = [*answer.steps, *answer.tips]
    for place, (part, item) in enumerate(zip(parts, items, strict=False)):
        follows_hidden = unbroken < min(place, len(answer.steps))
        if not allowed[place] or (follows_hidden and not item.stands_alone):
            continue
        text, sentences = _said(item, audience, has_code and not follows_hidden)
        if follows_hidden or not has_code:
            tips.append(Tip(item.lesson, text, item.line, "", sentences))
        elif isinstance(part, Step):
            steps.append(replace(part, lesson=text, sentences=sentences))
        else:
            tips.append(replace(part, lesson=text, sentences=sentences))
    shown = replace(answer, steps=tuple(steps), tips=tuple(tips))
    if not has_code or not all(allowed) or audience.review:
        shown = _rebuilt(answer, source, steps, tips)
    bugs = zip(answer.likely_bugs, items[len(parts) :], allowed[len(parts) :], strict=True)
    found = (LikelyBug(bug.name, bug.line, *_said(item, audience)) for bug, item, ok in bugs if ok)
    return replace(shown, likely_bugs=tuple(found))


def _rebuilt(
    answer: Refactoring, source: Source, steps: Sequence[Step], tips: Sequence[Tip]
) -> Refactoring:
    """Built from nothing, so that no field of the answer gets through unnoticed."""
    in_order = tuple(sorted(dict.fromkeys(tips), key=lambda tip: (tip.line, tip.name)))
    shown = Refactoring(Status.UNCHANGED, source.saved, answer.before, answer.before, tips=in_order)
    shown = replace(shown, **{name: getattr(answer, name) for name in _OF_THE_TESTS})
    fails = answer.status is Status.INPUT_FAILS
    shown = replace(shown, status=answer.status) if fails else shown
    if not steps:
        return shown
    code, is_whole = plain_text(steps[-1].code), len(steps) == len(answer.steps)
    return replace(
        shown,
        status=answer.status if fails else Status.IMPROVED,
        code=steps[-1].code,
        after=measure(code),
        source=min(step.source for step in steps),
        steps=tuple(steps),
        inputs_tried=answer.inputs_tried if is_whole else 0,
        notes=answer.notes if is_whole else (),
        similarity=similarity(source.code, code),
    )


def _limited(answer: Repair, audience: Audience) -> Repair:
    is_early = audience.limit is Limit.RULES and answer.source not in (None, "rules")
    most = HintLevel.TEST if is_early or audience.limit in _WITHOUT_CODE else HintLevel.PATCH
    return for_student(answer, audience.hints, most)


def _repair(answer: Repair, items: Sequence[AdviceItem], audience: Audience) -> Repair:
    """The patch holds every hint's fix, so it goes as soon as one hint does."""
    shown = _limited(answer, audience)
    allowed = [_is_allowed(item, audience) for item in items]
    if not all(allowed):
        shown = up_to(shown, HintLevel.KIND if any(allowed) else HintLevel.TEST)
    elif audience.practice:
        shown = up_to(shown, HintLevel.KIND)
    hints = [
        replace(hint, text=hint.text and _said(item, audience)[0])
        for hint, item, is_allowed in zip(shown.hints, items, allowed, strict=False)
        if is_allowed
    ]
    return replace(shown, hints=tuple(hints))
