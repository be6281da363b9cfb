"""The search for the simplest version of one program."""

from functools import lru_cache

from rapidfuzz.distance import Indel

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
        self.examples: tuple[Example, ...] = ()
        """Classmates' pairs, which the model sees before any general example."""
        self.floors: dict[ProposerName, float] = {"peers": settings.min_similarity}
        """The least similarity to the original, for proposers that may pass on classmates' code."""

    @property
    def best(self) -> Candidate:
        best = super().best
        return self.original if self.too_far(best.code, *best.sources) else best

    @property
    def repeatable(self) -> bool:
        return super().repeatable and self._tests.repeatable

    def test(self, code: str) -> Ruling:
        """By the tests alone, for a program that is no candidate yet."""
        self.check_time()
        return self._tests.check([code])[0]

    def check(self, code: str, source: ProposerName = "rules") -> Ruling:
        return TOO_FAR if self.too_far(code, source) else super().check(code, source)

    def too_far(self, code: str, *sources: ProposerName) -> bool:
        floor = max((self.floors.get(source, 0) for source in sources), default=0)
        return bool(floor) and nearness(self.original.code, code) < floor

    def _rank(self, candidate: Candidate) -> tuple[bool, Complexity, int, float]:
        """Characters alone would favour a longer rewrite, whose extra letters match by chance."""
        original, code = self.original.code, candidate.code
        too_far = self.too_far(code, *candidate.sources)
        return too_far, complexity(code), *_distances(original, code)


@lru_cache(maxsize=1024)
def _distances(original: str, code: str) -> tuple[int, float]:
    old, new = ([token.string for token in tokens(each)] for each in (original, code))
    return Indel.distance(old, new), -similarity(original, code)
