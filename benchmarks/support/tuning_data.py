"""The pairs that finetuning.py trains on, and the programs that it measures on."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

from benchmarks.support.programs import Program, programs_in_turn
from unknot.core.cache import digest
from unknot.core.source import Source
from unknot.course.folder import assignment_folders, load_assignment, submissions
from unknot.finetune.mining import mine
from unknot.finetune.options import MiningOptions, TargetSource
from unknot.finetune.pairs import Pair, Split, read_pairs, write_pairs
from unknot.finetune.trial import held_out, taught_in
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress
from unknot.program.shapes import tree_key
from unknot.refactor.search import complexity

_SLOW = {TargetSource.PEERS}  # on Exercism's long programs
_USUAL = {"test_share": 0.3, "test_targets": False}
MINING = {
    "exercism": MiningOptions(MiningOptions.sources - _SLOW, most=2, **_USUAL),
    "itp1": MiningOptions(most=6, **_USUAL),
    "refactory": MiningOptions(most=32, **_USUAL),
}
HEADLINE = {"aside": 60, "itp1": 20, "refactory": 20}
"""Programs of CC 4 or more, chosen as `benchmarks refactoring --least-cc 4` chooses them."""
UNSEEN = {"itp1": 25, "refactory": 15}
"""From held-out assignments. With the set-aside programs they make 100."""
FOR_CHOICES = {"itp1": 45, "refactory": 35}
"""Others from those assignments, on which variants are compared."""
HELD_OUT = 60
MOST_PAIRS = 24
"""From one assignment, or Refactory's four would be half of the training."""


@dataclass(frozen=True, eq=False)
class TuningData:
    courses: dict[str, Path]
    out: Path
    runtime: Runtime

    def mine(self, name: str, progress: Progress) -> None:
        if not (file := self.out / f"{name}.jsonl").exists():
            mined = mine(self.courses[name], self.runtime, MINING[name], progress)
            write_pairs(file, mined.pairs, mined.card)

    def pairs(self) -> list[Pair]:
        """None that is a headline program's, or its author's on the same assignment."""
        shown = [each for name in MINING if name in HEADLINE for each in self.headline(name)]
        authors = {(assignment.name, file.parent.name) for file, _, assignment in shown}
        trees = {tree_key(source.code) for _, source, _ in shown}
        return [
            pair
            for name in MINING
            for pair in _balanced(self._mined(name))
            if pair.split is Split.TEST
            or not (
                any((pair.assignment, author) in authors for author in pair.authors)
                or tree_key(pair.before) in trees
            )
        ]

    def joined(self) -> Path:
        """One course with the assignments of all that are mined."""
        (course := self.out / "course").mkdir(exist_ok=True)
        for folder in (each for name in MINING for each in assignment_folders(self.courses[name])):
            if not (course / folder.name).exists():
                (course / folder.name).symlink_to(folder.resolve())
        return course

    def programs(self, name: str) -> list[Program]:
        """`aside`, `headline`, `unseen`, `choices` or `held-out`."""
        if name == "aside":
            return self.headline("aside")
        if name == "headline":
            return [each for course in HEADLINE for each in self.headline(course)]
        if name == "unseen":
            others = (each for course, n in UNSEEN.items() for each in self._unseen(course, 0, n))
            return [*self.headline("aside"), *others]
        if name == "choices":
            counts = FOR_CHOICES.items()
            return [each for c, n in counts for each in self._unseen(c, UNSEEN[c], n)]
        return [each for course in ("itp1", "refactory") for each in self._held_out(course)]

    @cache  # noqa: B019 - there is one, for the whole run
    def headline(self, course: str) -> list[Program]:
        every = programs_in_turn(self.runtime, self.courses[course])
        return list(islice((p for p in every if complexity(p[1].code)[0] >= 4), HEADLINE[course]))

    def _unseen(self, course: str, skipped: int, count: int) -> list[Program]:
        taught = taught_in(self._mined(course))
        every = programs_in_turn(self.runtime, self.courses[course], without=taught)
        branching = (each for each in every if complexity(each[1].code)[0] > 1)
        return list(islice(branching, skipped, skipped + count))

    def _held_out(self, course: str) -> list[Program]:
        """As many from each assignment, whether it gave training pairs or not."""
        tests = [pair for pair in self._mined(course) if pair.split is Split.TEST]
        found = []
        for pair in held_out(tests)[:HELD_OUT]:
            folder = self.courses[course] / pair.assignment
            own = (file for file in submissions(folder) if file.parent.name == pair.author)
            file = next(file for file in own if Source.read(file).code == pair.before)
            found.append((file.resolve(), Source.read(file), load_assignment(folder)))
        return found

    def _mined(self, course: str) -> list[Pair]:
        return read_pairs(self.out / f"{course}.jsonl")


def _balanced(pairs: list[Pair]) -> Iterator[Pair]:
    counts = Counter[tuple[str, Split]]()
    for pair in sorted(pairs, key=lambda each: digest(each.before)):
        counts[pair.assignment, pair.split] += 1
        if counts[pair.assignment, pair.split] <= MOST_PAIRS:
            yield pair
