"""Reading a course from disk. docs/assignments.md gives the layout."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from unknot.core.errors import InputError, SourceError
from unknot.core.files import invalid, read_text, read_toml
from unknot.core.source import Source, parse
from unknot.course.assignment import (
    Assignment,
    AssignmentSettings,
    Case,
    File,
    Kind,
    Module,
    module_name,
)
from unknot.course.imports import read_code
from unknot.course.listing import CODE, OWN_CODE, entries, matches, matches_path, read_files, walk
from unknot.course.pairs import grouped, read_pairs
from unknot.course.privacy import is_solution
from unknot.course.project import Project
from unknot.course.selection import FILE_NAME, read_selection
from unknot.course.submission import placed

_NAMES_A_PAIR = re.compile(r"""\.in["']""")


def load_assignment(folder: Path, tests: Sequence[Case] | None = None) -> Assignment:
    """`folder` is an assignment, a bare folder of tests, or a repository with test files.

    `tests` take the place of the folder's own.
    """
    files = entries(folder)
    settings = _settings(files.get("assignment.toml"))
    code: dict[str, Any] = {name: _code(files.get(f"{name}.py")) for name in CODE}
    code["starter"] = Source.read(path).code if (path := files.get("starter.py")) else ""
    code["statement"] = read_text(path) if (path := files.get("statement.md")) else ""
    found, project = read_tests(folder, settings, unanswered=tests is not None)
    if not (tests := tuple(found if tests is None else tests)):
        raise InputError(
            f"{_tests_folder(folder)} holds no tests: pairs such as 01.in and 01.out, or 01.call "
            "and 01.out; doctests; or unittest and pytest files named as test_NAME.py is. "
            "`unknot import` reads those of GitHub Classroom, Kattis and CodeRunner"
        )
    data = {file.path: file for file in (*project.data(tests), *_given_files(folder, settings))}
    examples = read_selection(files.get(FILE_NAME))
    home = folder.resolve()
    assignment = Assignment(tests, settings, home.name, examples=examples, folder=home, **code)
    return placed(replace(assignment, files=tuple(data.values())), project)


def read_tests(
    folder: Path, settings: AssignmentSettings, unanswered: bool = False
) -> tuple[list[Case], Project]:
    """The tests, and the files that are no part of a pair."""
    inner = _tests_folder(folder)
    groups = grouped(inner, True, unanswered)
    paired = [path for parts in groups for path in parts.values()]
    project = Project(walk(folder, paired), settings.hidden)
    if not project.suites:
        groups = grouped(inner, unanswered=unanswered)
    elif paired and any(map(_NAMES_A_PAIR.search, project.suites.values())):
        # They are the data of a test file, which knows how to use them.
        groups, project = [], Project(walk(folder), settings.hidden)
    tests = list(read_pairs(groups, settings.hidden))
    for path in project.doctests.values():
        hidden = matches(settings.hidden, path.stem, path.name)
        tests.append(Case(path.stem, Kind.DOCTEST, read_text(path), "", hidden))
    tests = [project.with_files(test) if test.kind is Kind.DOCTEST else test for test in tests]
    tests += project.cases()
    if settings.doctests or (settings.doctests is None and not tests):
        tests += _docstring_tests(project, settings)
    return tests, project


def assignment_folders(course: Path) -> list[Path]:
    return [path for path in entries(course).values() if path.is_dir()]


def submissions(assignment: Path) -> Iterator[Path]:
    """Every one-file attempt, by author and then in time order."""
    folder = entries(assignment).get("submissions")
    for author in entries(folder).values() if folder else ():
        if author.is_dir():
            yield from (path for name, path in entries(author).items() if name.endswith(".py"))


def folder_submissions(assignment: Path) -> Iterator[Path]:
    """Every attempt of several modules, in the same order."""
    folder = entries(assignment).get("submissions")
    for author in entries(folder).values() if folder else ():
        if author.is_dir():
            inner = entries(author).items()
            yield from (path for name, path in inner if path.is_dir() and name != "__pycache__")


def _given_files(folder: Path, settings: AssignmentSettings) -> Iterator[File]:
    for file in read_files(_inner(folder, "files")):
        hidden = matches_path(settings.hidden, f"files/{file.path}")
        yield replace(file, private=hidden or is_solution(file.path))


def _inner(folder: Path, name: str) -> Path | None:
    path = entries(folder).get(name)
    return path if path and path.is_dir() else None


def _tests_folder(folder: Path) -> Path:
    return _inner(folder, "tests") or folder


def _settings(path: Path | None) -> AssignmentSettings:
    try:
        return AssignmentSettings.model_validate(read_toml(path) if path else {})
    except ValidationError as error:
        raise invalid(path, error) from error


def _code(path: Path | None) -> str:
    code = Source.read(path).code if path else ""
    try:
        parse(code)
    except SourceError as error:
        raise InputError(f"{path}: {error}") from error
    return code


def _docstring_tests(project: Project, settings: AssignmentSettings) -> Iterator[Case]:
    """From the reference or the starter code, or else from the folder's own modules."""
    from unknot.course.doctests import in_docstrings  # `doctest` is slow to import

    def tests(name: str, *uses: Module) -> Iterator[Case]:
        for title, text in in_docstrings(read_code(project.files[name])):
            test = Case(title, Kind.DOCTEST, text, "", matches(settings.hidden, title))
            yield replace(project.with_files(test), uses=uses)

    modules = {name.lower(): name for name in project.files if re.fullmatch(r"[\w-]+\.py", name)}
    for name in filter(None, map(modules.get, ("reference.py", "starter.py"))):
        if found := list(tests(name)):
            yield from found
            return
    for name in modules.values():
        if name.lower() not in OWN_CODE and name not in project.suites:
            yield from tests(name, Module(module_name(name), name))
