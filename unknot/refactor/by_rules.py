"""The `rules` proposer."""

import time
from collections.abc import Iterator
from itertools import islice

from unknot.gate.policy.constraints import Constraints
from unknot.refactor.results import Candidate, Tip, diff
from unknot.refactor.rules import Rewrite, rewrites
from unknot.refactor.search import Search
from unknot.refactor.versions import Version, complexity

_MOST_CHECKS, _MOST_SECONDS = 200, 60
_MOST_TIPS = 3


def apply_rules(search: Search, version: Version, round_: int = 1) -> None:
    """Rewrites until no rule that passes the gate makes the version simpler."""
    checks, deadline = 0, time.monotonic() + _MOST_SECONDS
    while time.monotonic() < deadline:
        search.progress("trying the rules")
        now = complexity(version.code)
        simpler = (each for each in _taught(search, version.code) if complexity(each.code) < now)
        for rewrite in islice(simpler, _MOST_CHECKS - checks):
            checks += 1
            ruling = search.gate.check(rewrite.code)
            detail = f"{rewrite.rule.name}: {ruling.detail}".removesuffix(": ")
            cc = complexity(rewrite.code)[0]
            place = search.report(Candidate("rules", ruling.fate, detail, cc, round_))
            if ruling.passed:
                version = Version(rewrite.code, version, rewrite.rule, place)
                search.versions.append(version)
                break
        else:
            return
    search.notes.append("The rules ran out of time, so more may be possible.")


def tips(search: Search, code: str) -> tuple[Tip, ...]:
    def found() -> Iterator[Tip]:
        told, cc = set(), complexity(code)[0]
        neutral = (each for each in _taught(search, code) if complexity(each.code)[0] == cc)
        for rewrite in islice(neutral, 4 * _MOST_TIPS):
            if rewrite.rule not in told and search.gate.check(rewrite.code).passed:
                told.add(rule := rewrite.rule)
                yield Tip(rule.name, rule.lesson, rewrite.line, diff(code, rewrite.code))

    return tuple(islice(found(), _MOST_TIPS))


def _taught(search: Search, code: str) -> Iterator[Rewrite]:
    """The rewrites that keep the course's rules. No other is reported, or reaches the gate."""
    constraints = Constraints(search.gate.judge.assignment, search.gate.original)
    return (each for each in rewrites(code) if not constraints.breach(each.code))
