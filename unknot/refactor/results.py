"""What `refactor` answers. These are the JSON keys of the command line and of the HTTP API."""

from dataclasses import dataclass
from enum import StrEnum

from unknot.change.sentences import Sentence
from unknot.core.settings import ProposerName
from unknot.gate.gate import Decision
from unknot.gate.policy.bugs import LikelyBug
from unknot.program.metrics import Metrics
from unknot.sandbox.judge import Failure, Verdict

NO_ANSWER = "The model gave no whole program, so a better answer may be possible."
"""Every sample was cut off, or was a refusal or other text."""


class Status(StrEnum):
    IMPROVED = "improved"
    UNCHANGED = "unchanged"
    INPUT_FAILS = "input_fails"


@dataclass(frozen=True)
class CandidateReport:
    source: ProposerName
    fate: Decision
    detail: str = ""
    cc: int | None = None
    round: int = 1
    function: str | None = None
    """The function that the model was shown, if it was not shown the whole program."""


@dataclass(frozen=True)
class Step:
    name: str
    lesson: str
    source: ProposerName
    cc_change: int
    diff: str
    code: str
    """The whole program after this step. It has passed the gate."""
    refactorings: tuple[str, ...] = ()
    """As `unknot explain` names them."""
    sentences: tuple[Sentence, ...] = ()
    """`lesson` in parts. The one whose id is `name` holds nothing of the student's."""
    cell: int | None = None
    """In a notebook, the cell that it changes most, counted from 1 among all cells."""


@dataclass(frozen=True)
class Tip:
    """A rewrite of the answer that reads better and is no simpler. It has passed the gate."""

    name: str
    lesson: str
    line: int
    diff: str
    sentences: tuple[Sentence, ...] = ()
    cell: int | None = None


@dataclass(frozen=True)
class Refactoring:
    status: Status
    code: str
    """With the line ends and byte order mark of the student's file."""
    before: Metrics | None
    """None for a program that does not compile."""
    after: Metrics | None
    source: ProposerName | None = None
    """The first of `model`, `peers` and `rules` that has a step."""
    candidates: tuple[CandidateReport, ...] = ()
    steps: tuple[Step, ...] = ()
    tips: tuple[Tip, ...] = ()
    inputs_tried: int = 0
    notes: tuple[str, ...] = ()
    verdict: Verdict = Verdict.ACCEPTED
    """With `message` and `failure`, the result of the tests for the student's program."""
    message: str = ""
    failure: Failure | None = None
    similarity: float = 1
    """Of `code` to the student's program: one minus the edit distance over the longer length."""
    likely_bugs: tuple[LikelyBug, ...] = ()
    """In the student's program. No step or tip touches them."""
    tests_run: int = 0
    """With `left_out`, as in `Judgement`."""
    left_out: tuple[str, ...] = ()
    passing: tuple[str, ...] = ()
    """In a program that fails some tests: the functions that pass theirs, and so may have steps."""
    failing: tuple[str, ...] = ()
