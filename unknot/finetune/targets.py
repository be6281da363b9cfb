"""The simpler version of one accepted program that a model should learn to write."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from pydantic import Field

from unknot.core.cache import digest
from unknot.course.assignment import Assignment
from unknot.finetune.options import TargetSource
from unknot.finetune.pairs import Origin, Pair, Task
from unknot.finetune.splitting import SplitPrograms
from unknot.finetune.storing import Record
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress
from unknot.loop.search import Candidate, Context, Proposer
from unknot.peers import Classmates, Peer
from unknot.refactor import pipeline
from unknot.refactor.by_rules import apply_rules
from unknot.refactor.search import TOO_FAR, RefactorSearch, complexity


class Target(Record):
    code: str | None = None
    source: Origin = Origin.ITSELF
    between: tuple[str, ...] = ()
    lenders: tuple[str, ...] = ()
    simple: bool = False
    """No proposer could do anything for the program."""
    rejected: dict[str, int] = Field(default_factory=dict)

    def pair(self, pool: SplitPrograms, program: Peer, task: Task = Task.REFACTOR) -> Pair:
        return Pair(
            assignment=pool.assignment,
            before=program.code,
            after=self.code or program.code,
            split=pool.split,
            task=task,
            source=self.source,
            authors=(program.author, *self.lenders),
            between=self.between,
        )


@dataclass(frozen=True)
class Miner:
    runtime: Runtime
    assignment: Assignment
    sources: frozenset[TargetSource]
    classmates: Classmates
    progress: Progress

    def target(self, program: Peer, later: list[Peer]) -> Target:
        """`later` holds the author's later attempts. The answer is cached, so mining resumes."""
        judge, rules_only = self.runtime.judge_for(self.assignment), frozenset({"rules"})
        settings = self.runtime.settings.refactor.model_copy(update={"sources": rules_only})
        model = (
            TargetSource.MODEL in self.sources and self.runtime.engine_for(self.assignment).identity
        )
        sources = sorted(self.sources - {TargetSource.BACKWARDS})
        asked = (sources, settings.model_dump(exclude={"sources"}), model)
        given = (vars(program), [each.code for each in later], self.classmates.digest)
        key = digest("target", judge.identity, asked, given)
        if row := self.runtime.cache.get(key):
            return Target.model_validate(row)
        context = Context(self.runtime, judge, self.progress, Classmates())
        search = RefactorSearch(program.code, settings, context)
        search.for_student = True
        search.run(*self._proposers(program, later))
        found = _best(search, program.author)
        if search.repeatable:
            self.runtime.cache.put(key, found.model_dump(mode="json"))
        return found

    def _proposers(self, program: Peer, later: list[Peer]) -> Iterator[Proposer[RefactorSearch]]:
        # The author's own attempt goes first: until it is tidied, it may not beat the rules.
        if TargetSource.HISTORY in self.sources and later:
            yield partial(pipeline.borrow, classmates=Classmates(later))
        yield apply_rules
        if TargetSource.PEERS in self.sources:
            yield partial(pipeline.borrow, classmates=self.classmates.without([program.author]))
        if TargetSource.MODEL in self.sources:
            yield pipeline.ask_the_model


def _best(search: RefactorSearch, author: str) -> Target:
    """Only a version that the rules have finished with will do: accepted code is often ugly."""
    untidy = {version.parent for version in search.kept if version.source == "rules"}
    before = complexity(search.original.code)[0]
    fit = [
        version
        for version in search.kept
        if version not in untidy
        and complexity(version.code)[0] < before
        and not search.is_barred(version)
    ]
    rejected = Counter(
        "too_far" if each.detail == TOO_FAR.detail else each.decision.value
        for _, each in search.log
        if not each.passed
    )
    if not fit:
        return Target(simple=not search.kept, rejected=rejected)
    best = min(fit, key=search.rank)
    lenders = search.lenders(best)
    source = Origin(min(best.sources))
    source = Origin.HISTORY if source is Origin.PEERS and lenders == {author} else source
    others = tuple(sorted(lenders - {author}))
    steps = tuple(_between(best))
    return Target(code=best.code, source=source, between=steps, lenders=others, rejected=rejected)


def _between(target: Candidate) -> Iterator[str]:
    """Of the versions that have the same CC, the last is the tidiest."""
    last = {complexity(version.code)[0]: version.code for version in target.trail}
    highest, lowest = (complexity(target.trail[end].code)[0] for end in (0, -1))
    return (code for cc, code in last.items() if lowest < cc < highest)
