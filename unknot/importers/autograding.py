"""GitHub Classroom's tests, from `autograding.json` or from the newer workflow file."""

import re
import shlex
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, FiniteFloat

from unknot.core.files import validated
from unknot.core.limits import MAX_TEST_BYTES
from unknot.core.source import read_bytes
from unknot.course.assignment import Case, Kind
from unknot.course.comparison import Comparison
from unknot.importers.export import Export, exact
from unknot.importers.formats import parse_json, read_yaml

_RUN = re.compile(r"python[0-9.]*(?: +-[uB])* +[\"']?(?:\./)?([\w./-]+\.py)[\"']?( [^|&;<>$`]*)?")
_FED = re.compile(
    r"""(?P<command>echo|printf)( -e)? (?P<text>'[^'%]*'|"[^"$`%]*"|[\w .-]*\w) *\| *(?P<rest>.*)"""
)
_SOUGHT = re.compile(
    r"""(?P<rest>[^|]*[^| ]) *\| *grep -q (?P<text>'[^'.*^$\[\\]+'|"[^".*^$\[\\`]+"|\w+)"""
    r"""( && echo ['"]?(?P<yes>\w+)['"]?( \|\| echo ['"]?\w+['"]?)?)?"""
)
_RUNS_TEST_FILES = re.compile(r"\b(pytest|unittest|nose2|nosetests)\b|\btest\w*\.py|_tests?\.py")
_COMPARISONS = {
    "exact": "trimmed",
    "included": "included",
    "contains": "included",
    "regex": "regex",
}


class _ClassroomTest(BaseModel):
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
    tests: list[_ClassroomTest]


class _WorkflowStep(BaseModel):
    uses: str = ""
    given: dict[str, object] = Field(default_factory=dict, alias="with")


class _WorkflowJob(BaseModel):
    steps: list[_WorkflowStep] = Field(default_factory=list)


class _Workflow(BaseModel):
    jobs: dict[str, _WorkflowJob]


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
    usable: defaultdict[str, list[tuple[int, _ClassroomTest]]] = defaultdict(list)
    for number, test in enumerate(_read(path), 1):
        where = f"{export.label(path)}, test {test.name or number}"
        test = _without_pipes(test)
        command = _RUN.fullmatch((test.run or "").strip())
        if not test.output and _RUNS_TEST_FILES.search(test.run or "pytest"):
            continue  # the files themselves are read
        if not command:
            export.skip(where, f"it runs {test.run!r}, not one Python file")
        elif obstacle := _obstacle(test, command[2] or ""):
            export.skip(where, obstacle)
            usable.setdefault(command[1], [])
        else:
            usable[command[1]].append((number, test))
            if test.setup:
                export.note(where, f"its setup command is not run: {test.setup!r}")
    return {program: _suite(tests) for program, tests in usable.items()}


def _read(path: Path) -> list[_ClassroomTest]:
    if path.suffix == ".json":
        return validated(_Tests, parse_json(read_bytes(path, MAX_TEST_BYTES), path), path).tests
    jobs = validated(_Workflow, read_yaml(path), path).jobs.values()
    graders = (step for job in jobs for step in job.steps if "-grader@" in step.uses)
    return [validated(_ClassroomTest, step.given, path) for step in graders]


def _without_pipes(test: _ClassroomTest) -> _ClassroomTest:
    """`echo 5 | python main.py | grep -q 120` says in a command what the other keys say."""
    run, changes = (test.run or "").strip(), {}
    if (fed := _FED.fullmatch(run)) and not test.input:
        text = fed["text"].strip("'\"").replace("\\n", "\n")
        run, changes["input"] = fed["rest"], text + "\n" if fed["command"] == "echo" else text
    sought = _SOUGHT.fullmatch(run)
    if sought and (test.output or "").strip() == (sought["yes"] or ""):
        text = sought["text"].strip("'\"")
        run, changes["output"], changes["comparison"] = sought["rest"], text, "included"
    return test.model_copy(update=changes | {"run": run}) if _RUN.fullmatch(run) else test


def _obstacle(test: _ClassroomTest, arguments: str) -> str:
    try:
        shlex.split(arguments)
    except ValueError as error:
        return f"its command cannot be read: {error}"
    if not (test.input or test.output):
        return "it has no input or output, and checks only the exit status"
    return "" if _comparison(test) else f"there is no comparison `{test.comparison}`"


def _comparison(test: _ClassroomTest) -> str:
    return _COMPARISONS.get((test.comparison or "included").strip().lower(), "")


def _case(number: int, test: _ClassroomTest, usual: str) -> Case:
    how = _comparison(test)
    expected = _text(test.output) if how == "regex" else _text(test.output).strip()
    command = _RUN.fullmatch((test.run or "").strip())
    return Case(
        f"{number:02}",
        Kind.INPUT,
        _text(test.input),
        expected + "\n",
        args=tuple(shlex.split((command and command[2]) or "")),
        comparison=None if how == usual else Comparison.model_validate({"compare": how}),
    )


def _suite(tests: list[tuple[int, _ClassroomTest]]) -> Suite:
    ways = [_comparison(test) for _, test in tests]
    usual = max(ways, key=ways.count, default="")
    cases = tuple(_case(number, test, usual) for number, test in tests)
    minutes = max((test.timeout or 0 for _, test in tests), default=0)
    settings: dict[str, object] = {"compare": usual, "time_limit": minutes * 60}
    return Suite(cases, {key: value for key, value in settings.items() if value})


def _text(text: str | None) -> str:
    return (text or "").replace("\r\n", "\n").replace("\r", "\n")
