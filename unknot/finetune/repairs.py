"""(wrong, fixed) pairs: a failing attempt, and a near program that passes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from unknot.core.cache import digest
from unknot.course.assignment import Assignment
from unknot.course.folder import as_submitted
from unknot.finetune.options import MiningOptions, TargetSource
from unknot.finetune.pairs import Origin, Pair, Split, Task
from unknot.finetune.splitting import SplitPrograms
from unknot.finetune.targets import Target
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress
from unknot.loop.search import Candidate, Context
from unknot.peers import Classmates, Peer
from unknot.refactor.search import nearness
from unknot.repair.hinting import is_rewrite
from unknot.repair.pipeline import mend_logic, mend_syntax
from unknot.repair.search import RepairSearch, open_search
from unknot.repair.text.patch import Patch
from unknot.sandbox.judge import Judge

_PROPOSERS = {TargetSource.PEERS, TargetSource.MODEL}


@dataclass(frozen=True)
class RepairMiner:
    runtime: Runtime
    assignment: Assignment
    options: MiningOptions
    progress: Progress

    def pairs(self, pool: SplitPrograms, most: int, seen: set[str]) -> Iterator[Pair]:
        """`seen` holds the training side's failing programs. This adds to it."""
        classmates = Classmates(pool.attempts)
        for done, wrong in enumerate(islice(self._failing(pool, seen), most)):
            self.progress(f"mining repairs of {pool.assignment} ({pool.split}), {done} done")
            fix = Target(source=Origin.NOT_SOUGHT)
            if pool.split is Split.TRAIN or self.options.test_targets:
                fix = self._fix(wrong, pool.after(wrong), classmates.without([wrong.author]))
            if fix.code or pool.split is Split.TEST:
                yield fix.pair(pool, wrong, Task.REPAIR)

    def _failing(self, pool: SplitPrograms, seen: set[str]) -> Iterator[Peer]:
        seed = self.runtime.settings.refactor.seed
        for attempt in pool.shuffled(seed):
            key = digest(pool.assignment, attempt.code.split())  # it may have no syntax tree
            if key not in seen and not self._judge(attempt).screen(attempt.code).accepted:
                seen.add(key)
                yield attempt

    def _judge(self, attempt: Peer) -> Judge:
        return self.runtime.judge_for(as_submitted(self.assignment, attempt.author, attempt.code))

    def _fix(self, wrong: Peer, later: list[Peer], classmates: Classmates) -> Target:
        """The author's own later fix if it passes the gate, or else what `repair` would find."""
        sources = self.options.sources
        proposers = frozenset({"rules", *map(str, sources & _PROPOSERS)})
        settings = self.runtime.settings.repair.model_copy(update={"sources": proposers})
        context = Context(self.runtime, self._judge(wrong), lambda _: None, classmates)
        with open_search(wrong.code, settings, context) as search:
            search.run(mend_syntax)
            if TargetSource.HISTORY in sources:
                search.run(lambda _: search.offer(self._near(search, later)))
            if not search.kept:
                search.run(mend_logic)
        best = search.best
        if best.lender == wrong.author:
            return Target(code=best.code, source=Origin.HISTORY)
        if not search.kept or is_rewrite(wrong.code, best.code):
            return Target()
        lenders = tuple(sorted(search.lenders(best)))
        return Target(code=best.code, source=Origin(best.source), lenders=lenders)

    def _near(self, search: RepairSearch, later: list[Peer]) -> Iterator[Candidate]:
        """With the failing attempt's comments. A student who started again shows no repair."""
        wrong = search.original.code
        for each in later:
            if nearness(wrong, each.code) >= self.runtime.settings.refactor.min_similarity:
                patch = Patch(search.start, search.anonymous(each.code, "peers"))
                yield Candidate(patch.apply(patch.whole), "peers", lender=each.author)
