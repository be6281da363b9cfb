"""Gives a program its verdict on an assignment's tests."""

import signal
import threading
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from enum import StrEnum

from unknot.core.cache import Cache, digest
from unknot.core.errors import SourceError
from unknot.core.shipped import fingerprint
from unknot.course.assignment import Assignment, Case, Kind
from unknot.sandbox.compare import same_output, same_value
from unknot.sandbox.jail import Run
from unknot.sandbox.sandbox import Limits, Sandbox, Session

SHOWN = 2000  # characters of an input or output that a failure keeps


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


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    message: str = ""
    failure: Failure | None = None
    repeatable: bool = True
    """False after a wall-clock time-out, which a busy machine can cause. Never cache those."""

    @property
    def accepted(self) -> bool:
        return self.verdict is Verdict.ACCEPTED


class Judge:
    """One assignment's judge. Safe to share between threads."""

    def __init__(self, sandbox: Sandbox, assignment: Assignment, cache: Cache) -> None:
        self.sandbox = sandbox
        self.assignment = assignment
        self._cache = cache
        self._failures: Counter[str] = Counter()
        self._lock = threading.Lock()
        limits = vars(sandbox.limits(assignment))
        self.identity = digest(fingerprint(), sandbox.identity, assignment.digest, limits)

    def judge(self, code: str) -> Judgement:
        """Runs the tests in order, up to the first that fails."""
        return self._cached("in order", code, self.assignment.tests)

    def screen(self, code: str) -> Judgement:
        """For candidates, where any failure will do: the tests that failed most go first."""
        with self._lock:
            tests = sorted(self.assignment.tests, key=lambda test: -self._failures[test.name])
        judgement = self._cached("any order", code, tests)
        if judgement.failure:
            with self._lock:
                self._failures[judgement.failure.test] += 1
        return judgement

    def _cached(self, order: str, code: str, tests: Iterable[Case]) -> Judgement:
        key = digest("verdict", self.identity, order, code)
        if row := self._cache.get(key):
            failure = row["failure"] and Failure(**row["failure"])
            return Judgement(Verdict(row["verdict"]), row["message"], failure)
        try:
            with self.sandbox.session(code, self.assignment) as session:
                failures = (self._try(session, test) for test in tests)
                judgement = next(filter(None, failures), Judgement(Verdict.ACCEPTED))
        except SourceError as error:
            return Judgement(Verdict.SYNTAX_ERROR, str(error))
        if judgement.repeatable:
            self._cache.put(key, asdict(judgement))
        return judgement

    def _try(self, session: Session, test: Case) -> Judgement | None:
        is_call = test.kind is Kind.CALL
        run = session.run(test.kind.value, (test.given.strip() if is_call else test.given).encode())
        error, value = next(iter(run.records(2)), ("", ""))
        got = value if is_call else run.stdout.decode(errors="replace")
        fault = _over_limit(run, error, session.limits) or _crash(run, is_call and not value)
        same = same_value if is_call else same_output
        if not fault and same(test.expected, got, self.assignment.settings):
            return None
        verdict, message = fault or (Verdict.WRONG_ANSWER, "")
        if test.hidden:
            return Judgement(verdict, "", Failure(test.name, hidden=True), not run.timed_out)
        failure = Failure(test.name, False, *map(_clip, (test.given, test.expected, got)))
        return Judgement(verdict, message, failure, not run.timed_out)


def _over_limit(run: Run, error: str, limits: Limits) -> tuple[Verdict, str] | None:
    killed_by = -run.exit_code
    if killed_by == signal.SIGXFSZ or max(len(run.stdout), len(run.report)) > limits.output:
        return Verdict.OUTPUT_LIMIT, f"it wrote more than {limits.output >> 20} MiB"
    if run.cpu > limits.cpu or killed_by in (signal.SIGPROF, signal.SIGXCPU):
        return Verdict.TIME_LIMIT, f"it used more than {limits.cpu:g} s of CPU time"
    if run.timed_out:
        return Verdict.TIME_LIMIT, "it kept waiting or sleeping"
    if error == "MemoryError" or killed_by == signal.SIGKILL:  # the cgroup's way
        return Verdict.MEMORY_LIMIT, f"it needed more than {limits.memory >> 20} MiB"
    return None


def _crash(run: Run, no_value: bool) -> tuple[Verdict, str] | None:
    if run.exit_code < 0:
        return (
            Verdict.RUNTIME_ERROR,
            f"it was ended by a signal: {signal.strsignal(-run.exit_code)}",
        )
    if run.exit_code:
        stderr = run.stderr.decode(errors="replace").replace('File "/tmp/', 'File "').strip()
        return Verdict.RUNTIME_ERROR, stderr[-SHOWN:] or f"it exited with status {run.exit_code}"
    return (Verdict.RUNTIME_ERROR, "it exited before the call returned") if no_value else None


def _clip(text: str) -> str:
    return text if len(text) <= SHOWN else f"{text[:SHOWN]}… ({len(text)} characters in all)"
