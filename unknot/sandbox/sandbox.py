"""Starts jails, bounds how many run at once, and ends them all on request."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

from unknot.core.cache import digest
from unknot.core.deadline import OutOfTimeError, time_left
from unknot.core.errors import CancelledError, InputError, SandboxError
from unknot.core.limits import MIB
from unknot.core.settings import SandboxSettings
from unknot.course.assignment import Assignment
from unknot.sandbox.cgroups import cgroup_options
from unknot.sandbox.command import nsjail_command
from unknot.sandbox.environments import environment_of
from unknot.sandbox.extras import JailExtras, jail_extras, setup
from unknot.sandbox.interpreter import Interpreter, in_jail
from unknot.sandbox.jail import ForkResult, Jail, JailLostError, harness

_CGROUP_SLACK = 256 * MIB  # the harness, and both scratch folders when full
_WITH_ARRAYS = {"time_limit": 10, "memory_limit": 2048}  # pandas and scikit-learn need them
_CGROUP_TASKS = 64
_LEAST_SHARE = 0.04  # of a core; a program that got less was waiting, and not held back


@dataclass(frozen=True)
class Limits:
    cpu: float
    memory: int
    output: int
    processes: int


class Sandbox:
    """Safe to share between threads."""

    def __init__(self, settings: SandboxSettings) -> None:
        self.settings = settings
        self._slots = threading.Semaphore(2 * settings.workers)  # one runs while one is answered
        self._lock = threading.Lock()
        self._live: set[Jail] = set()
        self._closed = False
        self._named = cache(Interpreter.find)
        self._commands = cache(partial(nsjail_command, settings.nsjail))

    @cached_property
    def interpreter(self) -> Interpreter:
        return Interpreter.find(self.settings.python)

    @cached_property
    def cgroups(self) -> list[str]:
        return cgroup_options() if self.settings.cgroups else []

    @cached_property
    def command(self) -> list[str]:
        return self._commands(self.interpreter)

    def interpreter_for(self, assignment: Assignment) -> Interpreter:
        """An assignment can only name one that the operator lists: asking it runs it unjailed."""
        if not (name := assignment.settings.python):
            own = environment_of(self.settings, assignment.in_course or assignment.folder)
            usual = self.interpreter
            return replace(usual, packages=(own, *usual.packages)) if own else usual
        if name not in self.settings.pythons:
            listed = ", ".join(self.settings.pythons) or "none"
            raise InputError(
                f"assignment.toml asks for the interpreter {name!r}, and the settings list "
                f'{listed}; add {name} = "PATH/bin/python" under [sandbox.pythons]'
            )
        return self._named(self.settings.pythons[name].expanduser())

    def identity(self, assignment: Assignment) -> str:
        """Changes with the interpreter and with what is installed in its package folders."""
        python = self.interpreter_for(assignment)
        packages = [(str(path), path.stat().st_mtime) for path in python.packages]
        return digest(python.version, packages, str(self.settings.nsjail))

    def limits(self, assignment: Assignment) -> Limits:
        """What the assignment asks for, up to the operator's ceilings."""
        asked, most = assignment.limits, self.settings
        if any((folder / "numpy").is_dir() for folder in self.interpreter_for(assignment).packages):
            unset = _WITH_ARRAYS.keys() - assignment.settings.model_fields_set
            asked = asked.model_copy(update={key: _WITH_ARRAYS[key] for key in unset})
        beside = (*assignment.files, *(file for test in assignment.tests for file in test.files))
        largest = max((len(file.data) for file in beside), default=0)  # a test may copy it
        longest = max(
            # A report spends up to six bytes on one of a file.
            len(test.expected.encode()) + 3 * sum(len(file.data) for file in test.writes)
            for test in assignment.tests
        )
        return Limits(
            cpu=min(asked.time_limit, most.max_time_limit),
            memory=min(asked.memory_limit, most.max_memory_limit) * MIB,
            output=max(4 + 2 * longest // MIB, 1 + largest // MIB) * MIB,
            processes=min(asked.processes, most.max_processes),
        )

    @contextmanager
    def session(
        self, code: str, assignment: Assignment, judging: bool = False
    ) -> Iterator["Session"]:
        """A jail for this program. Raises `SourceError` if the program does not compile.

        `judging` loads the test libraries once, ahead of all test files.
        """
        extras = jail_extras(assignment, self.interpreter_for(assignment))
        program = setup(code, assignment, extras, judging)
        session = Session(self, assignment, extras, code, program)
        try:
            yield session
        finally:
            session.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for jail in self._live:
                jail.interrupt()

    def command_for(self, limits: Limits, extras: JailExtras | None = None) -> list[str]:
        """nsjail, up to and including the interpreter."""
        if cgroups := self.cgroups:
            memory, tasks = limits.memory + _CGROUP_SLACK, limits.processes + _CGROUP_TASKS
            cgroups = [*cgroups, f"--cgroup_mem_max={memory}", f"--cgroup_pids_max={tasks}"]
        python = extras.interpreter if extras else self.interpreter
        options = extras.options if extras else ()
        return [*self._commands(python), *options, *cgroups, "--", in_jail(python.executable)]

    def _open(self, session: "Session") -> Jail:
        with_cgroups = bool(self.cgroups)
        try:
            return self._start(session)
        except JailLostError as error:
            self._check_open()
            if not with_cgroups:
                raise SandboxError(
                    f"the jail does not start; run `unknot doctor`\n{error}"
                ) from None
        self.cgroups = []  # they looked writable, and may be what failed
        return self._open(session)

    def _start(self, session: "Session") -> Jail:
        extras = session._extras
        with self._lock:
            self._check_open()
            jail = Jail.start(self.command_for(session.limits, extras))
            self._live.add(jail)
        try:
            with self._slots:
                jail.load(
                    harness(extras.interpreter.version == sys.version, extras.harness),
                    session._setup,
                )
        except BaseException:
            self._release(jail)
            raise
        return jail

    def _release(self, jail: Jail) -> None:
        with self._lock:
            self._live.discard(jail)
        jail.close()

    def _check_open(self) -> None:
        if self._closed:
            raise CancelledError("the sandbox is closed")


class Session:
    """One program's jail, for one thread. It starts on first use, and again if it is spent."""

    def __init__(
        self,
        sandbox: Sandbox,
        assignment: Assignment,
        extras: JailExtras,
        code: str,
        program: dict[str, object],
    ) -> None:
        self.assignment = assignment
        self.code = code
        self.limits = sandbox.limits(assignment)
        self.packages = extras.packages
        self._extras = extras
        self._sandbox = sandbox
        self._setup: dict[str, object] = {"program": program, "limits": vars(self.limits)}
        self._jail: Jail | None = None
        self._held_secret = False
        self.effort = 0.0
        """CPU seconds so far, or for a program that waits, a tenth of its wall time."""

    def run(
        self, mode: str, data: bytes, cpu: float | None = None, secret: bool = False
    ) -> ForkResult:
        """One fork. A wall-clock time-out may be the machine's fault, so it is tried once more,
        with the time that it needs at the share of a core that it got.

        A jail that has held a `secret` serves no other kind of run: though its files are wiped, a
        program could leave a message in the count of process ids.
        """
        if self._held_secret and not secret:
            self.close()
        self._held_secret = secret
        cpu = cpu or self.limits.cpu
        wall = 3 * cpu + 1
        with suppress(JailLostError):
            if not (run := self._fork(mode, data, cpu, wall)).timed_out:
                return run
            if (share := run.cpu / wall) > _LEAST_SHARE:
                wall = max(wall, 1.5 * cpu / share + 1)
        return self._fork(mode, data, cpu, wall)

    def close(self) -> None:
        if self._jail:
            self._sandbox._release(self._jail)
            self._jail = None

    def _fork(self, mode: str, data: bytes, cpu: float, wall: float) -> ForkResult:
        if self._jail is None or self._jail.spent:
            self.close()
            self._jail = self._sandbox._open(self)
        with self._sandbox._slots:
            started = time.monotonic()
            try:
                run = self._jail.run(mode, data, cpu, allowed := min(wall, time_left()))
            finally:
                self._sandbox._check_open()  # a run that was interrupted has no verdict
        if run.timed_out and allowed < wall:
            raise OutOfTimeError
        self.effort += max(run.cpu, (time.monotonic() - started) / 10)
        return run
