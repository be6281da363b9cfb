"""The rules on a long program: an excerpt at a time, and then one check of the whole."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from unknot.core.errors import SourceError
from unknot.core.parallel import in_order
from unknot.core.settings import ProposerName
from unknot.gate.checks import refactoring_gate
from unknot.gate.gate import Gate, Ruling, policy_ruling
from unknot.loop.search import OUT_OF_TIME, Candidate, Context
from unknot.refactor.by_rules import apply_rules
from unknot.refactor.excerpts import Excerpt, with_versions
from unknot.refactor.search import RefactorSearch

_SHARE = 0.85  # of the time that is left; the rest is for checking the whole


class _ExcerptSearch(RefactorSearch):
    def __init__(self, excerpt: Excerpt, whole: RefactorSearch, seconds: float) -> None:
        judge = whole.runtime.judge_for(excerpt.assignment)
        context = Context(whole.runtime, judge, whole.progress, whole.classmates)
        settings = whole.settings.model_copy(update={"time_budget": seconds})
        super().__init__(excerpt.code, settings, context)
        self.excerpt = excerpt

    def check(self, code: str, source: ProposerName = "rules") -> Ruling:
        if self.excerpt.split(self.shown(code)) is None:
            return policy_ruling("The suggestion changes another part of the program.")
        return super().check(code, source)


def apply_rules_by_excerpts(search: RefactorSearch, excerpts: Sequence[Excerpt]) -> None:
    """Later candidates are held to the result: the gate cannot reach all of it in one go."""
    reserve = (1 - _SHARE) * search.budget.left

    def simplified(excerpt: Excerpt) -> _ExcerptSearch | None:
        if (seconds := search.budget.left - reserve) <= 0:
            search.notes.append(OUT_OF_TIME)
            return None
        with suppress(SourceError):
            part = _ExcerptSearch(excerpt, search, seconds)
            part.run(lambda _: apply_rules(part) if part.test(excerpt.code).passed else None)
            search.notes += part.notes
            search.gate.repeatable &= part.repeatable
            return part if part.kept else None
        return None

    workers = search.runtime.settings.sandbox.workers
    parts = [*filter(None, in_order(simplified, excerpts, workers))]
    if search.budget.left <= reserve:  # without this one check, there is no answer at all
        search.budget.allow_overtime()
    whole = refactoring_gate(search.judge, search.original.code, must_reach=False)
    whole.repeatable = search.gate.repeatable
    if parts := _passing(search, whole, [], parts):
        search.kept.append(best := _in_steps(search, parts))
        search.gate = refactoring_gate(search.judge, best.code)
        search.gate.take_over(whole, best.code)


def _passing(
    search: RefactorSearch, gate: Gate, taken: list[_ExcerptSearch], more: list[_ExcerptSearch]
) -> list[_ExcerptSearch]:
    """`taken`, and those of `more` with which the whole program passes the gate."""
    if not more or (search.budget.left <= 0 and taken):
        return taken
    versions = [(part.excerpt, part.best.code) for part in (*taken, *more)]
    if gate.check([with_versions(search.original.code, versions)])[0].passed:
        return [*taken, *more]
    if len(more) == 1 or search.budget.left <= 0:
        return taken
    half = len(more) // 2
    return _passing(search, gate, _passing(search, gate, taken, more[:half]), more[half:])


def _in_steps(search: RefactorSearch, parts: list[_ExcerptSearch]) -> Candidate:
    version, done = search.original, list[tuple[Excerpt, str]]()
    for part in parts:
        for old, new in pairwise(part.best.trail):
            code = with_versions(search.original.code, [*done, (part.excerpt, new.code)])
            version = replace(
                new, code=code, parent=version, place=len(search.log), excerpt=(old.code, new.code)
            )
            search.log.append((replace(version, code=""), Ruling()))
        done.append((part.excerpt, part.best.code))
    return version
