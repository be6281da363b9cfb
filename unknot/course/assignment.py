"""An assignment: its tests, its rules and the code that runs beside a program."""

import ast
import hashlib
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Literal

from pydantic import Field, field_validator

from unknot.core.cache import digest
from unknot.core.errors import InputError, LimitError, SourceError
from unknot.core.limits import MAX_TESTS, MIB
from unknot.core.source import parse
from unknot.course.comparison import Comparison, Prompts
from unknot.course.hints import HintRules
from unknot.course.literals import read_literal
from unknot.course.release import Release
from unknot.course.rules import CourseRules

MAX_FILES, MAX_FILES_BYTES = 400, 24 * MIB  # beside the program, and again for each test
_FOR_SUITES = {"processes": 4, "time_limit": 5}  # they start programs, and were given no limit


class Kind(StrEnum):
    INPUT = "input"
    """The program reads standard input; what it prints is compared."""
    CALL = "call"
    """An expression is evaluated after the program has run; its value is compared."""
    SNIPPET = "snippet"
    """Statements are added to the end of the program; what is printed is compared."""
    DOCTEST = "doctest"
    """Examples run beside the imported program; what each shows is compared."""
    SUITE = "suite"
    """A unittest or pytest file, which holds its own expectations."""


@dataclass(frozen=True)
class File:
    path: str
    """From the folder in which the program runs."""
    data: bytes = field(repr=False)
    private: bool = False
    """It is there only in runs that give a verdict, and in none that a student is shown."""

    def __post_init__(self) -> None:
        if {"", ".", ".."} & set(self.path.split("/")) or not self.path.isprintable():
            raise InputError(f"{self.path!r} cannot name a file beside the program")


@dataclass(frozen=True)
class Module:
    """A module that tests import or start, and where they look for it."""

    name: str
    path: str


@dataclass(frozen=True)
class Case:
    """One test."""

    name: str
    kind: Kind
    given: str
    expected: str
    hidden: bool = False
    stdin: str = ""
    """For a test whose `given` is code."""
    args: tuple[str, ...] = ()
    files: tuple[File, ...] = ()
    writes: tuple[File, ...] = ()
    """The files that the program must leave behind."""
    comparison: Comparison | None = None
    path: str = ""
    """Where a suite's own file goes."""
    uses: tuple[Module, ...] = ()

    def __post_init__(self) -> None:
        try:
            "".join((self.given, self.expected, self.stdin, *self.args)).encode()
        except UnicodeError as error:
            raise InputError(f"test {self.name} holds a lone surrogate") from error
        if self.kind is Kind.CALL:
            self._check_call()
        try:
            parse(self.code) if self.kind in (Kind.SNIPPET, Kind.SUITE, Kind.DOCTEST) else None
        except (SourceError, ValueError) as error:
            raise InputError(f"test {self.name} is not valid: {error}") from error
        _check_size(self.files, f"test {self.name} has")
        _check_size(self.writes, f"test {self.name} expects")

    @property
    def is_plain(self) -> bool:
        """Whether it is standard input or a call, and no more."""
        more = self.stdin or self.args or self.files or self.writes or self.comparison
        return self.kind in (Kind.INPUT, Kind.CALL) and not more

    @property
    def code(self) -> str:
        """The Python that this test runs."""
        if self.kind is Kind.DOCTEST:
            from unknot.course.doctests import code_of  # `doctest` is slow to import

            return code_of(self.given)
        return {Kind.INPUT: "", Kind.CALL: self.given.strip()}.get(self.kind, self.given)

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


class AssignmentSettings(Comparison, Release, HintRules, CourseRules):
    """`assignment.toml`."""

    version: Literal[1] = 1
    title: str = ""
    prompts: Prompts = Prompts.SHOWN
    module: str = Field("main", max_length=200, pattern=r"^[\w-]+(\.[\w-]+)*$")
    doctests: bool | None = None
    checker_args: tuple[str, ...] = ()
    python: str = ""
    hidden: tuple[str, ...] = ()
    time_limit: float = Field(2, gt=0)
    memory_limit: int = Field(256, ge=32)
    processes: int = Field(1, ge=1)
    review: bool = False
    """Students see only the suggestions that staff have approved."""
    practice: bool = False
    """Students see a lesson and its lines before the change itself."""

    @field_validator("before_release", "compare", "hint_level", "level", "prompts", mode="before")
    @classmethod
    def _in_any_case(cls, choice: object) -> object:
        return choice.strip().lower() if isinstance(choice, str) else choice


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
    files: tuple[File, ...] = ()
    """Data and other modules, beside the program in every test."""
    place: str = ""
    """The program's path among them. By default, that of `module`."""
    checker: str = ""
    """Source of what decides about an output, where many are right."""
    rules_off: tuple[str, ...] = ()
    """The names of the refactoring rules that the course has switched off."""
    in_course: Path | None = field(default=None, compare=False)
    """Its path in the course that it was read from. That is `folder`, unless it is a link."""
    left_out: tuple[str, ...] = field(default=(), compare=False)
    """What looks like a test and is not run, each with the reason."""
    module_in_doubt: bool = field(default=False, compare=False)
    """The tests' text does not say which module is the student's, so a run of them decides."""
    origins: tuple[str, ...] = field(default=(), compare=False)
    """The files that ok's, otter's and nbgrader's tests were read from."""

    def __post_init__(self) -> None:
        if not self.tests:
            raise InputError("an assignment needs at least one test")
        if len(self.tests) > MAX_TESTS:
            raise LimitError(f"there are more tests than the limit of {MAX_TESTS}")
        _check_size(self.files, "the program is given")

    def __hash__(self) -> int:
        return hash(self.digest)

    @property
    def program_path(self) -> str:
        return self.place or module_path(self.settings.module)

    @cached_property
    def private_files(self) -> tuple[File, ...]:
        return tuple(file for file in self.files if file.private)

    @cached_property
    def has_suites(self) -> bool:
        return any(test.kind is Kind.SUITE for test in self.tests)

    @cached_property
    def limits(self) -> AssignmentSettings:
        """The settings, with the defaults that suit this assignment's kind of tests."""
        unset = _FOR_SUITES.keys() - self.settings.model_fields_set if self.has_suites else ()
        return self.settings.model_copy(update={key: _FOR_SUITES[key] for key in unset})

    @property
    def is_plain(self) -> bool:
        """Whether its tests are only standard input or calls, with nothing beside the program."""
        return all(test.is_plain for test in self.tests) and not (
            self.prelude or self.files or self.checker
        )

    def unhidden(self) -> "Assignment":
        """With nothing hidden or private, for messages that only its instructor reads."""
        tests = tuple(replace(t, hidden=False, files=_public(t.files)) for t in self.tests)
        return replace(self, tests=tests, files=_public(self.files))

    @cached_property
    def digest(self) -> str:
        """Changes with anything that can change a verdict or a suggestion."""
        tests = [list(map(_plain, vars(test).values())) for test in self.tests]
        code = (self.prelude, self.reference, self.generator, self.validator, self.starter)
        beside = (_plain(self.files), self.place, self.checker)
        settings = self.limits.model_dump(exclude={"review", "practice"})
        return digest(tests, settings, code, beside, self.examples, self.statement, self.rules_off)


def module_path(module: str) -> str:
    return module.replace(".", "/") + ".py"


def module_name(path: str) -> str:
    return ".".join(PurePosixPath(path).with_suffix("").parts).removesuffix(".__init__")


def _public(files: tuple[File, ...]) -> tuple[File, ...]:
    return tuple(replace(file, private=False) for file in files)


def _check_size(files: tuple[File, ...], who: str) -> None:
    if len(files) > MAX_FILES or sum(len(file.data) for file in files) > MAX_FILES_BYTES:
        raise LimitError(
            f"{who} more than the limit of {MAX_FILES} files and {MAX_FILES_BYTES // MIB} MiB"
        )


def _plain(value: object) -> object:
    match value:
        case tuple():
            return list(map(_plain, value))
        case File():
            return value.path, hashlib.sha256(value.data).hexdigest(), value.private
        case Module():
            return vars(value)
        case Comparison():
            return value.model_dump(exclude_unset=True)
    return value
