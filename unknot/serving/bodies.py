"""Request bodies, and the programs and assignments that they stand for."""

from abc import abstractmethod
from dataclasses import replace
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from unknot.core.errors import InputError
from unknot.core.files import validated
from unknot.core.limits import MAX_SAMPLES, MAX_TESTS
from unknot.core.settings import ProposerName, RefactorSettings, RepairSettings, Settings
from unknot.core.source import plain_text
from unknot.course import hints
from unknot.course.assignment import Assignment, AssignmentSettings, Case, Kind
from unknot.course.module_texts import among_modules
from unknot.course.rules import CourseRules
from unknot.serving.courses.catalog import Course


def _is_unicode(text: str) -> str:
    try:
        text.encode()
    except UnicodeError:
        raise ValueError("the text holds a lone surrogate, which is not a character") from None
    return text


Text = Annotated[str, AfterValidator(_is_unicode)]
MAX_FILES = 200
Files = Annotated[
    dict[Annotated[Text, Field(min_length=1, max_length=500)], Text],
    Field(max_length=MAX_FILES, description="Texts by file name."),
]
Program = Annotated[Text, Field(description="Python, or the text of a Jupyter notebook.")]
_Table = TypeVar("_Table", RefactorSettings, RepairSettings)


class RequestBody(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Test(RequestBody):
    input: Text | None = Field(default=None, description="Standard input.")
    call: Text | None = Field(default=None, description="A Python expression.")
    output: Text = Field(description="What is printed, or the call's value as a literal.")

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.input is None) == (self.call is None):
            raise ValueError("give either input or call")
        return self

    def case(self, name: str) -> Case:
        kind, given = (
            (Kind.INPUT, self.input or "") if self.call is None else (Kind.CALL, self.call)
        )
        return Case(name, kind, plain_text(given), plain_text(self.output))


class Rules(CourseRules):
    """As in `assignment.toml`."""

    compare: Literal["lines", "tokens", "exact"] = "lines"
    float_tolerance: float | None = None


class TaskBody(RequestBody):
    tests: list[Test] | None = Field(default=None, min_length=1, max_length=MAX_TESTS)
    rules: Rules | None = Field(default=None, description="Only with `tests`.")
    assignment: Text | None = Field(default=None, description="A folder in the course.")
    course: Text | None = Field(default=None, description="Needed if the caller has several.")
    time_limit: float | None = Field(default=None, gt=0, description="Can only lower the limit.")
    memory_limit: int | None = Field(default=None, ge=32, description="Can only lower the limit.")
    files: Files | None = Field(default=None, description="The program's other modules, by path.")
    file: Text | None = Field(
        default=None, description="The path of the module to work on, among those."
    )

    @property
    @abstractmethod
    def program(self) -> str: ...

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.tests is None) == (self.assignment is None):
            raise ValueError("give either tests or assignment")
        if self.rules and self.assignment is not None:
            raise ValueError("an assignment has its own rules")
        return self

    def load(self, course: Course | None) -> Assignment:
        found = course.assignment(self.assignment or "") if course else self._given()
        if self.files:
            found = among_modules(found, self.file, self.program, self.files)
        lowered = {
            name: min(asked, getattr(found.settings, name))
            for name in ("time_limit", "memory_limit")
            if (asked := getattr(self, name))
        }
        return replace(found, settings=found.settings.model_copy(update=lowered))

    def _given(self) -> Assignment:
        cases = tuple(test.case(str(number)) for number, test in enumerate(self.tests or (), 1))
        return Assignment(
            cases, validated(AssignmentSettings, dict(self.rules or Rules()), "rules")
        )


_CODE = "a, b = map(int, input().split())\nif a > b:\n    print(a)\nelse:\n    print(b)\n"
_TESTS = [{"input": "1 2\n", "output": "2\n"}, {"input": "7 3\n", "output": "7\n"}]
EXAMPLE: dict[str, Any] = {"code": _CODE, "tests": _TESTS}


class JudgeBody(TaskBody):
    """A program's verdict, with its first failing test."""

    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLE]})

    code: Program

    @property
    def program(self) -> str:
        return self.code


class VerifyBody(TaskBody):
    """Looks for an input on which two programs behave differently."""

    before: Program
    after: Program

    @property
    def program(self) -> str:
        return self.before


class PracticeBody(VerifyBody):
    """Whether a student's own second version is simpler than their first, and behaves the same."""


class Sampling(RequestBody):
    n: int | None = Field(default=None, ge=1, le=MAX_SAMPLES)
    seed: int | None = Field(default=None, ge=0, lt=2**31)
    sources: tuple[ProposerName, ...] | None = Field(default=None, min_length=1)

    def _within(self, table: _Table, offered: frozenset[ProposerName]) -> _Table:
        sources = frozenset(self.sources or offered or table.sources)
        if extra := sources - offered:
            raise InputError(f"this server does not offer the source {min(extra)!r}")
        asked = {"n": self.n, "seed": self.seed, "sources": sources}
        return table.model_copy(update={k: v for k, v in asked.items() if v is not None})


class Simplifying(Sampling):
    def settings(self, server: Settings) -> RefactorSettings:
        return self._within(server.refactor, server.refactor.sources)


class AdviceBody(JudgeBody):
    reveal: bool = Field(default=False, description="Asks for the code that practice holds back.")


class RefactorBody(Simplifying, AdviceBody):
    """The simplest version found that passes the tests and behaves the same."""


class RepairBody(Sampling, AdviceBody):
    """Hints towards the nearest program that passes, up to the level that the course allows."""

    level: hints.HintLevel | None = Field(
        default=None, description="Can only lower the hint level."
    )

    def settings(self, server: Settings) -> RepairSettings:
        """A server has an engine only if it refactors with one."""
        usable = server.refactor.sources | {"rules", "peers"}
        return self._within(server.repair, server.repair.sources & usable)
