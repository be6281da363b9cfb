"""The whole pipeline with an adapter and without it, on held-out programs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from itertools import chain, zip_longest
from pathlib import Path
from typing import TypeVar

from unknot.core.cache import digest
from unknot.core.errors import SourceError
from unknot.core.settings import ProposerName
from unknot.core.shipped import fingerprint
from unknot.core.source import Source
from unknot.course.assignment import Assignment
from unknot.course.folder import as_submitted
from unknot.engine.adapters import NO_ADAPTER
from unknot.engine.tuning import trial_part
from unknot.eval.runner import BatchRunner
from unknot.eval.store import RunStore
from unknot.eval.tasks import EvalStage, WorkItem, WorkResult
from unknot.finetune.pairs import Pair, Split, Task
from unknot.finetune.scores import TrialAttempt, TrialResult, score
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress
from unknot.peers import Classmates, classmates_for
from unknot.program.shapes import tree_key
from unknot.refactor.pipeline import refactor
from unknot.repair.pipeline import repair
from unknot.repair.results import RepairStatus

T = TypeVar("T")
_NO_DEADLINE = 10**6  # so that a busy machine changes no result


@dataclass(frozen=True)
class Trial:
    pairs: Sequence[Pair]
    """Of both splits."""
    assignments: Mapping[str, Assignment]
    runtime: Runtime
    store: RunStore
    """A trial that was stopped goes on from it."""
    progress: Progress

    def run(self, adapter: Path, programs: Sequence[Pair]) -> TrialResult:
        base, tuned = (self.attempts(each, programs) for each in (NO_ADAPTER, str(adapter)))
        paired, taught = list(zip(base, tuned, strict=True)), taught_in(self.pairs)
        parts = defaultdict(list)
        for pair, both in zip(programs, paired, strict=True):
            parts[trial_part(pair.task, pair.assignment not in taught)].append(both)
        scores = {name: score(part) for name, part in sorted(parts.items())}
        return TrialResult(n=self.runtime.settings.refactor.n, overall=score(paired), parts=scores)

    def attempts(self, adapter: str, programs: Sequence[Pair]) -> list[TrialAttempt]:
        pipeline, taught = _Pipeline(self.runtime.with_adapter(adapter)), taught_in(self.pairs)

        def task(pair: Pair) -> WorkItem:
            """A new assignment has no submissions yet when students first need help."""
            stage = EvalStage.REPAIR if pair.task is Task.REPAIR else EvalStage.ANSWER
            own = as_submitted(self.assignments[pair.assignment], pair.author, pair.before)
            others = self._classmates(pair) if pair.assignment in taught else Classmates()
            return WorkItem(stage, Source(pair.before), own, "", others)

        keys = [pipeline.key(task(pair)) for pair in programs]
        label = "trial, base" if adapter == NO_ADAPTER else "trial, adapter"
        jobs = dict(zip(keys, programs, strict=True))
        BatchRunner(self.store, pipeline, self.progress).run(label, jobs, task)
        found = (TrialAttempt(**self.store.row(key) or {}) for key in keys)
        return [
            replace(each, recited=bool(each.tree) and each.tree in self._known_to_others(pair))
            for pair, each in zip(programs, found, strict=True)
        ]

    def _classmates(self, pair: Pair) -> Classmates:
        everyone = classmates_for(self.assignments[pair.assignment], self.runtime.settings.peers)
        return everyone.without([pair.author])

    def _known_to_others(self, pair: Pair) -> set[str]:
        """The syntax trees of classmates' programs, and of the targets that were made of them."""
        own = (each for each in self.pairs if each.assignment == pair.assignment)
        codes = [each.after for each in own if each.split is Split.TRAIN]
        trees = set()
        for code in [*codes, *(peer.code for peer in self._classmates(pair).peers)]:
            with suppress(SourceError):
                trees.add(tree_key(code))
        return trees


def taught_in(pairs: Iterable[Pair]) -> set[str]:
    return {pair.assignment for pair in pairs if pair.split is Split.TRAIN}


def held_out(pairs: Sequence[Pair]) -> list[Pair]:
    """The trial's parts take turns, and in each its assignments. Targets play no part."""
    taught = taught_in(pairs)
    parts: dict[tuple[Task, bool], dict[str, list[Pair]]] = defaultdict(lambda: defaultdict(list))
    for pair in pairs:
        if pair.split is Split.TEST:
            parts[pair.task, pair.assignment in taught][pair.assignment].append(pair)
    return list(_in_turn(_in_turn(part.values()) for part in parts.values()))


def _in_turn(groups: Iterable[Iterable[T]]) -> Iterator[T]:
    return filter(None, chain.from_iterable(zip_longest(*groups)))


class _Pipeline:
    """With the user's settings, and the model among the sources."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self.width, given = runtime, runtime.engine.concurrency, runtime.settings
        model: set[ProposerName] = {"model"}
        changes = {"time_budget": _NO_DEADLINE, "n": given.refactor.n}
        self._repair = given.repair.model_copy(
            update=changes | {"sources": given.repair.sources | model}
        )
        self._refactor = given.refactor.model_copy(
            update=changes | {"sources": given.refactor.sources | model}
        )

    def key(self, task: WorkItem) -> str:
        settings = [
            (each.model_dump(exclude={"sources"}), sorted(each.sources))
            for each in (self._refactor, self._repair)
        ]
        program = task.stage, task.assignment.digest, task.source.code
        return digest(fingerprint(), self._runtime.engine.identity, settings, program)

    def run(self, task: WorkItem) -> WorkResult:
        return WorkResult(asdict(self._attempt(task)))

    def _attempt(self, task: WorkItem) -> TrialAttempt:
        given = task.source, task.assignment, self._runtime
        if task.stage is EvalStage.REPAIR:
            fix = repair(*given, self._repair, classmates=task.classmates)
            if fix.status is not RepairStatus.REPAIRED:
                return TrialAttempt(False)
            return TrialAttempt(True, tree=_tree(fix.code) if fix.source == "model" else "")
        answer = refactor(*given, self._refactor, classmates=task.classmates)
        before, after = (each.cc if each else 0 for each in (answer.before, answer.after))
        tree = _tree(answer.code) if any(step.source == "model" for step in answer.steps) else ""
        near = answer.similarity if after < before else None
        return TrialAttempt(after < before, before, after, near, tree)


def _tree(saved: str | None) -> str:
    return tree_key(Source(saved or "").code)
