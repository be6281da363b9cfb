"""What can be told of an assignment's tests and limits without running anything."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from unknot.authoring.findings import Flaw, error, listed, warning
from unknot.core.settings import SandboxSettings
from unknot.course.assignment import Assignment, Case, Kind
from unknot.sandbox.compare import same_output, same_value

_PAIRS = (Kind.INPUT, Kind.CALL, Kind.SNIPPET)
_LONG_FRACTION = re.compile(r"[0-9]\.[0-9]{12}")


def check_tests(assignment: Assignment, ceilings: SandboxSettings) -> Iterator[Flaw]:
    pairs = [test for test in assignment.tests if test.kind in _PAIRS]
    yield from _repeated(assignment, pairs)
    yield from _expectations(assignment, pairs)
    for key in ("time_limit", "memory_limit", "processes"):
        asked, most = getattr(assignment.settings, key), getattr(ceilings, f"max_{key}")
        if asked > most:
            problem = f"`{key}` is {asked:g}, but this machine gives at most {most:g}."
            yield warning("limit-capped", problem, f"Lower it, or raise `sandbox.max_{key}`.")


def _repeated(assignment: Assignment, pairs: list[Case]) -> Iterator[Flaw]:
    by_input: dict[Case, list[Case]] = defaultdict(list)
    for test in pairs:
        blank = {"name": "", "expected": "0", "hidden": False, "given": test.given.rstrip()}
        by_input[replace(test, **blank)].append(test)  # type: ignore[arg-type]
    for first, *others in by_input.values():
        names = listed(test.name for test in (first, *others))
        if not all(_may_agree(assignment, first, other) for other in others):
            problem = f"Tests {names} have one input and expect different results."
            yield error("tests-disagree", problem, "Correct or delete one of them.")
        elif len({test.hidden for test in (first, *others)}) > 1:
            problem = f"Tests {names} have one input, so the visible one gives the hidden one away."
            yield warning("hidden-is-visible", problem, "Give the hidden test another input.")


def _may_agree(assignment: Assignment, one: Case, other: Case) -> bool:
    settings = assignment.settings.overridden(one.comparison)
    if assignment.checker or settings.compare in ("included", "regex"):
        return True
    same = same_value if one.kind is Kind.CALL else same_output
    return same(one.expected, other.expected, settings)


def _expectations(assignment: Assignment, pairs: list[Case]) -> Iterator[Flaw]:
    strict = [
        test.name
        for test in pairs
        if _LONG_FRACTION.search(test.expected)
        and assignment.settings.overridden(test.comparison).tolerances is None
    ]
    if strict and not assignment.checker:
        problem = f"Every digit of a long fraction must match in tests {listed(strict)}."
        cure = "Set `float_tolerance`, or another order of arithmetic may fail."
        yield warning("no-tolerance", problem, cure)
    alike = len({(test.expected.strip(), test.writes) for test in pairs}) == 1
    if alike and len(pairs) == len(assignment.tests) and any(t.given.strip() for t in pairs):
        problem = "Every test expects the same result, so a program that only gives it passes."
        yield warning("one-answer", problem, "Add a test with another result.")
