"""An adapter against its base, on held-out programs and through the real gate."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import chain, zip_longest
from pathlib import Path
from statistics import fmean

import scipy

from unknot.core.cache import digest
from unknot.core.shipped import fingerprint
from unknot.core.source import Source
from unknot.course.assignment import Assignment
from unknot.course.folder import as_submitted
from unknot.engine.adapters import NO_ADAPTER
from unknot.eval import stats
from unknot.eval.runner import BatchRunner
from unknot.eval.stats import Estimate
from unknot.eval.store import RunStore
from unknot.eval.tasks import EvalStage, WorkItem, WorkResult
from unknot.finetune.pairs import Pair, Split, Task
from unknot.finetune.storing import Record
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress
from unknot.peers import Classmates
from unknot.refactor.pipeline import refactor
from unknot.refactor.prompts import EXAMPLES
from unknot.repair.pipeline import repair
from unknot.repair.results import RepairStatus

_CHANCE = 0.05


@dataclass(frozen=True)
class TrialAttempt:
    helped: bool
    """CC is lower, or the program is repaired."""
    cc_before: int = 0
    cc_after: int = 0
    similarity: float | None = None


class ModelScore(Record):
    helped: int
    cc_change: float | None
    """Of the mean CC, as a share of it."""
    similarity: float | None
    """The mean, over the programs whose CC fell."""


class PairedScore(Record):
    programs: int
    base: ModelScore
    adapter: ModelScore
    gain: Estimate
    """In the share of programs helped, paired by program."""
    p: float
    """Of the exact sign test. With few programs a bootstrap's interval is too narrow."""

    def __str__(self) -> str:
        gain = self.gain
        interval = ""
        if gain.low < gain.high:
            interval = f", 95% interval {gain.low:+.0%} to {gain.high:+.0%}"
        return (
            f"of {self.programs} held-out programs, the adapter helped {self.adapter.helped} and "
            f"its base {self.base.helped} ({gain.value:+.0%}{interval})"
        )


class TrialResult(Record):
    n: int
    overall: PairedScore
    parts: dict[str, PairedScore]
    """By task, and apart for assignments that gave no training pair."""

    @property
    def better(self) -> bool:
        return self.overall.p < _CHANCE and self.overall.gain.low > 0

    @property
    def verdict(self) -> str:
        worse = self.overall.p < _CHANCE and self.overall.gain.high < 0
        word = "better" if self.better else "worse" if worse else "not clearly better"
        return f"The adapter is {word} than its base: {self.overall}."


def held_out(pairs: Sequence[Pair], size: int) -> list[Pair]:
    """Assignments take turns. Whether a target is known plays no part."""
    groups: dict[tuple[Task, str], list[Pair]] = defaultdict(list)
    for pair in pairs:
        if pair.split is Split.TEST:
            groups[pair.task, pair.assignment].append(pair)
    return list(filter(None, chain.from_iterable(zip_longest(*groups.values()))))[:size]


def run_trial(
    adapter: Path,
    pairs: Sequence[Pair],
    size: int,
    assignments: Mapping[str, Assignment],
    runtime: Runtime,
    store: RunStore,
    progress: Progress,
) -> TrialResult | None:
    """None if no held-out program has tests. A trial that was stopped goes on from `store`."""
    chosen = held_out([pair for pair in pairs if pair.assignment in assignments], size)
    if not chosen:
        return None

    def task(pair: Pair) -> WorkItem:
        stage = EvalStage.REPAIR if pair.task is Task.REPAIR else EvalStage.ANSWER
        own = as_submitted(assignments[pair.assignment], "".join(pair.authors[:1]), pair.before)
        return WorkItem(stage, Source(pair.before), own, "")

    def attempts(name: str, model: _ModelAlone) -> list[TrialAttempt]:
        keys = [f"{name}/{model.key(task(pair))}" for pair in chosen]
        jobs = dict(zip(keys, chosen, strict=True))
        BatchRunner(store, model, progress).run(f"trial, {name}", jobs, task)
        return [TrialAttempt(**store.row(key) or {}) for key in keys]

    base = attempts("base", _ModelAlone(runtime.with_adapter(NO_ADAPTER)))
    tuned = attempts("adapter", _ModelAlone(runtime.with_adapter(str(adapter))))
    paired = list(zip(base, tuned, strict=True))
    taught = {pair.assignment for pair in pairs if pair.split is Split.TRAIN}
    parts: dict[str, list[tuple[TrialAttempt, TrialAttempt]]] = defaultdict(list)
    for pair, both in zip(chosen, paired, strict=True):
        part = str(pair.task) if pair.assignment in taught else f"{pair.task}, unseen assignments"
        parts[part].append(both)
    scores = {name: score(part) for name, part in sorted(parts.items())}
    return TrialResult(n=runtime.settings.refactor.n, overall=score(paired), parts=scores)


class _ModelAlone:
    """Asks the model once, with no other proposer. An untuned one gets every general example."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self.width, given = runtime, runtime.engine.concurrency, runtime.settings
        alone = {"sources": frozenset({"model"}), "time_budget": 10**6, "n": given.refactor.n}
        self._repair = given.repair.model_copy(update=alone | {"prompts": given.repair.prompts[:1]})
        self._refactor = given.refactor.model_copy(
            update=alone | {"rounds": 1, "shots": len(EXAMPLES)}
        )

    def key(self, task: WorkItem) -> str:
        model = self._runtime.engine.identity, repr(self._refactor), repr(self._repair)
        return digest(fingerprint(), model, task.stage, task.assignment.digest, task.source.code)

    def run(self, task: WorkItem) -> WorkResult:
        return WorkResult(asdict(self._attempt(task.source, task.assignment, task.stage)))

    def _attempt(self, source: Source, assignment: Assignment, stage: EvalStage) -> TrialAttempt:
        if stage is EvalStage.REPAIR:
            fix = repair(source, assignment, self._runtime, self._repair, classmates=Classmates())
            return TrialAttempt(fix.status is RepairStatus.REPAIRED)
        answer = refactor(
            source, assignment, self._runtime, self._refactor, classmates=Classmates()
        )
        before, after = (each.cc if each else 0 for each in (answer.before, answer.after))
        helped = after < before
        return TrialAttempt(helped, before, after, answer.similarity if helped else None)


def score(paired: Sequence[tuple[TrialAttempt, TrialAttempt]]) -> PairedScore:
    """Each pair is the base's attempt and the adapter's."""
    differences = [tuned.helped - base.helped for base, tuned in paired]
    wins, losses, gain = differences.count(1), differences.count(-1), stats.mean(differences)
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
    )
