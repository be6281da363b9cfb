"""The simpler version of one accepted program that a model should learn to write."""

from collections import Counter
from dataclasses import dataclass

from pydantic import Field

from unknot.core.cache import digest
from unknot.core.settings import RefactorSettings
from unknot.course.assignment import Assignment
from unknot.finetune.options import Quarry
from unknot.finetune.pairs import Origin
from unknot.finetune.storing import Record
from unknot.gate.gate import Decision, Gate
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress
from unknot.peers import Classmates, Peer
from unknot.refactor import pipeline
from unknot.refactor.by_rules import apply_rules
from unknot.refactor.closeness import rewritten
from unknot.refactor.search import TOO_FAR, Search
from unknot.refactor.versions import Version, complexity


class Target(Record):
    code: str | None = None
    source: Origin = Origin.ITSELF
    lenders: tuple[str, ...] = ()
    simple: bool = False
    """No proposer could do anything for the program."""
    rejected: dict[str, int] = Field(default_factory=dict)


@dataclass(frozen=True)
class Miner:
    runtime: Runtime
    assignment: Assignment
    sources: frozenset[Quarry]
    classmates: Classmates
    progress: Progress

    def target(self, program: Peer, later: list[Peer]) -> Target:
        """`later` holds the author's later attempts. The answer is cached, so mining resumes."""
        judge, settings = self.runtime.judge_for(self.assignment), self._settings()
        model = Quarry.MODEL in self.sources and self.runtime.engine_for(self.assignment).identity
        asked = (sorted(self.sources), settings.model_dump(exclude={"sources"}), model)
        given = (vars(program), [each.code for each in later], self.classmates.digest)
        key = digest("target", judge.identity, asked, given)
        if row := self.runtime.cache.get(key):
            return Target.model_validate(row)
        gate = Gate(judge, program.code)
        search = Search(self.runtime, settings, gate, self.progress, Version(program.code))
        self._search(search, program, later)
        found = _best(search, program.author)
        if gate.repeatable:
            self.runtime.cache.put(key, found.model_dump(mode="json"))
        return found

    def _settings(self) -> RefactorSettings:
        return self.runtime.settings.refactor.model_copy(update={"sources": frozenset({"rules"})})

    def _search(self, search: Search, program: Peer, later: list[Peer]) -> None:
        if Quarry.HISTORY in self.sources and later:  # first: untidied, it may not beat the rules
            pipeline.borrow(search, Classmates(later))
        leap = rewritten(program.code)  # a target needs no steps, so one check may do for all
        if leap != program.code and search.gate.check(leap).passed:
            search.versions.append(Version(leap, search.original, source="rules"))
        else:
            apply_rules(search, search.original)
        if Quarry.PEERS in self.sources:
            pipeline.borrow(search, self.classmates.without([program.author]))
        if Quarry.MODEL in self.sources:
            pipeline.ask_the_model(search, Classmates())


def _best(search: Search, author: str) -> Target:
    """Only a version that the rules have finished with will do: accepted code is often ugly."""
    untidy = {version.parent for version in search.versions if version.proposer == "rules"}
    before = complexity(search.original.code)[0]
    fit = [
        version
        for version in search.versions
        if version not in untidy
        and complexity(version.code)[0] < before
        and not search.too_far(version.code, *version.proposers)
    ]
    rejected = Counter(
        "too_far" if each.detail == TOO_FAR.detail else each.fate.value
        for each in search.candidates
        if each.fate is not Decision.PASSED
    )
    if not fit:
        return Target(simple=not search.versions, rejected=rejected)
    best = min(fit, key=lambda version: version.rank)
    lenders = {version.lender for version in best.trail if version.lender}
    source = Origin(min(best.proposers))
    source = Origin.HISTORY if source is Origin.PEERS and lenders == {author} else source
    others = tuple(sorted(lenders - {author}))
    return Target(code=best.code, source=source, lenders=others, rejected=rejected)
