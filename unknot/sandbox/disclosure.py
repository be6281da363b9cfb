"""What a judgement may say of a test. This is the one place where what is hidden is silenced.

A run with anything hidden within reach gives a verdict and no text. To explain a visible test's
failure, the test runs again in a new jail with nothing hidden in it.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from unknot.course.assignment import Case, Kind
from unknot.sandbox.advice import WITHHELD
from unknot.sandbox.cases import written_name
from unknot.sandbox.jobs import is_secret
from unknot.sandbox.marking import Marker
from unknot.sandbox.public import public_test
from unknot.sandbox.sandbox import Sandbox
from unknot.sandbox.verdicts import CaseOutcome, Verdict


def findings(marker: Marker, tests: Iterable[Case]) -> Iterator[tuple[Case, CaseOutcome]]:
    """Their names and verdicts may be shown. The rest has to pass through `disclosed`."""
    seen: set[tuple[str, Verdict]] = set()
    for test in tests:
        found: Iterable[CaseOutcome] = marker.mark(test)
        if is_secret(marker.session.assignment, test):
            found = _one_a_case(test, found)
        for each in found:
            outcome = each.name.partition("[")[0], each.verdict
            if not test.hidden:
                seen.add(outcome)
            # A file with hidden cases runs whole, and so repeats its visible ones.
            if not (test.hidden and test.path and outcome in seen):
                yield test, each


def _one_a_case(test: Case, found: Iterable[CaseOutcome]) -> Iterable[CaseOutcome]:
    """The first failure speaks for a case: a long list of verdicts could spell out a secret."""
    cases: dict[str, CaseOutcome] = {}
    for each in found:
        name = written_name(test, each)
        known = cases.setdefault(name, each := replace(each, name=name))
        if known.verdict is Verdict.ACCEPTED and not each.skipped:
            cases[name] = each
    return cases.values()


def disclosed(
    sandbox: Sandbox, marker: Marker, test: Case, failure: CaseOutcome, explain: bool
) -> CaseOutcome:
    """The failure as a student may see it. To `explain` it may take further runs."""
    assignment = marker.session.assignment
    if test.hidden:
        return CaseOutcome(failure.name, failure.verdict)
    if not is_secret(assignment, test):
        return marker.advised(test, failure) if explain else failure
    if explain and failure.verdict is not Verdict.TIME_LIMIT:
        public, marker = public_test(sandbox, assignment, test), replace(marker, private=False)
        for again in marker.mark(public):
            # A failure for want of the private files would mislead.
            if written_name(test, again) == failure.name and _gist(again) == _gist(failure):
                return marker.advised(public, again)
    if test.writes or test.kind is Kind.DOCTEST:  # which part failed is the program's choice
        return CaseOutcome(failure.name, failure.verdict, WITHHELD)
    return CaseOutcome(failure.name, failure.verdict, WITHHELD, failure.input, failure.expected)


def _gist(found: CaseOutcome) -> tuple[object, ...]:
    """What stays the same when a failure is repeated in another jail."""
    said = re.search(r"^(?!Traceback)\S.*", found.message, re.M)
    texts = (found.got or "", said[0] if said else "")
    return found.verdict, *(re.sub(r"0x[0-9a-f]+", "", text) for text in texts)
