"""The `rules` proposer."""

from collections.abc import Iterator
from itertools import islice

from unknot.change.lessons import Lesson
from unknot.loop.search import Candidate
from unknot.refactor.rules import Rewrite, rewrites
from unknot.refactor.search import RefactorSearch, complexity

_MOST_CHECKS = 200


def apply_rules(search: RefactorSearch, start: Candidate | None = None, round_: int = 1) -> None:
    """Rewrites `start`, or the original, until no rule that passes the gate makes it simpler."""
    version: Candidate | None = start or search.original
    last = len(search.log) + _MOST_CHECKS
    while version:
        search.progress("trying the rules")
        version = search.offer(islice(_simpler(search, version, round_), last - len(search.log)))


def _simpler(search: RefactorSearch, version: Candidate, round_: int) -> Iterator[Candidate]:
    for each in _allowed(search, version.code):
        if complexity(each.code) < complexity(version.code):
            lesson = Lesson(each.rule.name, each.rule.lesson)
            yield Candidate(each.code, "rules", version, lesson, round=round_)


def _allowed(search: RefactorSearch, code: str) -> Iterator[Rewrite]:
    """The rewrites that keep the course's rules. No other is reported, or reaches the gate."""
    found = rewrites(code, search.check_time)
    found = (each for each in found if each.rule.name not in search.assignment.rules_off)
    return (each for each in found if not search.constraints.breach(each.code))
