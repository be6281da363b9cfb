"""What a batch run is asked to do, beyond the settings."""

import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from unknot.core.errors import InputError


class ExampleScore(StrEnum):
    """What an example earns for each sample of its one-shot prompt."""

    PASS = "pass"
    """One if the sample passes the tests, as in the paper."""
    CC = "cc"
    """The fall in CC, if the sample passes the tests."""


@dataclass(frozen=True)
class Shard:
    index: int = 0
    count: int = 1

    @classmethod
    def read(cls, text: str) -> "Shard":
        found = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text.strip())
        if not found or int(found[1]) >= int(found[2]):
            raise InputError(f"--shard takes I/N with I from 0 to N-1, such as 0/8, not {text!r}")
        return cls(int(found[1]), int(found[2]))

    def holds(self, digest: str) -> bool:
        return int(digest[:12], 16) % self.count == self.index


@dataclass(frozen=True)
class Options:
    course: Path
    output: Path
    only: tuple[str, ...] = ()
    """Patterns of assignments' names. With none, every assignment is run."""
    sample: int | None = None
    """Programs an assignment, after the paper's preparation."""
    protocol: bool = False
    score: ExampleScore = ExampleScore.PASS
    save: bool = True
    """Whether the protocol's selection is written into the course."""
    rescore: bool = False
    engine_urls: tuple[str, ...] = ()
    ray: str | None = None
    shard: Shard = Shard()
    merge: tuple[Path, ...] = ()
    repair: bool = False
    """Whether to repair the failing programs, in place of refactoring the accepted ones."""
