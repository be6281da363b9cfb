"""The search for the simplest version of one program."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from rapidfuzz.distance import Indel

from unknot.change.comment_fates import without_stale_comments
from unknot.core.errors import SourceError
from unknot.core.settings import ProposerName, RefactorSettings
from unknot.core.source import parse
from unknot.gate.checks import passes_tests, refactoring_gate
from unknot.gate.gate import Decision, Gate, Ruling
from unknot.gate.policy.constraints import Constraints
from unknot.loop.sampling import Example
from unknot.loop.search import Candidate, Context, Search
from unknot.program.metrics import cognitive, cyclomatic, similarity
from unknot.program.shapes import bare
from unknot.program.tokens import tokens
from unknot.refactor.finishing import finished
from unknot.refactor.rules import Rewrite, rewrites
from unknot.refactor.teaching import unfit

Complexity = tuple[int, int]
"""CC, then cognitive complexity."""
UNREADABLE: Complexity = (10**9, 0)
TOO_FAR = Ruling(
    Decision.BREAKS_POLICY, "The suggestion is too far from the student's own program."
)


@lru_cache(maxsize=1024)
def complexity(code: str) -> Complexity:
    try:
        return cyclomatic(parse(code)), cognitive(code)
    except SourceError:
        return UNREADABLE


@lru_cache(maxsize=1024)
def nearness(original: str, code: str) -> float:
    """Comments are always carried over, so they would make any program look like the student's."""
    return min(similarity(original, code), similarity(bare(original), bare(code)))


class RefactorSearch(Search):
    """Proposers offer only what is simpler than the original."""

    def __init__(self, original: str, settings: RefactorSettings, context: Context) -> None:
        gate = refactoring_gate(context.judge, original)
        super().__init__(original, gate, self._rank, context, settings.time_budget)
        self.settings = settings
        self._tests = Gate([passes_tests(context.judge)])
        self.constraints = Constraints(self.assignment, original)
        self.for_student = False
        """Whether a model's or a classmate's change counts only in steps that are fit to show."""
        self._finished: dict[tuple[str, str], str] = {}
        self.shrinks_tried: set[Hashable] = set()
        self.examples: tuple[Example, ...] = ()
        """Classmates' pairs, which the model sees before any general example."""
        self.floors: dict[ProposerName, float] = {"peers": settings.min_similarity}
        """The least similarity to the original, for proposers that may pass on classmates' code."""

    @property
    def best(self) -> Candidate:
        best = super().best
        return self.original if self.is_barred(best) else best

    @property
    def repeatable(self) -> bool:
        return super().repeatable and self._tests.repeatable

    def test(self, code: str) -> Ruling:
        """By the tests alone, for a program that is no candidate yet."""
        self.check_time()
        return self._tests.check([code])[0]

    def check(self, code: str, source: ProposerName = "rules") -> Ruling:
        """Rules on `code` as it would be shown."""
        return TOO_FAR if self.too_far(code, source) else super().check(self.shown(code), source)

    def rewrites(self, code: str) -> Iterator[Rewrite]:
        """Those that keep the course's rules. No other is reported, or reaches the gate."""
        found = rewrites(code, self.check_time)
        found = (each for each in found if each.rule.name not in self.assignment.rules_off)
        return (each for each in found if not self.constraints.breach(each.code))

    def shown(self, code: str) -> str:
        """Without the comments that it has made false."""
        return without_stale_comments(self.original.code, code)

    def offer(self, candidates: Iterable[Candidate]) -> Candidate | None:
        return super().offer(map(self.ready, candidates))

    def ready(self, candidate: Candidate) -> Candidate:
        """As it would be shown. A rule's rewrite is taken on to its end first."""
        code, parent = candidate.code, candidate.parent
        if candidate.lesson and parent:
            if (before := (parent.code, code)) not in self._finished:
                self._finished[before] = finished(self.original.code, *before, self.rewrites)
            code = self._finished[before]
        return replace(candidate, code=self.shown(code))

    def too_far(self, code: str, *sources: ProposerName) -> bool:
        floor = max((self.floors.get(source, 0) for source in sources), default=0)
        return bool(floor) and nearness(self.original.code, code) < floor

    def merit(self, candidate: Candidate) -> tuple[Complexity, int, float]:
        """Characters alone would favour a longer rewrite, whose extra letters match by chance."""
        return complexity(candidate.code), *_distances(self.original.code, candidate.code)

    def _rank(self, candidate: Candidate) -> tuple[bool, Complexity, int, float]:
        return self.is_barred(candidate), *self.merit(candidate)

    def is_barred(self, candidate: Candidate) -> bool:
        """It has passed the gate, and cannot be the answer as it stands."""
        steps = pairwise(candidate.trail)
        borrowed = ((old, new) for old, new in steps if self.for_student and new.source != "rules")
        if any(unfit(old.code, new.code, new.source) for old, new in borrowed):
            return True
        return self.too_far(candidate.code, *candidate.sources)


@lru_cache(maxsize=1024)
def _distances(original: str, code: str) -> tuple[int, float]:
    old, new = ([token.string for token in tokens(each)] for each in (original, code))
    return Indel.distance(old, new), -similarity(original, code)
