"""How a class is doing, from each student's latest refactoring of each assignment."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from unknot.course.release import Limit
from unknot.refactor.results import Status
from unknot.serving.jobs.records import Json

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


@dataclass(frozen=True)
class _Outcome:
    status: str
    cc: tuple[int, int] | None


def overview(refactorings: Iterable[tuple[str, str, Json]]) -> Overview:
    programs, students = defaultdict[str, list[_Outcome]](list), set()
    lessons, texts = Counter[str](), dict[str, str]()
    for user, assignment, result in refactorings:
        students.add(user)
        programs[assignment].append(_outcome(result))
        taught = {each["name"]: each["lesson"] for each in (*result["steps"], *result["tips"])}
        lessons.update(list(taught))
        texts |= taught
    everyone = [program for some in programs.values() for program in some]
    before, after = (Counter(p.cc[side] for p in everyone if p.cc) for side in (0, 1))
    return Overview(
        **_totals(everyone),
        students=len(students),
        complexity=tuple(CcCount(cc, before[cc], after[cc]) for cc in sorted(before | after)),
        lessons=tuple(
            CommonLesson(n, texts[n], count) for n, count in lessons.most_common(_MOST_LESSONS)
        ),
        assignments=tuple(
            AssignmentTotals(**_totals(programs[n]), name=n) for n in sorted(programs)
        ),
    )


def _outcome(result: Json) -> _Outcome:
    if result["status"] == Status.INPUT_FAILS:
        return _Outcome(Status.INPUT_FAILS, None)
    before, after = result["before"]["cc"], result["after"]["cc"]
    if "reachable_cc" in result:
        held_back = result["reachable_cc"] is not None
    else:  # an answer that an earlier version stored
        held_back = result.get("limit") == Limit.TIPS and bool(result["tips"])
    if held_back:
        return _Outcome(_TIPS, (before, result.get("reachable_cc", after)))
    return _Outcome(result["status"], (before, after))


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
