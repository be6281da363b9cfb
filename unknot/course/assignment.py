"""An assignment: its tests, its rules and the code that runs beside a program."""

import ast
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import Field

from unknot.core.cache import digest
from unknot.core.errors import InputError, LimitError, SourceError
from unknot.core.limits import MAX_TESTS
from unknot.core.source import parse
from unknot.course.hints import HintRules
from unknot.course.literals import read_literal
from unknot.course.release import Release
from unknot.course.rules import CourseRules


class Kind(StrEnum):
    INPUT = "input"
    """The program reads standard input; what it prints is compared."""
    CALL = "call"
    """An expression is evaluated after the program has run; its value is compared."""


@dataclass(frozen=True)
class Case:
    """One test."""

    name: str
    kind: Kind
    given: str
    expected: str
    hidden: bool = False

    def __post_init__(self) -> None:
        try:
            (self.given + self.expected).encode()
        except UnicodeError as error:
            raise InputError(f"test {self.name} holds a lone surrogate") from error
        if self.kind is Kind.CALL:
            self._check_call()

    def _check_call(self) -> None:
        try:
            body = parse(self.given.strip()).body
        except SourceError as error:
            raise InputError(f"test {self.name}: the call is not valid Python: {error}") from error
        if len(body) != 1 or not isinstance(body[0], ast.Expr):
            raise InputError(f"test {self.name}: the call must be one Python expression")
        try:
            read_literal(self.expected)
        except ValueError as error:
            raise InputError(
                f"test {self.name}: the expected value must be a Python literal, "
                "such as 3, 'text' or [1, 2]"
            ) from error


class AssignmentSettings(Release, HintRules, CourseRules):
    """`assignment.toml`."""

    version: Literal[1] = 1
    title: str = ""
    compare: Literal["lines", "tokens", "exact"] = "lines"
    float_tolerance: float | None = Field(None, ge=0)
    module: str = Field("main", pattern=r"^[^\W\d]\w{0,99}$")
    hidden: tuple[str, ...] = ()
    time_limit: float = Field(2, gt=0)
    memory_limit: int = Field(256, ge=32)
    processes: int = Field(1, ge=1)


@dataclass(frozen=True)
class Assignment:
    tests: tuple[Case, ...]
    settings: AssignmentSettings = field(
        default_factory=lambda: AssignmentSettings.model_validate({})
    )
    name: str = ""
    prelude: str = ""
    reference: str = ""
    examples: tuple[str, ...] = ()
    """The names of the worked examples that suit this assignment best."""
    generator: str = ""
    """Source of `generate(random)`, which returns a new input for the behaviour gate."""
    validator: str = ""
    """Source of `valid(given)`, which says whether the behaviour gate may use an input."""
    starter: str = ""
    """The code that students were given to start from. With its gaps, it may not compile."""
    statement: str = ""
    folder: Path | None = field(default=None, compare=False)
    """Where it was read from. Classmates' work and the course's adapters are found from there."""

    def __post_init__(self) -> None:
        if not self.tests:
            raise InputError("an assignment needs at least one test")
        if len(self.tests) > MAX_TESTS:
            raise LimitError(f"there are more tests than the limit of {MAX_TESTS}")

    @cached_property
    def digest(self) -> str:
        """Changes with anything that can change a verdict or a suggestion."""
        tests = [vars(test) for test in self.tests]
        code = (self.prelude, self.reference, self.generator, self.validator, self.starter)
        return digest(tests, self.settings.model_dump(), code, self.examples, self.statement)
