"""Tests whose expected results are whatever a program gives."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from unknot.core.errors import InputError
from unknot.core.files import read_text
from unknot.course.assignment import Assignment, Case, Kind
from unknot.course.literals import read_literal
from unknot.loop.workshop import Workshop
from unknot.sandbox.judge import Judge, Verdict
from unknot.sandbox.sandbox import Session


class NoAnswerError(InputError):
    """The program gives nothing on an input that a test could expect."""


def unanswered(name: str, kind: Kind, given: str) -> Case:
    return Case(name, kind, given, "None" if kind is Kind.CALL else "")


def read_samples(inputs: Sequence[Path], calls: Sequence[str]) -> list[Case]:
    """Named for messages: by their file, or by the call itself."""
    samples = [unanswered(str(path), Kind.INPUT, read_text(path)) for path in inputs]
    return samples + [unanswered(f"`{call}`", Kind.CALL, f"{call.strip()}\n") for call in calls]


def free_names(prefix: str, tests: Sequence[Case]) -> Iterator[str]:
    taken = {test.name.lower() for test in tests}
    return (name for number in count(1) if (name := f"{prefix}{number:02}") not in taken)


class Recorder:
    """Asks one program for its answers, in the jail."""

    def __init__(self, workshop: Workshop, assignment: Assignment, code: str, who: str) -> None:
        self._workshop, self._assignment, self._code, self._who = workshop, assignment, code, who

    def answer(self, sample: Case) -> Case:
        """The program passes the test that comes back, as a second run in a new jail shows."""
        with self._workshop.sandbox.session(self._code, self._assignment) as session:
            got = _result(session, sample)
        test = sample if got is None else replace(sample, expected=got)
        alone = replace(self._assignment, tests=(replace(test, hidden=False),))
        judgement = Judge(self._workshop.sandbox, alone, self._workshop.cache).judge(self._code)
        if judgement.accepted:
            return test
        if judgement.verdict is not Verdict.WRONG_ANSWER:
            why = (
                f"gets {judgement.verdict.replace('_', ' ')} on {sample.name}: {judgement.message}"
            )
        elif got is None and sample.kind is Kind.CALL:
            why = f"returns a value on {sample.name} that is no literal, as 3 or ['a'] is"
        elif got is None:
            why = f"prints bytes on {sample.name} that are not UTF-8"
        else:
            why = f"gives another result each time on {sample.name}, so none can be expected"
        raise NoAnswerError(f"{self._who} {why}")


def _result(session: Session, sample: Case) -> str | None:
    is_call = sample.kind is Kind.CALL
    run = session.run(
        sample.kind.value, (sample.given.strip() if is_call else sample.given).encode()
    )
    try:
        if run.exit_code or run.timed_out:
            return None
        if not is_call:
            return run.stdout.decode()
        _, value = next(iter(run.records(2)), ("", ""))
        read_literal(value)
    except ValueError:
        return None
    return f"{value}\n"
