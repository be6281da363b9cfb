"""One sample cannot show whether its last line ends the input. The program can.

In `3 / 5 / 7 / 0`, the 3 may be a count or the 0 a sentinel. The behaviour gate learns the layout
from the tests, and a second, longer test settles it.
"""

from dataclasses import replace

from unknot.core.source import lines
from unknot.course.assignment import Assignment, Kind
from unknot.gate.behaviour.runs import Trial, outcomes
from unknot.sandbox.sandbox import Sandbox


def with_longer_sample(sandbox: Sandbox, assignment: Assignment, code: str) -> Assignment:
    """Unchanged unless it has one test, and `code` reads records up to that test's last line."""
    test, *others = assignment.tests
    *records, last = lines(test.given.rstrip("\n") + "\n")
    if others or test.kind is not Kind.INPUT or test.args or test.files or not records:
        return assignment
    body = "".join(records)
    texts = (body + last, body + last + body, body * 2 + last, body * 3 + last)
    with sandbox.session(code, assignment) as session:
        runs = list(outcomes(session, [Trial(Kind.INPUT, t) for t in texts], session.limits.cpu))
    once, with_more_after, twice, thrice = runs
    if any(run.error for run in runs) or once != with_more_after or twice == thrice:
        return assignment
    longer = replace(test, name=f"{test.name}, twice over", given=texts[2], expected=twice.printed)
    return replace(assignment, tests=(test, longer))
