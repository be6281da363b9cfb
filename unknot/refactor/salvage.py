"""The most that can be made of whole rewritten programs, whoever wrote them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from unknot.change import minimise
from unknot.change.functions import functions, splice
from unknot.core.settings import ProposerName
from unknot.gate.gate import Decision
from unknot.refactor.results import Candidate
from unknot.refactor.search import Search
from unknot.refactor.versions import UNREADABLE, Version, complexity

_MOST_PARTS = 12


def combine(search: Search, into: Version, others: Sequence[Version]) -> Version:
    """Takes each function from whichever version has it simplest."""
    for other in others:
        ours = {each.name: each.code for each in functions(into.code)}
        for theirs in functions(other.code):
            if theirs.name in ours and complexity(theirs.code) < complexity(ours[theirs.name]):
                code = splice(into.code, theirs.name, other.code)
                if code and search.improves(code, into, other.source):
                    into = replace(other, code=code, parent=into)
    return into


def salvaged(
    search: Search, base: Version, failed: Sequence[str], best: Version, source: ProposerName
) -> Iterator[Version]:
    """The simplest sound part of a rejected candidate, if it beats the best whole one."""
    parts = {part: None for code in failed for part in minimise.parts(base.code, code)}
    hopeful = (part for part in parts if complexity(part) < complexity(best.code) < UNREADABLE)
    for part in islice(sorted(hopeful, key=complexity), _MOST_PARTS):
        if search.check(part, source).passed:
            detail = "The sound part of a rejected candidate."
            place = search.report(Candidate(source, Decision.PASSED, detail, complexity(part)[0]))
            yield Version(part, base, candidate=place, source=source)
            return


def trimmed(search: Search, version: Version) -> Version:
    """Without the edits that it does not need."""

    def as_good(code: str) -> bool:
        simple = complexity(code) <= complexity(version.code)
        return simple and search.check(code, version.source).passed

    assert version.parent
    return replace(version, code=minimise.trim(version.parent.code, version.code, as_good))
