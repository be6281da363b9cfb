"""What a trial found, and the words for it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import scipy

from unknot.engine.tuning import trial_part
from unknot.eval import stats
from unknot.eval.stats import Estimate
from unknot.finetune.pairs import Task
from unknot.finetune.storing import Record

_CHANCE = 0.05
_PART_NAMES = {
    trial_part(task, is_new): f"{doing} on {where}"
    for task, doing in ((Task.REFACTOR, "refactoring"), (Task.REPAIR, "repair"))
    for is_new, where in ((False, "the assignments that it learnt from"), (True, "new assignments"))
}


@dataclass(frozen=True)
class TrialAttempt:
    helped: bool
    """CC is lower, or the program is repaired."""
    cc_before: int = 0
    cc_after: int = 0
    similarity: float | None = None
    tree: str = ""
    """A digest of the answer's syntax tree, if the model had a part in it."""
    recited: bool = False
    """That tree is also a classmate's."""

    @property
    def merit(self) -> tuple[bool, int]:
        return self.helped, -self.cc_after


class ModelScore(Record):
    helped: int
    cc_change: float | None
    """Of the mean CC, as a share of it."""
    similarity: float | None
    """The mean, over the programs whose CC fell."""
    recited: int | None = None
    """Answers in which the model had a part, and which are a classmate's but for names."""


class PairedScore(Record):
    programs: int
    base: ModelScore
    adapter: ModelScore
    gain: Estimate
    """The share of programs with a better answer from the adapter, less that with a worse one."""
    p: float
    """Of the exact sign test. With few programs a bootstrap's interval is too narrow."""

    @property
    def better(self) -> bool:
        return self.p < _CHANCE and self.gain.low > 0

    @property
    def word(self) -> str:
        worse = self.p < _CHANCE and self.gain.high < 0
        return "better" if self.better else "worse" if worse else "not clearly better"

    def __str__(self) -> str:
        return " ".join(self._sentences())

    def _sentences(self) -> Iterator[str]:
        ours, theirs, gain = self.adapter, self.base, self.gain
        yield (
            f"Of {self.programs} held-out programs, {ours.helped} were helped with the adapter "
            f"and {theirs.helped} without it."
        )
        if ours.cc_change is not None and theirs.cc_change is not None:
            yield f"CC fell by {abs(ours.cc_change):.1%} against {abs(theirs.cc_change):.1%}."
        interval = f" (95% interval {gain.low:+.0%} to {gain.high:+.0%})"
        yield f"Better answers less worse ones: {gain.value:+.0%}" + (
            f"{interval}." if gain.low < gain.high else "."
        )
        if ours.recited is not None:
            yield f"Answers equal to a classmate's: {ours.recited} against {theirs.recited}."


class TrialResult(Record):
    n: int
    overall: PairedScore
    parts: dict[str, PairedScore]
    """By task, and apart for assignments that gave no training pair."""

    @property
    def supported(self) -> tuple[str, ...]:
        return tuple(name for name, part in self.parts.items() if part.better)

    @property
    def better(self) -> bool:
        return bool(self.supported)

    @property
    def verdict(self) -> str:
        said = (f"{part.word} for {part_name(name)}" for name, part in self.parts.items())
        return f"The adapter is {', and '.join(said)}."

    def details(self) -> Iterator[str]:
        return (f"{part_name(name).capitalize()}: {part}" for name, part in self.parts.items())


def part_name(key: str) -> str:
    return _PART_NAMES.get(key, key)


def score(paired: Sequence[tuple[TrialAttempt, TrialAttempt]]) -> PairedScore:
    """Each pair is the attempt without the adapter and the one with it."""
    signs = [(tuned.merit > base.merit) - (tuned.merit < base.merit) for base, tuned in paired]
    wins, losses, gain = signs.count(1), signs.count(-1), stats.mean(signs)
    p = float(scipy.stats.binomtest(wins, wins + losses).pvalue) if wins + losses else 1
    base, tuned = (_side(attempts) for attempts in zip(*paired, strict=True))
    assert gain
    return PairedScore(programs=len(paired), base=base, adapter=tuned, gain=gain, p=p)


def _side(attempts: Sequence[TrialAttempt]) -> ModelScore:
    before = sum(each.cc_before for each in attempts)
    near = [each.similarity for each in attempts if each.similarity is not None]
    return ModelScore(
        helped=sum(each.helped for each in attempts),
        cc_change=sum(each.cc_after for each in attempts) / before - 1 if before else None,
        similarity=fmean(near) if near else None,
        recited=sum(each.recited for each in attempts),
    )
