"""Combining, trimming and splitting whole programs that a model or a classmate wrote."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from rapidfuzz.distance import Indel

from unknot.change.edits import Change
from unknot.change.functions import functions, splice
from unknot.change.minimise import minimise, parts, split
from unknot.gate.gate import policy_ruling
from unknot.loop.search import Candidate
from unknot.refactor.search import UNREADABLE, RefactorSearch, complexity
from unknot.refactor.teaching import unfit

_MOST_PARTS = 12


def combine(search: RefactorSearch, into: Candidate, others: Sequence[Candidate]) -> Candidate:
    """Takes each function from whichever version has it simplest."""
    for other in others:
        ours = {each.name: each.code for each in functions(into.code)}
        for theirs in functions(other.code):
            if theirs.name in ours and complexity(theirs.code) < complexity(ours[theirs.name]):
                code = splice(into.code, theirs.name, other.code)
                simpler = code and complexity(code) < complexity(into.code)
                if code and simpler and search.check(code, other.source).passed:
                    into = in_steps(search, replace(other, code=code, parent=into)) or into
    return into


def salvage(
    search: RefactorSearch, failed: Sequence[Candidate], best: Candidate
) -> Candidate | None:
    """Offers the simplest sound part of a rejected candidate, if it beats `best`."""
    whole_of = {part: each for each in failed for part in parts(each.trail[-2].code, each.code)}
    hopeful = (part for part in whole_of if complexity(part) < complexity(best.code) < UNREADABLE)
    remark = "The sound part of a rejected candidate."
    return search.offer(
        replace(whole_of[part], code=part, remark=remark, round=1, function=None)
        for part in islice(sorted(hopeful, key=complexity), _MOST_PARTS)
        if search.check(part, whole_of[part].source).passed
    )


def trimmed(search: RefactorSearch, version: Candidate) -> Candidate | None:
    """Without the edits that it does not need, and those that are not fit to show."""
    before = version.trail[-2].code
    size = partial(Indel.distance, before)

    def passes(codes: Sequence[str]) -> list[str]:
        simple = (c for c in sorted(codes, key=size) if complexity(c) <= complexity(version.code))
        return list(islice((c for c in simple if search.check(c, version.source).passed), 1))

    [versions] = minimise([Change(before, version.code)], passes, size)
    fit = in_steps(search, replace(version, code=versions[-1]))
    reason = None if fit else unfit(before, search.shown(versions[-1]), version.source)
    if reason and version.place is not None:
        search.log[version.place] = version, policy_ruling(reason)
    return fit


def in_steps(search: RefactorSearch, version: Candidate) -> Candidate | None:
    """The last of the small steps towards `version`, as far as each is fit to show.

    An edit that simplifies nothing by itself has no lesson, so it stays with one that does.
    """
    first = last = version.trail[-2]
    whole = search.shown(version.code)
    if not search.for_student:
        return replace(version, code=whole)

    def is_a_step(before: str, code: str) -> bool:
        if not complexity(code) < complexity(before) < UNREADABLE:
            return False
        is_fit = not unfit(search.shown(before), search.shown(code), version.source)
        return is_fit and search.check(code, version.source).passed

    def is_on_the_way(before: str, code: str) -> bool:
        return complexity(whole) < complexity(code) and is_a_step(before, code)

    for code in split(first.code, whole, is_on_the_way):
        last = replace(version, code=search.shown(code), parent=last)
    if is_a_step(last.code, whole):
        return replace(version, code=whole, parent=last)
    return None if last is first else last
