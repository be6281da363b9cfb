"""The one loop: proposers offer candidates, the gate rules on them, and the best one is kept."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

from unknot.change.lessons import Lesson
from unknot.core.deadline import OutOfTimeError, deadline
from unknot.core.errors import PromptTooLongError
from unknot.core.settings import ProposerName
from unknot.engine.base import Request, Sample
from unknot.gate.gate import Gate, Ruling, policy_ruling
from unknot.gate.policy.disclosure import Disclosure
from unknot.loop.budget import Budget
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress, sample
from unknot.peers import Classmates
from unknot.sandbox.judge import Judge

OUT_OF_TIME = "The time budget ran out, so a better answer may be possible."


@dataclass(frozen=True, eq=False)
class Candidate:
    """A version of the student's program, and how it was reached."""

    code: str
    source: ProposerName = "rules"
    parent: "Candidate | None" = None
    lesson: Lesson | None = None
    """Where the change from `parent` is one rule's."""
    lender: str | None = None
    """The classmate whose program it comes from. No answer names them."""
    remark: str = ""
    round: int = 1
    function: str | None = None
    """The one function that its proposer worked on."""
    place: int | None = None
    """In the search's log."""
    excerpt: tuple[str, str] | None = None
    """In a long program, the part that changed, before and after."""

    @property
    def trail(self) -> list["Candidate"]:
        """From the student's program to this one."""
        versions = [self]
        while parent := versions[-1].parent:
            versions.append(parent)
        return versions[::-1]

    @property
    def is_by_excerpts(self) -> bool:
        return any(version.excerpt for version in self.trail)

    @property
    def sources(self) -> set[ProposerName]:
        return {version.source for version in self.trail[1:]}


@dataclass(frozen=True)
class Context:
    """What a search works with."""

    runtime: Runtime
    judge: Judge
    progress: Progress
    classmates: Classmates


S = TypeVar("S", bound="Search")
Proposer = Callable[[S], object]
"""Offers candidates to a search, and may steer by the rulings on earlier ones."""


class Search:
    def __init__(
        self,
        original: str,
        gate: Gate,
        rank: Callable[[Candidate], Any],
        context: Context,
        seconds: float,
    ) -> None:
        """The candidate with the lowest `rank` is the best. `seconds` is the time budget."""
        self.original, self.gate, self.rank = Candidate(original), gate, rank
        self.runtime, self.judge = context.runtime, context.judge
        self._progress, self.classmates = context.progress, context.classmates
        self.budget = Budget(seconds)
        self.assignment = context.judge.assignment
        self.disclosure = Disclosure(self.assignment, original)
        self.kept: list[Candidate] = []
        self.log: list[tuple[Candidate, Ruling]] = []
        self.notes: list[str] = []
        self.examples_by: set[str] = set()
        """The classmates whose programs the model was shown."""
        self._borrowers: set[ProposerName] = {"peers"}
        """The proposers that have seen classmates' code, and so may pass it on."""

    @property
    def best(self) -> Candidate:
        """The original, until a candidate is kept."""
        return min(self.kept, key=self.rank, default=self.original)

    @property
    def repeatable(self) -> bool:
        """Whether the answer may be cached."""
        return self.gate.repeatable and OUT_OF_TIME not in self.notes

    def lenders(self, candidate: Candidate) -> set[str]:
        """The classmates whose code it may hold."""
        direct = {version.lender for version in candidate.trail if version.lender}
        return direct | self.examples_by if "model" in candidate.sources else direct

    def disclosed(self, code: str, source: ProposerName) -> str | None:
        """What `code` would give away, as a sentence."""
        return self.disclosure.objection(code) if source in self._borrowers else None

    def anonymous(self, code: str, source: ProposerName) -> str:
        return self.disclosure.anonymous(code) if source in self._borrowers else code

    def run(self, *proposers: Proposer[Self]) -> None:
        """Gives each its turn, until the time is up. What was kept by then stands."""
        try:
            with deadline(lambda: self.budget.left_for_runs):
                for propose in proposers:
                    propose(self)
        except OutOfTimeError:
            self.notes.append(OUT_OF_TIME)

    def check_time(self) -> None:
        self.runtime.check_open()
        if self.budget.left <= 0:
            raise OutOfTimeError

    def progress(self, doing: str) -> None:
        self.check_time()
        self._progress(doing)

    def offer(self, candidates: Iterable[Candidate]) -> Candidate | None:
        """Keeps the first that passes. Those after it are not checked."""
        for offered in candidates:
            candidate = replace(offered, place=len(self.log))
            ruling = self.check(candidate.code, candidate.source)
            self.log.append((candidate, ruling))
            if ruling.passed:
                self.kept.append(candidate)
                return candidate
        return None

    def check(self, code: str, source: ProposerName = "rules") -> Ruling:
        self.check_time()
        if objection := self.disclosed(code, source):
            return policy_ruling(objection)
        return self.gate.check([code])[0]

    def ask_model(self, requests: Iterable[Request], task: str) -> list[Sample] | None:
        """The samples for the first request that fits the model, or None if none does."""
        if not self.budget.allows_sampling:
            self.notes.append(OUT_OF_TIME)
            raise OutOfTimeError
        tuned = (self.runtime.tuning_for(self.assignment, each) for each in ("refactor", "repair"))
        if self.examples_by or any(tuned):
            self._borrowers.add("model")
        engine = self.runtime.engine_for(self.assignment, task)
        for request in requests:
            try:
                samples = sample(self.runtime, request, self._progress, engine, self.budget)
            except PromptTooLongError:
                continue
            if len(samples) < request.n and not self.budget.allows_sampling:
                self.notes.append(OUT_OF_TIME)
            return samples
        return None
