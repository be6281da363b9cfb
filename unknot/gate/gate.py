"""The gate. Proposers are never trusted; whatever a student sees has passed through here."""

import threading
from dataclasses import dataclass
from enum import StrEnum

from unknot.core.errors import SourceError
from unknot.core.source import parse
from unknot.gate.behaviour.baseline import Baseline, Evidence
from unknot.gate.policy.objections import objection
from unknot.sandbox.judge import Judge, Judgement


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
    fate: Decision
    detail: str = ""
    evidence: Evidence | None = None

    @property
    def passed(self) -> bool:
        return self.fate is Decision.PASSED


class Gate:
    """Holds other versions to one accepted program. Safe to share between threads."""

    def __init__(self, judge: Judge, original: str) -> None:
        self.judge = judge
        self.original = original
        self.repeatable = True
        """False once a time-out or chance has decided something. Cache no answer then."""
        self._rulings: dict[str, Ruling] = {}
        self._baseline: Baseline | None = None
        self._lock = threading.Lock()

    def check(self, code: str) -> Ruling:
        if code not in self._rulings:
            self._rulings[code] = self._policy(code) or self.tests(code) or self._behaviour(code)
        return self._rulings[code]

    def tests(self, code: str) -> Ruling | None:
        """None if the code passes them."""
        judgement = self.judge.screen(code)
        self.repeatable &= judgement.repeatable
        return None if judgement.accepted else Ruling(Decision.FAILS_TESTS, _summary(judgement))

    def _policy(self, code: str) -> Ruling | None:
        try:
            parse(code)
        except SourceError as error:
            return Ruling(Decision.SYNTAX_ERROR, str(error))
        found = objection(self.original, code, self.judge.assignment)
        return Ruling(Decision.BREAKS_POLICY, found.reason) if found else None

    def _behaviour(self, code: str) -> Ruling:
        with self._lock:
            if self._baseline is None:
                self._baseline = Baseline(self.judge.sandbox, self.judge.assignment, self.original)
        if unchecked := self._baseline.unchecked(code):
            return Ruling(
                Decision.BREAKS_POLICY, f"It changes {unchecked[0]}, which no input runs."
            )
        evidence = self._baseline.check(code)
        self.repeatable &= evidence.repeatable
        if evidence.same:
            return Ruling(Decision.PASSED, evidence=evidence)
        shown = evidence.counterexample
        detail = (
            shown and f"On {shown.input[:200]!r} it {shown.after}; the original {shown.before}."
        )
        return Ruling(Decision.BEHAVES_DIFFERENTLY, detail or " ".join(evidence.notes), evidence)


def _summary(judgement: Judgement) -> str:
    where = f" on test {judgement.failure.test}" if judgement.failure else ""
    return judgement.verdict.replace("_", " ") + where
