"""What the judge says, and the verdicts that follow from how a run ended."""

import re
import signal
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TYPE_CHECKING, TypeVar

from unknot.core.source import lines
from unknot.sandbox.jail import ForkResult
from unknot.sandbox.sandbox import Limits

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Answer = TypeVar("Answer", bound="DataclassInstance")
TOLD_IN_ANSWERS = ("verdict", "message", "failure", "tests_run", "left_out")
"""The fields of a `Judgement` that a refactoring and a repair have too."""
SHOWN = 2000  # characters of an input or output that a failure keeps
_FOLDER = re.compile(
    r"""(?<=["'(])/[^\n"'()]{0,300}?/(python3[.\w]*/((site|dist)-packages/)?|(site|dist)-packages/)"""
    r"""|(?:(?<=File ")|(?<=\())/(tmp/(\.submission/)?|autograder/\w+/|opt/testing/)"""
)


class Verdict(StrEnum):
    ACCEPTED = "accepted"
    WRONG_ANSWER = "wrong_answer"
    RUNTIME_ERROR = "runtime_error"
    TIME_LIMIT = "time_limit"
    MEMORY_LIMIT = "memory_limit"
    OUTPUT_LIMIT = "output_limit"
    SYNTAX_ERROR = "syntax_error"


@dataclass(frozen=True)
class Failure:
    """The first failing test. A hidden one gives its name and nothing else."""

    test: str
    hidden: bool = False
    input: str | None = None
    expected: str | None = None
    got: str | None = None
    line: int | None = None
    """Where the program itself failed, if it did. Never a line of a test."""


@dataclass(frozen=True)
class CaseVerdict:
    """How one test, or one case of a test file, went."""

    name: str
    verdict: Verdict
    hidden: bool = False
    skipped: bool = False


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    message: str = ""
    failure: Failure | None = None
    repeatable: bool = True
    """False after a wall-clock time-out, which a busy machine can cause. Never cache those."""
    tests: tuple[CaseVerdict, ...] = ()
    """Only in a report, which does not stop at the first failure."""
    tests_run: int = 0
    """Each case of a test file counts, and a skipped one does not."""
    left_out: tuple[str, ...] = ()
    """What looks like a test and was not run, each with the reason."""

    @property
    def accepted(self) -> bool:
        return self.verdict is Verdict.ACCEPTED

    def told_in(self, answer: Answer) -> Answer:
        """An answer about the program, with this result of its tests."""
        return replace(answer, **{name: getattr(self, name) for name in TOLD_IN_ANSWERS})


@dataclass(frozen=True)
class CaseOutcome:
    """A mark, with all that is known about a failure. The judge withholds what is hidden."""

    name: str
    verdict: Verdict = Verdict.ACCEPTED
    message: str = ""
    input: str | None = None
    expected: str | None = None
    got: str | None = None
    repeatable: bool = True
    skipped: bool = False


def over_limit(
    run: ForkResult, error: str, limits: Limits, timed: bool = True
) -> tuple[Verdict, str] | None:
    """Without `timed`, the run is several cases, each under a timer of its own."""
    killed_by = -run.exit_code
    if killed_by == signal.SIGXFSZ or max(len(run.stdout), len(run.report)) > limits.output:
        return Verdict.OUTPUT_LIMIT, f"it wrote more than {limits.output >> 20} MiB"
    if (timed and run.cpu > limits.cpu) or killed_by in (signal.SIGPROF, signal.SIGXCPU):
        return Verdict.TIME_LIMIT, f"it used more than {limits.cpu:g} s of CPU time"
    if run.timed_out or (killed_by == signal.SIGALRM and not timed):
        return Verdict.TIME_LIMIT, "it kept waiting or sleeping"
    if error == "MemoryError" or killed_by == signal.SIGKILL:  # the cgroup's way
        return Verdict.MEMORY_LIMIT, f"it needed more than {limits.memory >> 20} MiB"
    return None


def crash(run: ForkResult, no_value: bool) -> tuple[Verdict, str] | None:
    if run.exit_code == -signal.SIGSEGV:
        return Verdict.RUNTIME_ERROR, "it crashed, perhaps by recursion past the stack's 8 MiB"
    if run.exit_code < 0:
        return (
            Verdict.RUNTIME_ERROR,
            f"it was ended by a signal: {signal.strsignal(-run.exit_code)}",
        )
    if run.exit_code:
        stderr = tidy(run.stderr.decode(errors="replace"))
        return Verdict.RUNTIME_ERROR, stderr or f"it exited with status {run.exit_code}"
    return (Verdict.RUNTIME_ERROR, "it exited before the call returned") if no_value else None


def clip(text: str) -> str:
    return text if len(text) <= SHOWN else f"{text[:SHOWN]}… ({len(text)} characters in all)"


def tidy(traceback: str) -> str:
    """With files named from the program's folder, or from Python's, and not by the host's paths."""
    return _FOLDER.sub("", traceback[-4 * SHOWN :]).strip("\n")[-SHOWN:].rstrip()


def line_in(traceback: str, path: str, code: str) -> int | None:
    """The last line of the program at `path` that a tidied traceback names."""
    frame = re.compile(rf'^\W*File "(?:\./)?{re.escape(path)}", line (\d{{1,9}})', re.M)
    found = [int(number) for number in frame.findall(traceback)]
    return found[-1] if found and 0 < found[-1] <= len(lines(code)) else None
