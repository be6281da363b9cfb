"""How a class is doing, from each student's latest program for each assignment."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from unknot.core.source import Source
from unknot.eval.teaching import StudentWork, Teaching, what_to_teach
from unknot.feedback.wording import lesson_list
from unknot.peers.consent import read_opt_outs
from unknot.refactor.results import Refactoring, Status
from unknot.repair.results import Repair
from unknot.serving.advice.works import ClassWork, SentWork
from unknot.serving.courses.catalog import Course
from unknot.serving.data import ServerData
from unknot.serving.opinions import Mark

_MOST_LESSONS = 20
_TIPS = "tips"


@dataclass(frozen=True)
class Totals:
    programs: int
    improved: int
    tips: int
    """These can be simpler, and their students were given only tips."""
    unchanged: int
    input_fails: int
    cc_before: float | None
    """The mean, over the programs that pass their tests."""
    cc_after: float | None


@dataclass(frozen=True)
class AssignmentTotals(Totals):
    name: str


@dataclass(frozen=True)
class CcCount:
    """How many programs had this CC."""

    cc: int
    before: int
    after: int


@dataclass(frozen=True)
class CommonLesson:
    name: str
    lesson: str
    count: int
    """Of programs."""


@dataclass(frozen=True)
class Overview(Totals):
    students: int
    complexity: tuple[CcCount, ...]
    lessons: tuple[CommonLesson, ...]
    assignments: tuple[AssignmentTotals, ...]
    unprepared: int
    """Imported programs that have no advice yet. Their students count, and they do not."""
    teaching: Teaching
    marks: dict[str, dict[Mark, int]]
    """What students have said of each lesson."""


@dataclass(frozen=True)
class _Outcome:
    status: str
    cc: tuple[int, int] | None


def overview(data: ServerData, course: Course, assignment: str | None) -> Overview:
    work = ClassWork(data, course, assignment)
    refactored = (each for each in work.sent if isinstance(each.answer, Refactoring))
    latest = {(w.assignment, work.student(w)): w for w in (*work.imported, *refactored)}
    programs, lessons = defaultdict[str, list[_Outcome]](list), Counter[str]()
    for each in latest.values():
        programs[each.assignment].append(_outcome(each))
        if isinstance(answer := each.answer, Refactoring):
            names = [*(step.name for step in answer.steps), *(tip.name for tip in answer.tips)]
            lessons.update(list(dict.fromkeys(names)))
    everyone = [program for some in programs.values() for program in some]
    before, after = (Counter(p.cc[side] for p in everyone if p.cc) for side in (0, 1))
    texts = {each.name: each.wording or each.text for each in lesson_list(course.folder)}
    only = {"assignment": assignment} if assignment else {}
    marks = data.opinions.by_lesson(course=course.name, **only)
    return Overview(
        **_totals(everyone),
        students=len({student for _, student in (*latest, *work.unprepared)}),
        complexity=tuple(CcCount(cc, before[cc], after[cc]) for cc in sorted(before | after)),
        lessons=tuple(
            CommonLesson(name, texts.get(name, ""), count)
            for name, count in lessons.most_common(_MOST_LESSONS)
        ),
        assignments=tuple(
            AssignmentTotals(**_totals(programs[n]), name=n) for n in sorted(programs)
        ),
        unprepared=len(work.unprepared),
        teaching=_teaching(work),
        marks={lesson: dict(counts) for lesson, counts in marks.items()},
    )


def _teaching(work: ClassWork) -> Teaching:
    members = work.links.members
    names = {name for each in members for name in (each.user, *each.names)}
    return what_to_teach([*work.imported, *_sent(work)], work.course.folder, names)


def _sent(work: ClassWork) -> Iterator[StudentWork]:
    """A student who is left out counts, and gives no example."""
    opt_outs = read_opt_outs(work.course.folder)
    members = {each.user: each for each in work.links.members}
    repaired = {(w.assignment, w.author, w.source.code) for w in work.sent if _is_repair(w)}
    for each in work.sent:
        # A repair says more of a failing program than its verdict does.
        if _is_repair(each) or (each.assignment, each.author, each.source.code) not in repaired:
            member, student = members.get(each.author), work.student(each)
            is_left_out = opt_outs.problem or (member and opt_outs.has(member.names))
            yield replace(_without_code(each) if is_left_out else each, author=student)


def _without_code(work: StudentWork) -> StudentWork:
    answer = work.answer
    if isinstance(answer, Repair):
        return replace(work, source=Source(""), answer=replace(answer, code=None))
    steps = tuple(replace(step, code="") for step in answer.steps)
    return replace(work, source=Source(""), answer=replace(answer, steps=steps))


def _is_repair(work: StudentWork) -> bool:
    return isinstance(work.answer, Repair)


def _outcome(work: StudentWork) -> _Outcome:
    answer = work.answer
    if isinstance(answer, Repair) or answer.status is Status.INPUT_FAILS:
        return _Outcome(Status.INPUT_FAILS, None)
    assert answer.before and answer.after
    if isinstance(work, SentWork) and work.tips_only:
        return _Outcome(_TIPS, (answer.before.cc, work.reachable_cc or answer.after.cc))
    return _Outcome(answer.status, (answer.before.cc, answer.after.cc))


def _totals(programs: list[_Outcome]) -> dict[str, Any]:
    statuses = Counter(program.status for program in programs)
    pairs = [program.cc for program in programs if program.cc]
    return {
        "programs": len(programs),
        **{status.value: statuses[status] for status in Status},
        "tips": statuses[_TIPS],
        "cc_before": fmean(before for before, _ in pairs) if pairs else None,
        "cc_after": fmean(after for _, after in pairs) if pairs else None,
    }
