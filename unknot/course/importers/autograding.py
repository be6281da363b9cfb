"""GitHub Classroom's tests, from `autograding.json` or from the newer workflow file."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, FiniteFloat

from unknot.core.limits import MAX_TEST_BYTES
from unknot.core.source import read_bytes
from unknot.course.assignment import Case, Kind
from unknot.course.importers.export import Export, exact
from unknot.course.importers.formats import parse_json, read_yaml, validated

_RUN = re.compile(r"python[0-9.]*(?: +-[uB])* +[\"']?(?:\./)?([\w./-]+\.py)[\"']?")


class _Test(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: str | None = Field(None, validation_alias=AliasChoices("name", "test-name"))
    setup: str | None = Field(None, validation_alias=AliasChoices("setup", "setup-command"))
    run: str | None = Field(None, validation_alias=AliasChoices("run", "command"))
    input: str | None = None
    output: str | None = Field(None, validation_alias=AliasChoices("output", "expected-output"))
    comparison: str | None = Field(
        None, validation_alias=AliasChoices("comparison", "comparison-method")
    )
    timeout: FiniteFloat | None = Field(None, ge=0)


class _Tests(BaseModel):
    tests: list[_Test]


class _Step(BaseModel):
    uses: str = ""
    given: dict[str, object] = Field(default_factory=dict, alias="with")


class _Job(BaseModel):
    steps: list[_Step] = Field(default_factory=list)


class _Workflow(BaseModel):
    jobs: dict[str, _Job]


@dataclass(frozen=True)
class Suite:
    """The tests that run one program."""

    tests: tuple[Case, ...]
    settings: dict[str, object]


def tests_file(repository: Path) -> Path | None:
    return exact(repository, ".github", "classroom", "autograding.json") or exact(
        repository, ".github", "workflows", "classroom.yml"
    )


def read_suites(export: Export, path: Path) -> dict[str, Suite]:
    """Suites by the file that they run."""
    usable: defaultdict[str, list[tuple[int, _Test]]] = defaultdict(list)
    for number, test in enumerate(_read(path), 1):
        where = f"{export.label(path)}, test {test.name or number}"
        command = _RUN.fullmatch((test.run or "").strip())
        if not command:
            export.skip(where, f"it runs {test.run or 'a grader'!r}, not one Python file")
        elif obstacle := _obstacle(test):
            export.skip(where, obstacle)
            usable.setdefault(command[1], [])
        else:
            usable[command[1]].append((number, test))
            if test.setup:
                export.note(where, f"its setup command is not run: {test.setup!r}")
    if any(usable.values()):
        message = "`exact` became `lines`, which ignores spaces at line ends but not at the start"
        export.note(path, message)
    return {program: _suite(tests) for program, tests in usable.items()}


def _read(path: Path) -> list[_Test]:
    if path.suffix == ".json":
        return validated(_Tests, parse_json(read_bytes(path, MAX_TEST_BYTES), path), path).tests
    jobs = validated(_Workflow, read_yaml(path), path).jobs.values()
    graders = (step for job in jobs for step in job.steps if "-grader@" in step.uses)
    return [validated(_Test, step.given, path) for step in graders]


def _obstacle(test: _Test) -> str:
    if not (test.input or test.output):
        return "it has no input or output, and checks only the exit status"
    comparison = (test.comparison or "included").strip().lower()
    if comparison != "exact":
        return f"an assignment cannot express the comparison `{comparison}`"
    return ""


def _suite(tests: list[tuple[int, _Test]]) -> Suite:
    cases = tuple(
        Case(f"{number:02}", Kind.INPUT, _text(test.input), _text(test.output).strip() + "\n")
        for number, test in tests
    )
    minutes = max((test.timeout or 0 for _, test in tests), default=0)
    return Suite(cases, {"time_limit": minutes * 60} if minutes else {})


def _text(text: str | None) -> str:
    return (text or "").replace("\r\n", "\n").replace("\r", "\n")
