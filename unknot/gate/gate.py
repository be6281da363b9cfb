"""The gate. Proposers are never trusted; whatever a student sees has passed through here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from unknot.gate.behaviour.baseline import Evidence


class Decision(StrEnum):
    """What became of a candidate, in the order in which it is decided."""

    CUT_OFF = "cut_off"
    SYNTAX_ERROR = "syntax_error"
    COPY = "copy"
    DUPLICATE = "duplicate"
    FAILS_TESTS = "fails_tests"
    NOT_SIMPLER = "not_simpler"
    BREAKS_POLICY = "breaks_policy"
    BEHAVES_DIFFERENTLY = "behaves_differently"
    PASSED = "passed"
    CHOSEN = "chosen"


@dataclass(frozen=True)
class Ruling:
    decision: Decision = Decision.PASSED
    detail: str = ""
    evidence: Evidence | None = None
    repeatable: bool = True

    @property
    def passed(self) -> bool:
        return self.decision is Decision.PASSED


Check = Callable[[Sequence[str]], list[Ruling]]
"""A ruling for each program. It takes a batch, since repair tries hundreds in one fork."""


def each(rule_on: Callable[[str], Ruling]) -> Check:
    """The check that takes one program at a time."""
    return lambda codes: [rule_on(code) for code in codes]


def policy_ruling(objection: str | None) -> Ruling:
    return Ruling(Decision.BREAKS_POLICY, objection) if objection else Ruling()


class Gate:
    """Runs its checks in order, so the cheapest go first. As safe among threads as they are."""

    def __init__(self, checks: Sequence[Check]) -> None:
        self.repeatable = True
        """False once a time-out or chance has decided something. Cache no answer then."""
        self._checks = checks
        self._rulings: dict[str, Ruling] = {}

    def take_over(self, earlier: "Gate", code: str) -> None:
        """With the `earlier` gate's ruling on `code`, to which this one holds other programs."""
        self._rulings[code], self.repeatable = earlier.check([code])[0], earlier.repeatable

    def check(self, codes: Sequence[str]) -> list[Ruling]:
        """For each program, its first refusal or else the last check's ruling. Memoised."""
        new = {code: Ruling() for code in codes if code not in self._rulings}
        for check in self._checks:
            if left := [code for code in new if new[code].passed]:
                new.update(zip(left, check(left), strict=True))
                self.repeatable &= all(new[code].repeatable for code in left)
        self._rulings.update(new)
        return [self._rulings[code] for code in codes]
