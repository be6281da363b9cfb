"""Tests whose expected results are whatever a program gives."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path

from unknot.core.cache import Cache
from unknot.core.errors import InputError
from unknot.core.files import read_text
from unknot.course.assignment import Assignment, Case, Kind
from unknot.course.literals import read_literal
from unknot.loop.runtime import Runtime
from unknot.sandbox.jobs import run_case
from unknot.sandbox.judge import Judge, Judgement, Verdict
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

    def __init__(self, runtime: Runtime, assignment: Assignment, code: str, who: str) -> None:
        self._runtime, self._assignment, self._code, self._who = runtime, assignment, code, who

    def answer(self, sample: Case) -> Case:
        """The program passes the test that comes back, as a second run in a new jail shows."""
        with self._runtime.sandbox.session(self._code, self._assignment) as session:
            got = _result(session, sample)
        if got is not None and self._comparison(sample) == "regex":
            got = re.escape(got.strip())
        test = sample if got is None else replace(sample, expected=got)
        judgement = self.judge(test)
        if judgement.accepted and got is not None:
            return test
        raise NoAnswerError(f"{self._who} {_why(sample, got, judgement)}")

    def judge(self, test: Case) -> Judgement:
        """Never from the cache, which would hide a result that changes."""
        alone = replace(self._assignment, tests=(test,)).unhidden()
        with closing(Cache(self._runtime.settings.cache_dir, 0)) as nothing:
            return Judge(self._runtime.sandbox, alone, nothing).judge(self._code)

    def _comparison(self, sample: Case) -> str:
        settings = self._assignment.settings.overridden(sample.comparison)
        return "" if sample.kind is Kind.CALL else settings.compare


def _result(session: Session, sample: Case) -> str | None:
    if sample.kind is Kind.DOCTEST:
        return None
    result = run_case(session, sample)
    try:
        if result.run.exit_code or result.run.timed_out:
            return None
        if sample.kind is not Kind.CALL:
            return result.run.stdout.decode()
        read_literal(result.value)
    except ValueError:
        return None
    return f"{result.value}\n"


def _why(sample: Case, got: str | None, judgement: Judgement) -> str:
    verdict = judgement.verdict.replace("_", " ")
    said = f": {judgement.message}" if judgement.message else ""
    is_wrong = judgement.verdict in (Verdict.WRONG_ANSWER, Verdict.ACCEPTED)
    if not is_wrong or sample.kind is Kind.DOCTEST or judgement.message:
        return f"gets {verdict} on {sample.name}{said}"
    if got is not None:
        return f"gives another result each time on {sample.name}, so none can be expected"
    if sample.kind is Kind.CALL:
        return f"returns a value on {sample.name} that is no literal, as 3 or ['a'] is"
    return f"prints bytes on {sample.name} that are not UTF-8"
