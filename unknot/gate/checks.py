"""The checks that gates are made of."""

import threading
from collections.abc import Sequence

from unknot.core.errors import SourceError
from unknot.core.source import parse
from unknot.gate.behaviour.baseline import Baseline
from unknot.gate.gate import Check, Decision, Gate, Ruling, each, policy_ruling
from unknot.gate.policy.objections import objection
from unknot.sandbox.judge import Judge, Judgement

NOT_SEEN = "It changes code that was not seen to run."


def refactoring_gate(judge: Judge, original: str, must_reach: bool = True) -> Gate:
    """Holds other versions to one accepted program.

    Without `must_reach`, another gate has seen the changed code run.
    """
    policy = each(lambda code: policy_ruling(objection(original, code, judge.assignment)))
    same = SameBehaviour(judge, original, must_reach=must_reach)
    return Gate([each(compiles), policy, passes_tests(judge), same])


def compiles(code: str) -> Ruling:
    try:
        parse(code)
    except SourceError as error:
        return Ruling(Decision.SYNTAX_ERROR, str(error))
    return Ruling()


def passes_tests(judge: Judge) -> Check:
    return each(lambda code: ruling_for(judge.screen(code)))


def ruling_for(judgement: Judgement) -> Ruling:
    if judgement.accepted:
        return Ruling(repeatable=judgement.repeatable)
    where = f" on test {judgement.failure.test}" if judgement.failure else ""
    detail = judgement.verdict.replace("_", " ") + where
    return Ruling(Decision.FAILS_TESTS, detail, repeatable=judgement.repeatable)


class SameBehaviour:
    """Compares with `original`, which is first run when a candidate gets this far.

    Without `own` it is someone else's program, so a candidate need not share its text.
    """

    def __init__(
        self, judge: Judge, original: str, own: bool = True, must_reach: bool = True
    ) -> None:
        self._judge, self._original, self._own = judge, original, own
        self._must_reach = must_reach
        self._baseline: Baseline | None = None
        self._lock = threading.Lock()

    def __call__(self, codes: Sequence[str]) -> list[Ruling]:
        with self._lock:
            if self._baseline is None:
                sandbox, assignment = self._judge.sandbox, self._judge.assignment
                self._baseline = Baseline(sandbox, assignment, self._original, self._own)
        return [self._compare(self._baseline, code) for code in codes]

    def _compare(self, baseline: Baseline, code: str) -> Ruling:
        evidence = baseline.check(code)
        if evidence.same or (evidence.unreached and not self._must_reach):
            return Ruling(evidence=evidence, repeatable=evidence.repeatable)
        if evidence.unreached:
            detail = f"{NOT_SEEN} {evidence.unreached[0]}"
            return Ruling(Decision.BREAKS_POLICY, detail, evidence, evidence.repeatable)
        detail = " ".join(evidence.notes)
        if shown := evidence.counterexample:
            detail = f"On {shown.input[:200]!r} it {shown.after}; the original {shown.before}."
        return Ruling(Decision.BEHAVES_DIFFERENTLY, detail, evidence, evidence.repeatable)
