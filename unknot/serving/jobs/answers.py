"""Answers as a server gives them: cut down to what the course allows, and worded for students."""

from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from unknot.core.source import Source, lines, plain_text
from unknot.course.hints import HintLevel
from unknot.course.release import Limit
from unknot.refactor.results import Refactoring, Status, Tip
from unknot.repair import results as repairs
from unknot.sandbox.advice import cures
from unknot.serving.jobs.records import Allowance, Json
from unknot.serving.refusals import FOR_STAFF

ENGINE_DOWN = "The model is not available just now, so this answer was made without it."
_NOTES = {
    Limit.TIPS: "Until the release date you get tips, and no code.",
    Limit.RULES: "Until the release date only the rules make suggestions.",
}


@dataclass(frozen=True)
class Suggestion(Refactoring):
    degraded: bool = False
    """The engine is down, and the other sources answered."""
    limit: Limit = Limit.EVERYTHING
    hint_level: HintLevel = HintLevel.PATCH
    """The most that a repair of this program would show the caller."""
    reachable_cc: int | None = None
    """The CC of a simpler version that was found, and that `limit` holds back."""


@dataclass(frozen=True)
class Fix(repairs.Repair):
    degraded: bool = False
    limit: Limit = Limit.EVERYTHING


def worded(result: Json, staff: bool) -> Json:
    """Staff are told how to mend the set-up behind a failure. Students get no such advice."""
    if staff and result.get("message"):
        return result | {"message": "\n".join([result["message"], *cures(result["message"])])}
    if not staff and result.get("notes"):
        return result | {"notes": [note for note in result["notes"] if not FOR_STAFF.search(note)]}
    return result


def fix(answer: repairs.Repair, allowance: Allowance, asked: HintLevel | None) -> Fix:
    limit = allowance.limit
    shown = repairs.for_student(
        answer, allowance.hints, HintLevel.TEST if limit is Limit.TIPS else asked
    )
    if answer.status is not repairs.RepairStatus.ALREADY_PASSES and limit in _NOTES:
        shown = replace(shown, notes=(*shown.notes, _NOTES[limit]))
    return Fix(**vars(shown), limit=limit)


def suggestion(answer: Refactoring, allowance: Allowance, source: Source) -> Suggestion:
    limit, hint_level, reachable_cc = allowance.limit, allowance.hints.hint_level, None
    if limit is Limit.TIPS:
        hint_level = HintLevel.TEST
        if answer.status is Status.IMPROVED and answer.after:
            reachable_cc = answer.after.cc
    if answer.status is not Status.INPUT_FAILS and limit in _NOTES:
        answer = _as_tips(answer, source) if limit is Limit.TIPS else answer
        answer = replace(answer, notes=(*answer.notes, _NOTES[limit]))
    return Suggestion(**vars(answer), limit=limit, hint_level=hint_level, reachable_cc=reachable_cc)


def _as_tips(answer: Refactoring, source: Source) -> Refactoring:
    """Built from nothing, so that no field of the answer gets through unnoticed."""
    codes = [source.code, *(plain_text(step.code) for step in answer.steps)]
    found = [
        (_line_in(source.code, before, _first_change(before, after)), step.name, step.lesson)
        for step, before, after in zip(answer.steps, codes, codes[1:], strict=False)
    ]
    found += [(_line_in(source.code, codes[-1], t.line), t.name, t.lesson) for t in answer.tips]
    tips = tuple(Tip(name, lesson, line, "") for line, name, lesson in sorted(set(found)))
    return Refactoring(Status.UNCHANGED, source.saved, answer.before, answer.before, tips=tips)


def _first_change(before: str, after: str) -> int:
    """A new import at the top is not where the lesson is."""
    edits = SequenceMatcher(None, lines(before), lines(after), autojunk=False).get_opcodes()
    return next((start + 1 for tag, start, *_ in edits if tag in ("replace", "delete")), 1)


def _line_in(original: str, version: str, line: int) -> int:
    edits = SequenceMatcher(None, lines(version), lines(original), autojunk=False).get_opcodes()
    for tag, start, end, there, _ in edits:
        if start < line <= end:
            return there + (line - start if tag == "equal" else 1)
    return 1
