"""The search for the simplest version of one program: what the proposers share."""

from dataclasses import dataclass, field

from unknot.core.settings import RefactorSettings
from unknot.loop.gate import Gate
from unknot.loop.sampling import Progress
from unknot.loop.workshop import Workshop
from unknot.refactor.results import Candidate
from unknot.refactor.versions import Version, complexity


@dataclass
class Search:
    workshop: Workshop
    settings: RefactorSettings
    gate: Gate
    progress: Progress
    original: Version
    versions: list[Version] = field(default_factory=list)
    """Each is simpler than the original."""
    candidates: list[Candidate] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def best(self) -> Version:
        return min(self.versions, key=lambda version: version.rank, default=self.original)

    def report(self, candidate: Candidate) -> int:
        self.candidates.append(candidate)
        return len(self.candidates) - 1

    def improves(self, code: str, on: Version) -> bool:
        return complexity(code) < complexity(on.code) and self.gate.check(code).passed
