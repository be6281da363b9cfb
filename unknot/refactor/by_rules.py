"""The `rules` proposer: the catalogue's rewrites, and then leaving out one decision at a time."""

from collections.abc import Iterator
from itertools import islice

from unknot.change.lessons import Lesson
from unknot.gate.behaviour.dropping import is_covered
from unknot.loop.search import Candidate
from unknot.refactor.rules.shrinks import shrinks
from unknot.refactor.search import RefactorSearch, complexity
from unknot.refactor.teaching import unfit

_MOST_CHECKS, _MOST_SHRINKS = 200, 120


def apply_rules(search: RefactorSearch, start: Candidate | None = None, round_: int = 1) -> None:
    """Rewrites `start`, or the original, until nothing that passes the gate makes it simpler."""
    version: Candidate | None = start or search.original
    last = len(search.log) + _MOST_CHECKS
    while version:
        search.progress("trying the rules")
        rewritten = islice(_simpler(search, version, round_), max(0, last - len(search.log)))
        version = search.offer(rewritten) or search.offer(_shrunk(search, version, round_))


def _simpler(search: RefactorSearch, version: Candidate, round_: int) -> Iterator[Candidate]:
    for each in search.rewrites(version.code):
        if complexity(each.code) < complexity(version.code):
            lesson = Lesson(each.rule.name, each.rule.lesson)
            yield Candidate(each.code, "rules", version, lesson, round=round_)


def _shrunk(search: RefactorSearch, version: Candidate, round_: int) -> Iterator[Candidate]:
    """Only those that pass: the others were guesses, and tell the reader of a report nothing."""
    tried, assignment, before = search.shrinks_tried, search.assignment, version.code
    for each in shrinks(before):
        if len(tried) >= _MOST_SHRINKS:
            return
        if each.identity in tried or each.lesson.name in assignment.rules_off:
            continue
        tried.add(each.identity)
        if (
            (code := each.code())
            and search.test(code).passed
            and not unfit(before, code, "rules")
            and search.check(code).passed
            and is_covered(search.runtime.sandbox, assignment, before, each.case)
        ):
            yield Candidate(code, "rules", version, each.lesson, round=round_)
