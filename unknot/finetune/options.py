"""What `unknot mine` and `unknot finetune` are asked to do. Quick to import."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from unknot.core.errors import InputError


class TargetSource(StrEnum):
    """Where targets are looked for. The rules always run, since they tidy every target."""

    HISTORY = "history"
    PEERS = "peers"
    RULES = "rules"
    MODEL = "model"
    BACKWARDS = "backwards"
    """An accepted program is the target, and a clumsier version of it is invented."""


@dataclass(frozen=True)
class MiningOptions:
    sources: frozenset[TargetSource] = frozenset(TargetSource) - {TargetSource.MODEL}
    only: tuple[str, ...] = ()
    """Names of assignments, or patterns."""
    hold_out: tuple[str, ...] = ()
    """The same, for assignments that go to the test split whole."""
    test_share: float = 0.15
    """Of the authors."""
    assignment_share: float = 0.2
    """Of the assignments, those that are held out where `hold_out` names none. Rounded down."""
    variants: int = 1
    """Tries at a clumsier version of each training program."""
    simple_share: float = 0
    """Of the training pairs, the most that map an already simple program to itself."""
    most: int | None = None
    """Training programs of one assignment. By default, three times the usual assignment's."""
    repairs: bool = False
    test_targets: bool = True
    """Without them, a held-out row only holds a program. A trial needs no more."""
    without: frozenset[str] = frozenset()
    """Authors to leave out, beside those in the course's opt-out file."""

    def __post_init__(self) -> None:
        shares = self.test_share, self.assignment_share, self.simple_share
        if not all(0 <= share < 1 for share in shares):
            raise InputError("a share is at least 0 and less than 1")


@dataclass(frozen=True)
class TuningOptions:
    data: Path
    """A course, an assignment, or a pairs file."""
    output: Path | None = None
    """The adapter's folder. By default it goes among the course's adapters, under `name`."""
    name: str | None = None
    course: Path | None = None
    """For a pairs file whose card does not say where its course is."""
    recipe: str | None = None
    """One of configs/training, or a file like them. By default `gpu` where Unknot runs vLLM."""
    changes: Mapping[str, object] = field(default_factory=dict)
    """To the recipe. None means not given."""
    mining: MiningOptions = MiningOptions()
    trial_size: int = 100
    """The most held-out programs in the trial. 0 skips it."""
    rounds: int = 0
    """Of self-training."""
    round_size: int = 200
    """The most programs that one round samples."""
