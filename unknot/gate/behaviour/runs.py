"""Runs a program on generated inputs, many to a fork, and says what it did on each."""

import marshal
import signal
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import groupby

from unknot.core.limits import KIB
from unknot.course.assignment import Kind
from unknot.course.literals import read_literal
from unknot.gate.behaviour.parts import BETWEEN, Frame
from unknot.gate.behaviour.shape import Shape
from unknot.gate.behaviour.watching import watch_arguments, watch_steps
from unknot.sandbox.marking import with_parts
from unknot.sandbox.sandbox import Session

TOO_LONG = "TooLong"
STOPPED = "Stopped"
"""The fork ended during this input: a limit, a signal or `os._exit`."""

STEPS, MANY_STEPS = 30_000, 3_000_000
"""How many loop turns, calls and comparisons a program with probes may make on one input."""

_LONG_SECONDS = 3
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
    steps: int = field(default=STEPS, compare=False)

    @property
    def main(self) -> str:
        """Standard input, or the code."""
        return self.frame.split(self.text)[-1]

    @property
    def shown(self) -> str:
        return with_parts(self.main, self.frame.described(self.text))

    def with_main(self, main: str) -> "Trial":
        text = BETWEEN.join([*self.frame.split(self.text)[:-1], main])
        return replace(self, text=text, shape=None)

    @cached_property
    def job(self) -> tuple[object, ...]:
        main, stdin, args, files = self.frame.unpack(self.text)
        if self.kind is Kind.INPUT:
            return self.kind.value, "", main, args, files
        watch = watch_arguments if self.kind is Kind.CALL else watch_steps
        return self.kind.value, watch(main), stdin, args, files


@dataclass(frozen=True)
class Outcome:
    """The fields are in the order in which `inside/batch.py` reports them."""

    error: str = ""
    """The exception's type, if it failed."""
    value: str = ""
    printed: str = ""
    stderr: str = ""
    wording: str = ""
    """Prompts that are not shown, and the messages of exceptions that a later call outlived."""
    written: str = ""
    """A literal of the files that changed."""
    reason: str = ""
    """The message or the exit status that it failed with."""
    on_purpose: str = field(default="", compare=False)
    """Not empty if it failed by a `raise`, an `assert` or an exit."""
    mutations: str = ""
    """A line an argument, empty for one that is unchanged."""
    storage: str = ""
    """A line for each two places that share an object, and for the order of each dict."""
    state: str = ""
    """A line for each variable of the module or of a class that changed."""
    marks: str = field(default="", compare=False)
    gaps: str = field(default="", compare=False)

    @property
    def crashed(self) -> bool:
        """It failed by accident, which proves nothing about what the program is meant to do."""
        return bool(self.error) and not self.on_purpose

    @property
    def files(self) -> dict[str, bytes | None]:
        """Those that changed. None stands for one that was removed."""
        with suppress(ValueError):
            if isinstance(files := read_literal(self.written or "{}"), dict):
                return {
                    str(name): None if text is None else str(text).encode("latin-1", "replace")
                    for name, text in files.items()
                }
        return {}


def effort_of(session: Session, trial: Trial) -> float:
    """CPU seconds for one input in a fork of its own."""
    data = marshal.dumps(([(trial.job, session.limits.cpu, trial.steps)], _MOST_OUTPUT))
    return session.run("batch", data, secret=trial.secret).cpu


def outcomes(
    session: Session, trials: Sequence[Trial], seconds: float, room: int = 1
) -> Iterator[Outcome]:
    """In order and lazily. An input gets `seconds` of CPU, and `room` times the usual limits."""
    done, size = 0, 16
    while batch := trials[done : done + size]:
        # In one fork, a program could carry a hidden input over into what is shown of another.
        batch = list(next(groupby(batch, lambda trial: trial.secret))[1])
        times = [seconds + room * _LONG_SECONDS * (trial.steps > STEPS) for trial in batch]
        jobs = [(t.job, time, room * t.steps) for t, time in zip(batch, times, strict=True)]
        data = marshal.dumps((jobs, room * _MOST_OUTPUT))
        effort = session.effort
        run = session.run("batch", data, session.limits.cpu + max(times), batch[0].secret)
        rows = run.records(len(fields(Outcome)))[: len(batch)]
        # The next batch is sized to end soon, so that a caller can stop a slow program in time.
        size = min(_BATCH, 1 + int(len(rows) * _BATCH_EFFORT / (session.effort - effort)))
        yield from (Outcome(*row) for row in rows)
        done += len(rows)
        # The batch's own limits can end a fork too, so only an input that ran first is to blame
        # for anything but its own timer.
        if len(rows) < len(batch) and (not rows or run.exit_code == -signal.SIGPROF):
            yield Outcome(STOPPED)
            done += 1
