"""An adapter against its base, on held-out programs and through the real gate."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path
from statistics import fmean

import scipy

from unknot.core.parallel import in_order
from unknot.core.source import Source
from unknot.course.assignment import Assignment
from unknot.engine.adapters import NO_ADAPTER
from unknot.eval import stats
from unknot.eval.stats import Estimate
from unknot.finetune.pairs import Pair, Split, Task
from unknot.finetune.storing import Record
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress
from unknot.peers import Classmates
from unknot.refactor.pipeline import refactor
from unknot.refactor.prompts import EXAMPLES
from unknot.repair.pipeline import repair
from unknot.repair.results import Status

_CHANCE = 0.05


@dataclass(frozen=True)
class Attempt:
    helped: bool
    """CC is lower, or the program is repaired."""
    cc_before: int = 0
    cc_after: int = 0
    similarity: float | None = None


class Side(Record):
    helped: int
    cc_change: float | None
    """Of the mean CC, as a share of it."""
    similarity: float | None
    """The mean, over the programs whose CC fell."""


class Score(Record):
    programs: int
    base: Side
    adapter: Side
    gain: Estimate
    """In the share of programs helped, paired by program."""
    p: float
    """Of the exact sign test. With few programs a bootstrap's interval is too narrow."""

    def __str__(self) -> str:
        gain = self.gain
        interval = f", 95% interval {gain.low:+.0%} to {gain.high:+.0%}" * (gain.low < gain.high)
        return (
            f"of {self.programs} held-out programs, the adapter helped {self.adapter.helped} and "
            f"its base {self.base.helped} ({gain.value:+.0%}{interval})"
        )


class Trial(Record):
    n: int
    overall: Score
    parts: dict[str, Score]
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
    progress: Progress,
) -> Trial | None:
    """None if no held-out program has tests. Answers are cached, so a trial resumes."""
    chosen = held_out([pair for pair in pairs if pair.assignment in assignments], size)
    if not chosen:
        return None

    def attempts(name: str, adapted: Runtime) -> list[Attempt]:
        def work(pair: Pair) -> Attempt:
            tell = lambda _: progress(f"trial, {name}, {len(found)} of {len(chosen)}")  # noqa: E731
            return attempt(pair, assignments[pair.assignment], adapted, tell)

        found: list[Attempt] = []
        found.extend(in_order(work, chosen, adapted.engine.concurrency))
        return found

    base = attempts("base", runtime.with_adapter(NO_ADAPTER))
    tuned = attempts("adapter", runtime.with_adapter(str(adapter)))
    taught = {pair.assignment for pair in pairs if pair.split is Split.TRAIN}
    parts: dict[str, list[tuple[Attempt, Attempt]]] = defaultdict(list)
    for pair, *both in zip(chosen, base, tuned, strict=True):
        name = pair.task + ("" if pair.assignment in taught else ", unseen assignments")
        parts[name].append((both[0], both[1]))
    scores = {name: score(part) for name, part in sorted(parts.items())}
    overall = score(list(zip(base, tuned, strict=True)))
    return Trial(n=runtime.settings.refactor.n, overall=overall, parts=scores)


def attempt(pair: Pair, assignment: Assignment, runtime: Runtime, progress: Progress) -> Attempt:
    """The model alone, once. A model that was not tuned gets every general example."""
    alone = {"sources": frozenset({"model"}), "time_budget": 10**6}
    if pair.task is Task.REPAIR:
        same = {"n": runtime.settings.refactor.n, "prompts": runtime.settings.repair.prompts[:1]}
        asked = runtime.settings.repair.model_copy(update=alone | same)
        fix = repair(Source(pair.before), assignment, runtime, asked, progress, Classmates())
        return Attempt(fix.status is Status.REPAIRED)
    once = {"rounds": 1, "shots": len(EXAMPLES)}
    settings = runtime.settings.refactor.model_copy(update=alone | once)
    answer = refactor(Source(pair.before), assignment, runtime, settings, progress, Classmates())
    before, after = (each.cc if each else 0 for each in (answer.before, answer.after))
    return Attempt(after < before, before, after, answer.similarity if after < before else None)


def score(paired: Sequence[tuple[Attempt, Attempt]]) -> Score:
    """Each pair is the base's attempt and the adapter's."""
    differences = [tuned.helped - base.helped for base, tuned in paired]
    wins, losses, gain = differences.count(1), differences.count(-1), stats.mean(differences)
    p = float(scipy.stats.binomtest(wins, wins + losses).pvalue) if wins + losses else 1
    base, tuned = (_side(attempts) for attempts in zip(*paired, strict=True))
    assert gain
    return Score(programs=len(paired), base=base, adapter=tuned, gain=gain, p=p)


def _side(attempts: Sequence[Attempt]) -> Side:
    before = sum(each.cc_before for each in attempts)
    near = [each.similarity for each in attempts if each.similarity is not None]
    return Side(
        helped=sum(each.helped for each in attempts),
        cc_change=sum(each.cc_after for each in attempts) / before - 1 if before else None,
        similarity=fmean(near) if near else None,
    )
