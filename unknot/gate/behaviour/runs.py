"""Runs a program on generated inputs, many to a fork, and says what it did on each."""

import marshal
import signal
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from unknot.core.limits import KIB
from unknot.course.assignment import Kind
from unknot.gate.behaviour.instrument import watch_arguments, watch_steps
from unknot.gate.behaviour.parts import BETWEEN, Frame
from unknot.gate.behaviour.shape import Shape
from unknot.sandbox.marking import with_parts
from unknot.sandbox.sandbox import Session

TOO_LONG = "TooLong"
STOPPED = "Stopped"
"""The fork ended during this input: a limit, a signal or `os._exit`."""

_MOST_OUTPUT = 64 * KIB
_BATCH, _BATCH_EFFORT = 250, 0.1


@dataclass(frozen=True)
class Trial:
    """One input. For a doctest or a test file, the code is the calls that it was seen to make."""

    kind: Kind
    text: str
    shape: Shape | None = field(default=None, compare=False)
    secret: bool = field(default=False, compare=False)
    """It is, or was made from, a hidden test."""
    frame: Frame = Frame()  # noqa: RUF009

    @property
    def main(self) -> str:
        """Standard input, or the code."""
        return self.frame.split(self.text)[-1]

    @property
    def shown(self) -> str:
        return with_parts(self.main, self.frame.described(self.text))

    def with_main(self, main: str) -> "Trial":
        text = BETWEEN.join([*self.frame.split(self.text)[:-1], main])
        return Trial(self.kind, text, None, self.secret, self.frame)

    @cached_property
    def job(self) -> tuple[object, ...]:
        main, stdin, args, files = self.frame.unpack(self.text)
        if self.kind is Kind.INPUT:
            return self.kind.value, "", main, args, files
        watch = watch_arguments if self.kind is Kind.CALL else watch_steps
        return self.kind.value, watch(main), stdin, args, files


@dataclass(frozen=True)
class Outcome:
    error: str = ""
    value: str = ""
    printed: str = ""
    mutations: str = ""
    """A line an argument, empty for one that is unchanged."""
    marks: str = field(default="", compare=False)
    gaps: str = field(default="", compare=False)
    wording: str = ""
    """Prompts that are not shown, and the messages of exceptions that the program raises."""
    written: str = ""
    """A literal of the files that changed."""


def effort_of(session: Session, trial: Trial) -> float:
    """CPU seconds for one input in a fork of its own."""
    if trial.kind in (Kind.INPUT, Kind.CALL) and not trial.frame.size:
        return session.run(trial.kind.value, trial.text.encode(), secret=trial.secret).cpu
    data = marshal.dumps(([trial.job], session.limits.cpu, _MOST_OUTPUT))
    return session.run("batch", data, secret=trial.secret).cpu


def outcomes(
    session: Session, trials: Sequence[Trial], seconds: float, room: int = 1
) -> Iterator[Outcome]:
    """In order and lazily. An input gets `seconds` of CPU, and `room` times the usual output."""
    done, size = 0, 16
    while batch := trials[done : done + size]:
        # In one fork, a program could carry a hidden input over into what is shown of another.
        batch = list(next(groupby(batch, lambda trial: trial.secret))[1])
        jobs = [trial.job for trial in batch]
        data = marshal.dumps((jobs, seconds, room * _MOST_OUTPUT))
        effort = session.effort
        run = session.run("batch", data, session.limits.cpu + seconds, batch[0].secret)
        rows = run.records(8)[: len(batch)]
        # The next batch is sized to end soon, so that a caller can stop a slow program in time.
        size = min(_BATCH, 1 + int(len(rows) * _BATCH_EFFORT / (session.effort - effort)))
        yield from (Outcome(*row) for row in rows)
        done += len(rows)
        # The batch's own limits can end a fork too, so only an input that ran first is to blame
        # for anything but its own timer.
        if len(rows) < len(batch) and (not rows or run.exit_code == -signal.SIGPROF):
            yield Outcome(STOPPED)
            done += 1
