"""Finds the outcome of a program under a condition."""

import platform
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from unknot.core.cache import digest
from unknot.core.errors import InputError
from unknot.core.settings import Settings
from unknot.core.shipped import fingerprint
from unknot.course.assignment import Assignment
from unknot.course.folder import load_assignment
from unknot.eval.programs import Course, Program
from unknot.eval.scoring import Measures, Trial
from unknot.eval.store import Store
from unknot.eval.tasks import ANSWER, SCREEN, Condition, Stage

_TRIALS = TypeAdapter(Trial)
_SCORING = digest(
    [Path(__file__).with_name(name).read_text("utf-8") for name in ("scoring.py", "worker.py")]
)


@dataclass
class Ledger:
    """An outcome is stored under a digest of all that it depends on. So after an edit to a
    program, a test or Unknot itself, what is stale is never found, and the rest still is."""

    course: Course
    store: Store
    settings: Settings
    programs: list[Program] = field(default_factory=list)
    """Those that are evaluated."""
    conditions: list[Condition] = field(default_factory=list)
    """Those with raw samples."""
    selection: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The examples that this run chose, by assignment."""

    def __post_init__(self) -> None:
        ceilings = {k: v for k, v in dict(self.settings.sandbox).items() if k.startswith("max_")}
        python = str(self.settings.sandbox.python or platform.python_version())
        self._judging = digest(fingerprint(), _SCORING, ceilings, python)
        self._seen: dict[str, tuple[str, tuple[str, ...]]] = {}
        self._load = lru_cache(maxsize=2)(self._read)

    def tests_digest(self, name: str) -> str:
        return self._first_seen(name)[0]

    def examples(self, name: str, condition: Condition) -> tuple[str, ...]:
        if condition.stage in (Stage.SCREEN, Stage.ZERO_SHOT):
            return ()
        if condition.example:
            return (condition.example,)
        return self.selection.get(name, self._first_seen(name)[1])

    def assignment(self, name: str, condition: Condition) -> Assignment:
        return replace(self._load(name), examples=self.examples(name, condition))

    def key(self, program: Program, condition: Condition) -> str:
        name = program.assignment
        given = (self.tests_digest(name), self.examples(name, condition), program.digest)
        return f"{condition.stage}/{digest(self._judging, given)}"

    def row(self, program: Program, condition: Condition) -> dict[str, Any] | None:
        outcome = self.store.outcome(self.key(program, condition))
        return outcome.row if outcome else None

    def original(self, program: Program) -> Measures | None:
        """None unless the program is accepted."""
        row = self.row(program, SCREEN)
        return Measures(**row["measures"]) if row and row["measures"] else None

    def trial(self, program: Program, condition: Condition) -> Trial | None:
        row = self.row(program, condition)
        return _TRIALS.validate_python(row) if row else None

    def trials(
        self, condition: Condition, programs: Sequence[Program]
    ) -> Iterator[tuple[Program, Measures, Trial]]:
        for program in programs:
            if (trial := self.trial(program, condition)) and (original := self.original(program)):
                yield program, original, trial

    def answers(self) -> Iterator[tuple[Program, dict[str, Any]]]:
        for program in self.programs:
            if row := self.row(program, ANSWER):
                yield program, row

    def errors(self) -> Iterator[tuple[Program, Condition, str]]:
        for condition in (SCREEN, *self.conditions, ANSWER):
            for program in self.course.programs if condition is SCREEN else self.programs:
                outcome = self.store.outcome(self.key(program, condition))
                if outcome and outcome.error:
                    yield program, condition, outcome.error

    def _first_seen(self, name: str) -> tuple[str, tuple[str, ...]]:
        if name not in self._seen:
            self._load(name)
        return self._seen[name]

    def _read(self, name: str) -> Assignment:
        loaded = load_assignment(self.course.folders[name])
        tests = replace(loaded, examples=()).digest
        if self._seen.setdefault(name, (tests, loaded.examples))[0] != tests:
            raise InputError(f"{self.course.folders[name]} changed during the run")
        return loaded
