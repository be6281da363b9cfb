"""A student's own try at a simpler version, held to the checks that a suggestion must pass."""

from dataclasses import dataclass, replace
from enum import StrEnum

from unknot.core.errors import SourceError
from unknot.gate.policy.objections import objection
from unknot.gate.verify import Verification, verify
from unknot.program.metrics import Metrics, measure
from unknot.sandbox.judge import Judge


class TryStatus(StrEnum):
    SIMPLER = "simpler"
    NOT_SIMPLER = "not_simpler"
    SYNTAX_ERROR = "syntax_error"
    NOT_THE_SAME = "not_the_same"
    """It differs or fails a test, or it changes code that no input reached."""
    BREAKS_POLICY = "breaks_policy"


@dataclass(frozen=True)
class CheckedTry:
    status: TryStatus
    before: Metrics
    after: Metrics | None = None
    message: str = ""
    """Why it does not compile, or which of the course's rules it breaks."""
    verification: Verification | None = None


def check_try(before: str, after: str, judge: Judge) -> CheckedTry:
    """Behaviour comes first, unlike in a search: an input that differs teaches the most."""
    old = measure(before)
    try:
        new = measure(after)
    except SourceError as error:
        return CheckedTry(TryStatus.SYNTAX_ERROR, old, message=str(error))
    verification = verify(before, after, judge)
    checked = CheckedTry(TryStatus.NOT_THE_SAME, old, new, verification=verification)
    if not verification.same:
        return checked
    if why := objection(before, after, judge.assignment):
        message = why.replace("The suggestion", "Your version", 1)
        return replace(checked, status=TryStatus.BREAKS_POLICY, message=message)
    is_simpler = (new.cc, new.cognitive) < (old.cc, old.cognitive)
    return replace(checked, status=TryStatus.SIMPLER if is_simpler else TryStatus.NOT_SIMPLER)
