"""Versions of a program, how each was reached, and which is the simplest."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from rapidfuzz.distance import Indel

from unknot.core.errors import SourceError
from unknot.core.settings import ProposerName
from unknot.core.source import parse
from unknot.program.metrics import cognitive, cyclomatic, similarity, tokens
from unknot.refactor.rules import Rule

Complexity = tuple[int, int]
"""CC, then cognitive complexity."""
UNREADABLE: Complexity = (10**9, 0)


@lru_cache(maxsize=1024)
def complexity(code: str) -> Complexity:
    try:
        return cyclomatic(parse(code)), cognitive(code)
    except SourceError:
        return UNREADABLE


@dataclass(frozen=True, eq=False)
class Version:
    """A version that has passed the gate, as have all before it."""

    code: str
    parent: "Version | None" = None
    rule: Rule | None = None
    """None for a change that is no single rule's."""
    candidate: int | None = None
    """Its place in the report of candidates."""
    source: ProposerName = "model"
    """Who proposed it, if it has no rule."""
    lender: str | None = None
    """The classmate whose program it comes from. No answer names them."""

    @property
    def proposer(self) -> ProposerName:
        return "rules" if self.rule else self.source

    @property
    def proposers(self) -> set[ProposerName]:
        return {version.proposer for version in self.trail[1:]}

    def lent_by(self, author: str) -> "Version":
        return replace(self, lender=author)

    @property
    def trail(self) -> list["Version"]:
        """From the student's program to this one."""
        versions = [self]
        while parent := versions[-1].parent:
            versions.append(parent)
        return versions[::-1]

    @cached_property
    def rank(self) -> tuple[Complexity, int, float]:
        """Characters alone would favour a longer rewrite, whose extra letters match by chance."""
        original = self.trail[0].code
        edits = Indel.distance(_words(original), _words(self.code))
        return complexity(self.code), edits, -similarity(original, self.code)


def _words(code: str) -> list[str]:
    return [token.string for token in tokens(code)]
