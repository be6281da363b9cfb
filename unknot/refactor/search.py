"""The search for the simplest version of one program: what the proposers share."""

from dataclasses import dataclass, field

from unknot.core.settings import ProposerName, RefactorSettings
from unknot.gate.gate import Decision, Gate, Ruling
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress
from unknot.program.metrics import similarity
from unknot.program.shapes import bare
from unknot.refactor.prompts import Example
from unknot.refactor.results import Candidate
from unknot.refactor.versions import Version, complexity

TOO_FAR = Ruling(
    Decision.BREAKS_POLICY, "The suggestion is too far from the student's own program."
)


def nearness(original: str, code: str) -> float:
    """Comments are always carried over, so they would make any program look like the student's."""
    return min(similarity(original, code), similarity(bare(original), bare(code)))


@dataclass
class Search:
    runtime: Runtime
    settings: RefactorSettings
    gate: Gate
    progress: Progress
    original: Version
    versions: list[Version] = field(default_factory=list)
    """Each is simpler than the original."""
    candidates: list[Candidate] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    floors: dict[ProposerName, float] = field(default_factory=dict)
    """The least similarity to the original, for each proposer that may pass on classmates' code."""
    examples: tuple[Example, ...] = ()
    """Classmates' pairs, which the model sees before any general example."""

    @property
    def best(self) -> Version:
        near = (v for v in self.versions if not self.too_far(v.code, *v.proposers))
        return min(near, key=lambda version: version.rank, default=self.original)

    def report(self, candidate: Candidate) -> int:
        self.candidates.append(candidate)
        return len(self.candidates) - 1

    def too_far(self, code: str, *sources: ProposerName) -> bool:
        floor = max((self.floors.get(source, 0) for source in sources), default=0)
        return bool(floor) and nearness(self.original.code, code) < floor

    def check(self, code: str, source: ProposerName) -> Ruling:
        return TOO_FAR if self.too_far(code, source) else self.gate.check(code)

    def improves(self, code: str, on: Version, source: ProposerName) -> bool:
        return complexity(code) < complexity(on.code) and self.check(code, source).passed
