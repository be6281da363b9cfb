"""Unknot's public Python interface: the names in `__all__`, and the fields of what they return.

>>> with Unknot(refactor={"sources": ["rules"]}) as unknot:  # doctest: +SKIP
...     answer = unknot.refactor(code, load_assignment(Path("course/grades")))
"""

from pathlib import Path
from typing import Any, Self

from unknot.core.errors import EngineError, InputError, SandboxError, UnknotError
from unknot.core.settings import load_settings
from unknot.core.source import Source
from unknot.course import folder as _folder
from unknot.course.assignment import Assignment
from unknot.gate.verify import Verification, verify
from unknot.loop.runtime import Runtime
from unknot.program import metrics as _metrics
from unknot.program.metrics import Metrics
from unknot.refactor.pipeline import refactor, with_passing_parts
from unknot.refactor.results import Refactoring
from unknot.repair.pipeline import repair
from unknot.repair.results import Repair
from unknot.sandbox.judge import Judgement

__all__ = [
    "EngineError",
    "InputError",
    "Judgement",
    "Metrics",
    "Refactoring",
    "Repair",
    "SandboxError",
    "Unknot",
    "UnknotError",
    "Verification",
    "as_notebook",
    "load_assignment",
    "metrics",
]


def load_assignment(folder: Path | str) -> Assignment:
    """Reads an assignment or a bare folder of tests. The result's fields are internal."""
    return _folder.load_assignment(Path(folder))


def metrics(code: str) -> Metrics:
    return _metrics.measure(Source(code).code)


def as_notebook(notebook: str, code: str) -> str:
    """The text of a notebook, with the cells of `code`, which is from an answer about it."""
    return Source(notebook).as_file(code)


class Unknot:
    """Keeps the model loaded between calls. Safe to share between threads.

    Keywords are the tables of the settings file, as in `engine={"url": "..."}`.
    """

    def __init__(
        self, *, profile: str | None = None, config: Path | None = None, **settings: Any
    ) -> None:
        self._runtime = Runtime(load_settings(profile, config, **settings))

    def judge(self, code: str, assignment: Assignment) -> Judgement:
        return self._runtime.judge_for(assignment).judge(Source(code).code)

    def verify(self, before: str, after: str, assignment: Assignment) -> Verification:
        return verify(Source(before).code, Source(after).code, self._runtime.judge_for(assignment))

    def refactor(self, code: str, assignment: Assignment) -> Refactoring:
        given = Source(code), assignment, self._runtime
        return with_passing_parts(refactor(*given), *given)

    def repair(self, code: str, assignment: Assignment) -> Repair:
        """The whole answer, whatever the assignment's `hint_level`."""
        return repair(Source(code), assignment, self._runtime)

    def close(self) -> None:
        self._runtime.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
