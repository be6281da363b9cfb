"""`unknot mine`: from a course's submissions to pairs."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from unknot.core.errors import SourceError
from unknot.core.parallel import in_order
from unknot.course.assignment import Assignment
from unknot.course.folder import as_submitted, load_assignment
from unknot.eval.programs import read_course
from unknot.finetune import splitting
from unknot.finetune.backwards import BackwardsMiner
from unknot.finetune.options import MiningOptions, TargetSource
from unknot.finetune.pairs import DataCard, Origin, Pair, Split
from unknot.finetune.repairs import RepairMiner
from unknot.finetune.splitting import Novelty, Reason, SplitPrograms
from unknot.finetune.targets import Miner, Target
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress
from unknot.peers import Classmates, Peer
from unknot.program.shapes import tree_key
from unknot.refactor.search import complexity

_FOR_REFERENCE = 2


@dataclass(frozen=True)
class Mined:
    pairs: list[Pair]
    card: DataCard


def mine(
    root: Path, runtime: Runtime, options: MiningOptions, progress: Progress = lambda _: None
) -> Mined:
    """Splits the course, finds a target for each distinct accepted program, and counts the rest."""
    backwards = TargetSource.BACKWARDS in options.sources
    references = backwards and not options.repairs  # no repair may draw on the solution
    course, seed = (
        read_course(root, options.only, with_folders=True, with_references=references),
        runtime.settings.refactor.seed,
    )
    left_out = Counter[str]()
    pools = splitting.split(course, options, seed, left_out)
    most = options.most or splitting.balanced_size(pools)
    miner = _RefactoringMiner(runtime, options, most, progress, left_out)
    pairs, failing = list[Pair](), set[str]()
    unseen = splitting.held_out_assignments(course, options, seed)
    for name in course.folders if references else ():
        if name not in unseen:
            pairs += miner.from_reference(name, load_assignment(course.folders[name]))
    for pool in pools:
        pairs += miner.pairs(pool, assignment := load_assignment(course.folders[pool.assignment]))
        if options.repairs:
            repairs = RepairMiner(runtime, assignment, options, progress)
            pairs += repairs.pairs(pool, miner.limit(pool), failing)
    asked = asdict(options) | {"sources": sorted(options.sources), "most": most, "seed": seed}
    del asked["without"]  # the card is no place for their names
    card = DataCard(
        course=root.resolve(),
        settings=asked | {"min_similarity": runtime.settings.refactor.min_similarity},
        programs=len(course.programs),
        left_out=+left_out,
        rejected=miner.rejected,
        skipped=course.skipped,
    )
    return Mined(pairs, card.counting(pairs))


@dataclass
class _RefactoringMiner:
    runtime: Runtime
    options: MiningOptions
    most: int
    progress: Progress
    left_out: Counter[str]
    rejected: Counter[str] = field(default_factory=Counter)
    trained_on: set[str] = field(default_factory=set)
    """The syntax trees of the targets, and of all programs by those who have a part in a pair."""
    room_for_simple: float = 0
    """How many more simple programs the pairs so far leave room for."""

    def pairs(self, pool: SplitPrograms, assignment: Assignment) -> list[Pair]:
        found = list(self._targets(pool, assignment))
        for _, target in found:
            self.rejected.update(target.rejected)
        if pool.split is Split.TEST:  # a trial needs them all, or it would see only easy ones
            return [target.pair(pool, program) for program, target in found]
        pairs = [target.pair(pool, program) for program, target in found if target.code]
        pairs += self._already_simple(pool, found, pairs)
        if TargetSource.BACKWARDS in self.options.sources:
            simplest = [target.pair(pool, program) for program, target in found]
            pairs += self._backwards(simplest, assignment, self.options.variants)
        authors = {author for pair in pairs for author in pair.authors}
        used = (each.code for each in pool.attempts if each.author in authors)
        for code in [*used, *(pair.after for pair in pairs)]:
            with suppress(SourceError):
                self.trained_on.add(tree_key(code))
        return pairs

    def from_reference(self, name: str, assignment: Assignment) -> list[Pair]:
        """There is only one, so it gives more versions than a student's program."""
        code = assignment.reference
        if not (code and self.runtime.judge_for(assignment).screen(code).accepted):
            return []
        self.progress(f"mining {name} (reference)")
        miner = Miner(self.runtime, assignment, frozenset(), Classmates(), self._check_open)
        code = miner.target(Peer("", code), []).code or code
        self.trained_on.add(tree_key(code))
        pair = Pair(assignment=name, before=code, after=code)
        return list(self._backwards([pair], assignment, _FOR_REFERENCE * self.options.variants))

    def _backwards(self, simple: list[Pair], assignment: Assignment, tries: int) -> Iterator[Pair]:
        """Other ways to the target of each of these pairs."""

        def work(pair: Pair) -> list[list[str]]:
            own = as_submitted(assignment, pair.author, pair.before) if pair.author else assignment
            return BackwardsMiner(self.runtime, own).trails(pair.after, tries)

        trails = in_order(work, simple, self.runtime.settings.sandbox.workers)
        for done, (pair, found) in enumerate(zip(simple, trails, strict=True), 1):
            self.progress(f"mining {pair.assignment} (backwards), {done} of {len(simple)}")
            for before, *between in found:
                invented = {"before": before, "between": tuple(between), "source": Origin.BACKWARDS}
                yield pair.model_copy(update=invented)

    def _check_open(self, _: str) -> None:
        self.runtime.check_open()

    def limit(self, pool: SplitPrograms) -> int:
        share = self.options.test_share
        held_out = pool.split is Split.TEST and share
        return math.ceil(self.most * share / (1 - share)) if held_out else self.most

    def _targets(
        self, pool: SplitPrograms, assignment: Assignment
    ) -> Iterator[tuple[Peer, Target]]:
        programs = self._chosen(pool, assignment)

        def work(program: Peer) -> Target:
            if pool.split is Split.TEST and not self.options.test_targets:
                return Target(source=Origin.NOT_SOUGHT)
            own = as_submitted(assignment, program.author, program.code)
            miner = Miner(self.runtime, own, self.options.sources, classmates, self._check_open)
            return miner.target(program, pool.after(program))

        classmates = Classmates(pool.attempts)
        targets = in_order(work, programs, self.runtime.settings.sandbox.workers)
        for done, (program, target) in enumerate(zip(programs, targets, strict=True), 1):
            self.progress(f"mining {pool.assignment} ({pool.split}), {done} of {len(programs)}")
            yield program, target

    def _chosen(self, pool: SplitPrograms, assignment: Assignment) -> list[Peer]:
        novelty = Novelty()
        seen = self.trained_on if pool.split is Split.TEST else set()
        chosen: list[Peer] = []
        seed = self.runtime.settings.refactor.seed
        for program in splitting.distinct(pool, seen, seed, self.left_out):
            if len(chosen) == self.limit(pool):
                self.left_out[Reason.BALANCE] += 1
                continue
            self.progress(f"judging {pool.assignment} ({pool.split}), {len(chosen)} accepted")
            judge = self.runtime.judge_for(as_submitted(assignment, program.author, program.code))
            if not judge.screen(program.code).accepted:
                self.left_out[Reason.NOT_ACCEPTED] += 1
            elif not novelty.admit(program.code):
                self.left_out[Reason.NEAR_DUPLICATE] += 1
            else:
                chosen.append(program)
        return chosen

    def _already_simple(
        self, pool: SplitPrograms, found: Sequence[tuple[Peer, Target]], pairs: Sequence[Pair]
    ) -> list[Pair]:
        """Not every program that resists is simple: none may be more complex than all targets."""
        ceiling = max((complexity(pair.after)[0] for pair in pairs), default=1)
        simple = [each for each, target in found if target.simple]
        simple = [each for each in simple if complexity(each.code)[0] <= ceiling]
        simple.sort(key=lambda each: complexity(each.code))
        share = self.options.simple_share
        self.room_for_simple += len(pairs) * share / (1 - share)
        kept = simple[: int(self.room_for_simple)]
        self.room_for_simple -= len(kept)
        self.left_out[Reason.ENOUGH_SIMPLE] += len(simple) - len(kept)
        self.left_out[Reason.NOTHING_SIMPLER] += len(found) - len(pairs) - len(simple)
        return [Target().pair(pool, each) for each in kept]
