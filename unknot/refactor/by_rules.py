"""The `rules` proposer."""

from collections.abc import Iterator
from itertools import islice

from unknot.change.lessons import Lesson
from unknot.loop.search import Candidate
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
    for each in search.rewrites(version.code):
        if complexity(each.code) < complexity(version.code):
            lesson = Lesson(each.rule.name, each.rule.lesson)
            yield Candidate(each.code, "rules", version, lesson, round=round_)
