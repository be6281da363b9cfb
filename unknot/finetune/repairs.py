"""(wrong, fixed) pairs: a failing attempt, and a near program that passes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from unknot.core.cache import digest
from unknot.core.source import Source
from unknot.course.assignment import Assignment
from unknot.finetune.options import MiningOptions, TargetSource
from unknot.finetune.pairs import Origin, Pair, Split, Task
from unknot.finetune.splitting import Pool
from unknot.finetune.targets import Target
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress
from unknot.peers import Classmates, Peer
from unknot.refactor.search import nearness
from unknot.repair.pipeline import repair
from unknot.repair.results import Status

_MOST_LENDERS = 5


@dataclass(frozen=True)
class RepairMiner:
    runtime: Runtime
    assignment: Assignment
    options: MiningOptions
    progress: Progress

    def pairs(self, pool: Pool, most: int, seen: set[str]) -> Iterator[Pair]:
        """`seen` holds the training side's failing programs. This adds to it."""
        classmates, histories = Classmates(pool.attempts), defaultdict[str, list[Peer]](list)
        for attempt in pool.attempts:
            histories[attempt.author].append(attempt)
        for done, wrong in enumerate(islice(self._failing(pool, seen), most)):
            self.progress(f"mining repairs of {pool.assignment} ({pool.split}), {done} done")
            history, fix = histories[wrong.author], Target(source=Origin.NOT_SOUGHT)
            if pool.split is Split.TRAIN or self.options.test_targets:
                later = history[history.index(wrong) + 1 :]
                fix = self._own(wrong, later) or self._found(wrong, classmates)
            if fix.code or pool.split is Split.TEST:
                yield Pair(
                    assignment=pool.assignment,
                    before=wrong.code,
                    after=fix.code or wrong.code,
                    split=pool.split,
                    task=Task.REPAIR,
                    source=fix.source,
                    authors=(wrong.author, *fix.lenders),
                )

    def _failing(self, pool: Pool, seen: set[str]) -> Iterator[Peer]:
        judge, seed = self.runtime.judge_for(self.assignment), self.runtime.settings.refactor.seed
        for attempt in sorted(pool.attempts, key=lambda each: digest(seed, each.author, each.code)):
            key = digest(pool.assignment, attempt.code.split())  # it may have no syntax tree
            if key not in seen and not judge.screen(attempt.code).accepted:
                seen.add(key)
                yield attempt

    def _own(self, wrong: Peer, later: list[Peer]) -> Target | None:
        """A student who started again shows no repair."""
        judge, settings = self.runtime.judge_for(self.assignment), self.runtime.settings
        passing = (each.code for each in later if judge.screen(each.code).accepted)
        fixed = next(passing, None) if TargetSource.HISTORY in self.options.sources else None
        near = fixed and nearness(wrong.code, fixed) >= settings.refactor.min_similarity
        return Target(code=fixed, source=Origin.HISTORY) if near else None

    def _found(self, wrong: Peer, classmates: Classmates) -> Target:
        """A repair does not say whose code it took, so it is shown a few and all are recorded."""
        judge, sources = self.runtime.judge_for(self.assignment), self.options.sources
        nearest = classmates.without([wrong.author]).accepted(wrong.code, judge)
        shown = list(islice(nearest, _MOST_LENDERS))
        proposers = frozenset({"rules", *map(str, sources - {TargetSource.HISTORY})})
        settings = self.runtime.settings.repair.model_copy(update={"sources": proposers})
        given = (Source(wrong.code), self.assignment, self.runtime, settings)
        answer = repair(*given, lambda _: self.runtime.check_open(), Classmates(shown))
        if answer.status is not Status.REPAIRED or answer.rewrite or not answer.code:
            return Target()
        lenders = () if answer.source == "rules" else tuple(sorted({each.author for each in shown}))
        return Target(code=answer.code, source=Origin(answer.source or "rules"), lenders=lenders)
