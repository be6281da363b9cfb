"""Runs a program on generated inputs, many to a fork, and says what it did on each."""

import marshal
import signal
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from unknot.core.limits import KIB
from unknot.course.assignment import Kind
from unknot.sandbox.differential.instrument import watch_arguments
from unknot.sandbox.differential.shape import Shape
from unknot.sandbox.sandbox import Session

TOO_LONG = "TooLong"
STOPPED = "Stopped"
"""The fork ended during this input: a limit, a signal or `os._exit`."""

_MOST_OUTPUT = 64 * KIB
_BATCH, _BATCH_EFFORT = 250, 0.1


@dataclass(frozen=True)
class Trial:
    """One input."""

    kind: Kind
    text: str
    shape: Shape | None = field(default=None, compare=False)
    secret: bool = field(default=False, compare=False)
    """It is, or was made from, a hidden test."""

    @cached_property
    def job(self) -> tuple[str, str]:
        return self.kind.value, watch_arguments(self.text) if self.kind is Kind.CALL else self.text


@dataclass(frozen=True)
class Outcome:
    error: str = ""
    value: str = ""
    printed: str = ""
    mutations: str = ""
    """A line an argument, empty for one that is unchanged."""
    marks: str = field(default="", compare=False)
    gaps: str = field(default="", compare=False)


def outcomes(
    session: Session, trials: Sequence[Trial], seconds: float, room: int = 1
) -> Iterator[Outcome]:
    """In order and lazily. An input gets `seconds` of CPU, and `room` times the usual output."""
    done, size = 0, 16
    while batch := trials[done : done + size]:
        jobs = [trial.job for trial in batch]
        data = marshal.dumps((jobs, seconds, room * _MOST_OUTPUT))
        effort = session.effort
        run = session.run("batch", data, session.limits.cpu + seconds)
        rows = run.records(6)[: len(batch)]
        # The next batch is sized to end soon, so that a caller can stop a slow program in time.
        size = min(_BATCH, 1 + int(len(rows) * _BATCH_EFFORT / (session.effort - effort)))
        yield from (Outcome(*row) for row in rows)
        done += len(rows)
        # The batch's own limits can end a fork too, so only an input that ran first is to blame
        # for anything but its own timer.
        if len(rows) < len(batch) and (not rows or run.exit_code == -signal.SIGPROF):
            yield Outcome(STOPPED)
            done += 1
