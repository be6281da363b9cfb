"""The only way from a stored answer to a reply. It asks `visible` each time an answer is read,
so a decision also holds for the answers that were made before it."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace

from unknot.core.source import Source
from unknot.core.translation import translator
from unknot.course.assignment import Assignment
from unknot.course.hints import HintLevel
from unknot.course.lessons import CourseLessons
from unknot.course.release import Limit
from unknot.eval.teaching import bug_lesson
from unknot.feedback.audience import Audience, audience_for, strictest
from unknot.feedback.items import AdviceItem, advice_items
from unknot.feedback.review import Review
from unknot.feedback.visibility import visible, waiting
from unknot.peers.identities import authors_of
from unknot.refactor.results import Refactoring, Status
from unknot.repair.hinting import hint_lesson
from unknot.repair.results import Repair, up_to
from unknot.serving.access.people import Caller
from unknot.serving.courses.catalog import Course, read
from unknot.serving.data import ServerData
from unknot.serving.jobs import answers
from unknot.serving.jobs.answers import ADVISING, Fix, ShownItem, Suggestion
from unknot.serving.jobs.records import Job, Json
from unknot.serving.opinions import Mark
from unknot.serving.refusals import ForbiddenError, NotFoundError

PRACTICE = (
    "This assignment is for practice. Try the changes yourself before you ask for the answer."
)
_WITHOUT_CODE = (Limit.NOTHING, Limit.TIPS)


@dataclass(frozen=True)
class Reader:
    data: ServerData
    caller: Caller
    languages: Sequence[str] = ()
    reveal: bool = False
    """They ask for the answer that practice holds back."""

    def job(self, job: Job) -> Job:
        """`job` must be whole."""
        if job.kind not in ADVISING or not (job.result or job.preview):
            return job
        audience = self._audience(job)
        result, preview = (s and self._shown(job, s, audience) for s in (job.result, job.preview))
        outcome = result["status"] if result else job.outcome
        return job.model_copy(update={"result": result, "preview": preview, "outcome": outcome})

    def briefs(self, jobs: Sequence[Job]) -> list[Job]:
        """Even that a simpler version exists is advice."""
        audiences: dict[object, Audience] = {}
        shown = []
        for job in jobs:
            if job.outcome == Status.IMPROVED:
                if (task := (job.course, job.assignment)) not in audiences:
                    audiences[task] = self._audience_now(job)
                if _may_hide(_no_more_than(job, audiences[task])):
                    outcome = self.job(self.data.history.get(job.id)).outcome
                    job = job.model_copy(update={"outcome": outcome})
            shown.append(job)
        return shown

    def mark(self, job: Job, suggestion: str, mark: Mark | None) -> None:
        if job.user != self.caller.user or self._is_staff(job) or not job.course:
            raise ForbiddenError("only a student can mark suggestions, on their own assignments")
        stored = job.result or job.preview if job.kind in ADVISING else None
        shown = replace(self, reveal=True).job(job)
        ids = [item["id"] for item in (shown.result or shown.preview or {}).get("items", ())]
        if not stored or suggestion not in ids:
            raise NotFoundError("this answer has no such suggestion")
        items = advice_items(answers.stored_answer(job.kind, stored), _source(job))
        lesson = next(item.lesson for item in items if item.id == suggestion)
        self.data.opinions.give(mark, lesson, **_student(job), suggestion=suggestion)

    def _shown(self, job: Job, stored: Json, audience: Audience) -> Json:
        whole, source = answers.stored_answer(job.kind, stored), _source(job)
        asked = HintLevel((job.request or {}).get("level") or HintLevel.PATCH)

        def seen_by(reader: Audience) -> Refactoring | Repair:
            if isinstance(whole, Repair):
                return up_to(visible(whole, source, reader), asked)
            return visible(whole, source, reader)

        shown = seen_by(audience)
        if answers.was_cut(stored) and shown == whole:
            return stored
        answered = seen_by(replace(audience, practice=False)) if audience.practice else shown
        notes = [n for n in whole.notes if n in answers.WITHOUT_MODEL]
        if practice := _has_code(answered) and not _has_code(shown):
            notes.append(PRACTICE)
        marks = self.data.opinions.marks(**_student(job)) if job.course else {}
        served: Json = vars(shown) | {
            "notes": tuple(dict.fromkeys([*shown.notes, *notes])),
            "degraded": stored.get("degraded", False),
            "limit": audience.limit,
            "waiting": waiting(whole, source, audience),
            "practice": practice,
            "items": tuple(
                ShownItem(item.id, item.line, item.end_line, marks.get((job.user, item.id)))
                for item in _items_of(shown, advice_items(whole, source))
            ),
        }
        if isinstance(whole, Repair):
            return asdict(Fix(**served))
        level = HintLevel.TEST if audience.limit in _WITHOUT_CODE else audience.hints.hint_level
        if audience.limit is Limit.TIPS:
            answered = seen_by(replace(audience, practice=False, limit=Limit.RULES))
        reachable = _reachable_cc(shown, answered) or stored.get("reachable_cc")
        return asdict(Suggestion(**served, hint_level=level, reachable_cc=reachable))

    def _is_staff(self, job: Job) -> bool:
        return self.caller.teaches(job.course)

    def _audience(self, job: Job) -> Audience:
        audience = self._audience_now(job)
        if self._is_staff(job):
            return audience
        audience = _no_more_than(job, audience)
        asks = self.reveal or (job.request or {}).get("reveal")
        return replace(audience, practice=False) if asks else audience

    def _audience_now(self, job: Job) -> Audience:
        catalog = self.data.catalog
        if job.course is None:
            attended = [
                each for each in catalog.of(self.caller) if not self.caller.teaches(each.name)
            ]
            every = [
                self._in(each, name) for each in attended for name in each.assignment_folders()
            ]
            return strictest(every, self.languages)
        if job.course not in catalog.courses:  # so nothing is known of its decisions
            return Audience(review=not self._is_staff(job))
        audience = self._in(catalog.courses[job.course], job.assignment or "", job.allowance.review)
        if self._is_staff(job):
            wording = CourseLessons(wording=audience.lessons.wording)
            return Audience(lessons=wording, translator=audience.translator)
        return audience

    def _in(self, course: Course, name: str, needed_review: bool = False) -> Audience:
        """An assignment that does not load may be one that holds help back."""
        member = self.caller.memberships.get(course.name)
        owners = [self.caller.user, *(authors_of(course.folder, member.names) if member else ())]
        folder = course.assignment_folders().get(name)
        if folder and isinstance(found := read(folder), Assignment):
            return audience_for(found, owners, self.languages)
        return Audience(
            Limit.TIPS if folder else Limit.EVERYTHING,
            review=needed_review or folder is not None,
            decisions=Review(course.folder).decisions(name, owners),
            translator=translator(self.languages),
        )


def _no_more_than(job: Job, audience: Audience) -> Audience:
    """An answer keeps the limits under which it was made."""
    both = strictest([audience, Audience(job.allowance.limit, job.allowance.hints)])
    return replace(audience, limit=both.limit, hints=both.hints)


def _may_hide(audience: Audience) -> bool:
    return replace(audience, hints=Audience().hints, translator=Audience().translator) != Audience()


def _source(job: Job) -> Source:
    return Source((job.request or {})["code"])


def _student(job: Job) -> dict[str, str]:
    return {"course": job.course or "", "assignment": job.assignment or "", "user": job.user}


def _has_code(answer: Refactoring | Repair) -> bool:
    if isinstance(answer, Repair):
        return bool(answer.diff)
    return bool(answer.steps) or any(tip.diff for tip in answer.tips)


def _reachable_cc(shown: Refactoring | Repair, answered: Refactoring | Repair) -> int | None:
    is_held_back = answered.status is Status.IMPROVED and shown.status is not Status.IMPROVED
    after = answered.after if isinstance(answered, Refactoring) else None
    return after.cc if is_held_back and after else None


def _items_of(shown: Refactoring | Repair, items: Sequence[AdviceItem]) -> Iterator[AdviceItem]:
    """Those of the whole answer that are shown, in the order in which they are shown."""
    if isinstance(shown, Repair):
        for hint in shown.hints:
            there = [i for i in items if (i.line, i.end_line) == (hint.line, hint.end_line)]
            yield next((i for i in there if i.lesson == hint_lesson(hint.mistake)), there[0])
        return
    yield from items[: len(shown.steps)]
    for tip in shown.tips:
        alike = (item for item in items[len(shown.steps) :] if item.lesson == tip.name)
        yield next(i for i in alike if (i.diff == tip.diff if tip.diff else i.line == tip.line))
    for bug in shown.likely_bugs:
        yield next(i for i in items if (i.lesson, i.line) == (bug_lesson(bug.name), bug.line))
