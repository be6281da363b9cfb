"""Whether two programs behave the same."""

from dataclasses import dataclass

from unknot.core.errors import InputError
from unknot.gate.behaviour.baseline import Baseline, Counterexample
from unknot.gate.behaviour.unreached import Unreached
from unknot.sandbox.judge import Judge, Judgement, Verdict


@dataclass(frozen=True)
class Verification:
    same: bool
    """No difference was found, and all that changed was run. That is evidence, and no proof."""
    inputs_tried: int
    counterexample: Counterexample | None
    """None, too, where it would give away a hidden test."""
    notes: tuple[str, ...]
    unreached: tuple[Unreached, ...] = ()
    """Where no difference was found: the changed code that no input ran. The notes name it too."""


def verify(before: str, after: str, judge: Judge) -> Verification:
    ours, theirs = judge.judge(before), judge.judge(after)
    if ours.verdict is Verdict.SYNTAX_ERROR:
        raise InputError(f"the original does not compile: {ours.message}")
    if theirs.verdict is Verdict.SYNTAX_ERROR:
        return Verification(
            False, 0, None, (f"The new version does not compile: {theirs.message}",)
        )
    evidence = Baseline(judge.sandbox, judge.assignment, before).check(after, shrink=True)
    notes = [*evidence.notes, *map(str, evidence.unreached)]
    tried = evidence.inputs_tried or len(judge.assignment.tests)
    if (evidence.same or evidence.unreached) and ours.accepted and not theirs.accepted:
        return _failed_test(theirs, tried, list(evidence.notes))
    if not ours.accepted:
        if not evidence.inputs_tried:
            raise InputError("the original fails its tests, and there is nothing else to compare")
        notes.append("The original does not pass the tests.")
    return Verification(
        evidence.same, tried, evidence.counterexample, tuple(notes), evidence.unreached
    )


def check_again(before: str, after: str, judge: Judge) -> None:
    """Each module's suggestion was checked beside the others as they were then."""
    if not verify(before, after, judge).same:
        raise InputError("not saved: it does not suit another module's change; run this again")


def _failed_test(judgement: Judgement, tried: int, notes: list[str]) -> Verification:
    failure, verdict = judgement.failure, judgement.verdict.replace("_", " ")
    if not failure:
        return Verification(
            False, tried, None, (*notes, f"For the new version, {judgement.message}.")
        )
    shown = Counterexample(failure.input or "", "passes the test", f"gets {verdict}")
    note = f"The new version gets {verdict} on test {failure.test}."
    return Verification(False, tried, None if failure.hidden else shown, (*notes, note))
