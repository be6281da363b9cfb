"""Reading a course from disk. docs/assignments.md gives the layout."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from unknot.core.errors import InputError, SourceError
from unknot.core.files import read_text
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
from unknot.course.lessons import read_lessons
from unknot.course.listing import (
    CODE,
    OWN_CODE,
    entries,
    inner,
    matches,
    names_below_home,
    own_file,
    read_files,
    walk,
)
from unknot.course.pairs import Parts, grouped, read_pairs
from unknot.course.privacy import is_solution
from unknot.course.project import Project
from unknot.course.selection import FILE_NAME, read_selection
from unknot.course.settings_file import check_patterns, read_settings, settings_file
from unknot.course.submission import placed

_NAMES_A_PAIR = re.compile(r"""\.in["']""")
_READS_FILES = re.compile(r"\b(open|i?glob|Path|listdir|walk)\b|\.txt\b")


def load_assignment(folder: Path, tests: Sequence[Case] | None = None) -> Assignment:
    """`folder` is an assignment, a bare folder of tests, or a repository with test files.

    `tests` take the place of the folder's own.
    """
    settings = read_settings(settings_path := settings_file(folder))
    code: dict[str, Any] = {name: _code(own_file(folder, f"{name}.py")) for name in CODE}
    code["starter"] = Source.read(path).code if (path := own_file(folder, "starter.py")) else ""
    code["statement"] = read_text(path) if (path := own_file(folder, "statement.md")) else ""
    found, project = read_tests(folder, settings, unanswered=tests is not None)
    if found and tests is None and (patterns := _meant_patterns(found, settings)):
        paired = (name for parts in grouped(folder, lenient=True) for name in parts.names)
        names = [*(test.name for test in found), *paired, *project.names()]
        check_patterns(settings_path, patterns, names)
    if not (tests := tuple(found if tests is None else tests)):
        raise InputError(
            f"{inner(folder, 'tests') or folder} holds no tests: pairs such as 01.in and 01.out, "
            "or 01.call and 01.out; doctests; or unittest and pytest files named as test_NAME.py "
            "is. `unknot import` reads those of GitHub Classroom, Kattis and CodeRunner"
        )
    data = {file.path: file for file in (*project.data(tests), *_given_files(folder, settings))}
    examples = read_selection(own_file(folder, FILE_NAME))
    home = folder.resolve()
    code["in_course"] = folder.parent.resolve() / folder.name if folder.is_symlink() else home
    code["rules_off"] = tuple(sorted(set(read_lessons(code["in_course"].parent).off)))
    assignment = Assignment(tests, settings, home.name, examples=examples, folder=home, **code)
    return placed(replace(assignment, files=tuple(data.values())), project)


def _meant_patterns(tests: Sequence[Case], settings: AssignmentSettings) -> list[str]:
    """Version 0.1.0 gave `secret-*` to every Kattis problem, also to one with no secret data.

    `unknot record` may have added tests to it since.
    """
    names = [test.name for test in tests if not re.fullmatch(r"(generated-)?\d+", test.name)]
    only_samples = bool(names) and all(name.startswith("sample-") for name in names)
    return [pattern for pattern in settings.hidden if pattern != "secret-*" or not only_samples]


def read_tests(
    folder: Path, settings: AssignmentSettings, unanswered: bool = False
) -> tuple[list[Case], Project]:
    """The tests, and the files that are no part of a pair."""
    groups = grouped(folder, True, unanswered)
    project = _project(folder, groups, settings)
    if not project.suites:
        groups = grouped(folder, unanswered=unanswered)
    elif (own := _not_data(groups, "\n".join(project.suites.values()))) != groups:
        groups, project = own, _project(folder, own, settings)
    tests = list(read_pairs(groups, settings.hidden))
    for name, path in project.doctests.items():
        hidden = matches(settings.hidden, *names_below_home(name))
        tests.append(Case(path.stem, Kind.DOCTEST, read_text(path), "", hidden))
    tests = [project.with_files(test) if test.kind is Kind.DOCTEST else test for test in tests]
    tests += project.cases()
    if settings.doctests or (settings.doctests is None and not tests):
        tests += _docstring_tests(project, settings)
    return tests, project


def _not_data(groups: list[Parts], test_code: str) -> list[Parts]:
    """Beside a test file, pairs may be its data, which it knows how to use."""
    usual = [parts for parts in groups if parts.is_usual]
    if _NAMES_A_PAIR.search(test_code) or not usual:
        return []
    return usual if _READS_FILES.search(test_code) else groups


def _project(folder: Path, groups: Sequence[Parts], settings: AssignmentSettings) -> Project:
    return Project(walk(folder, [path for one in groups for path in one.values()]), settings.hidden)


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
    for file in read_files(inner(folder, "files")):
        hidden = matches(settings.hidden, *names_below_home(f"files/{file.path}"))
        yield replace(file, private=hidden or is_solution(file.path))


def _code(path: Path | None) -> str:
    code = Source.read(path).code if path else ""
    try:
        parse(code)
    except SourceError as error:
        raise InputError(f"{path}: {error}") from error
    return code


def _docstring_tests(project: Project, settings: AssignmentSettings) -> Iterator[Case]:
    """From the reference or the starter code, or else from the folder's own modules."""
    from unknot.course.doctests import examples_only, in_docstrings  # `doctest` is slow to import

    def tests(name: str, *uses: Module) -> Iterator[Case]:
        for title, text in in_docstrings(read_code(project.files[name])):
            text = text if name.lower() == "starter.py" else examples_only(text)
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
