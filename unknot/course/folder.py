"""Reading a course from disk. docs/assignments.md gives the layout."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from unknot.core.errors import InputError, SourceError
from unknot.core.files import read_text
from unknot.core.notebooks import SUFFIX
from unknot.core.source import Source, parse
from unknot.course import check50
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
from unknot.course.left_out import FoundTests, out_of_reach, unused_tests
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
from unknot.course.submission import placed, programs

_NAMES_A_PAIR = re.compile(r"""\.in["']""")
_READS_FILES = re.compile(r"\b(open|i?glob|Path|listdir|walk)\b|\.txt\b")


def load_assignment(
    folder: Path, tests: Sequence[Case] | None = None, seen: Sequence[str] = (), program: str = ""
) -> Assignment:
    """`folder` is an assignment, a bare folder of tests, or a repository with test files.

    `tests` take the place of the folder's own. `seen` is as in `Project`. `program` is the path
    of the student's module, where a run of the tests has shown it.
    """
    settings = read_settings(settings_path := settings_file(folder))
    code: dict[str, Any] = {name: _code(own_file(folder, f"{name}.py")) for name in CODE}
    code["starter"] = Source.read(path).code if (path := own_file(folder, "starter.py")) else ""
    code["statement"] = read_text(path) if (path := own_file(folder, "statement.md")) else ""
    read, project = read_tests(folder, settings, tests is not None, seen)
    found = read.tests
    if found and tests is None and (patterns := _meant_patterns(found, settings)):
        paired = (name for parts in grouped(folder, lenient=True) for name in parts.names)
        names = [
            *(name for test in found for name in (test.name, test.name.partition(",")[0])),
            *paired,
            *project.names(),
        ]
        check_patterns(settings_path, patterns, names)
    if not (tests := tuple(found if tests is None else tests)):
        raise InputError(
            f"{inner(folder, 'tests') or folder} holds no tests: pairs such as 01.in and 01.out, "
            "or 01.call and 01.out; doctests; or unittest and pytest files named as test_NAME.py "
            "is. `unknot import` reads those of GitHub Classroom, Kattis and CodeRunner"
            + "".join(f"\nNot run: {reason}" for reason in read.left_out)
        )
    data = {file.path: file for file in (*project.data(tests), *_given_files(folder, settings))}
    examples = read_selection(own_file(folder, FILE_NAME))
    home = folder.resolve()
    code["in_course"] = folder.parent.resolve() / folder.name if folder.is_symlink() else home
    code["rules_off"] = tuple(sorted(set(read_lessons(code["in_course"].parent).off)))
    code |= {"left_out": tuple(read.left_out), "origins": tuple(sorted(read.read))}
    assignment = Assignment(tests, settings, home.name, examples=examples, folder=home, **code)
    return placed(
        replace(assignment, files=tuple(data.values())),
        project,
        [program] if program else read.sources,
    )


def _meant_patterns(tests: Sequence[Case], settings: AssignmentSettings) -> list[str]:
    """Version 0.1.0 gave `secret-*` to every Kattis problem, also to one with no secret data.

    `unknot record` may have added tests to it since.
    """
    names = [test.name for test in tests if not re.fullmatch(r"(generated-)?\d+", test.name)]
    only_samples = bool(names) and all(name.startswith("sample-") for name in names)
    return [pattern for pattern in settings.hidden if pattern != "secret-*" or not only_samples]


def read_tests(
    folder: Path, settings: AssignmentSettings, unanswered: bool = False, seen: Sequence[str] = ()
) -> tuple[FoundTests, Project]:
    """The tests, and the files that are no part of a pair."""
    groups = grouped(folder, True, unanswered)
    project = _project(folder, groups, settings, seen)
    if not project.suites:
        groups = grouped(folder, unanswered=unanswered)
    elif (own := _not_data(groups, "\n".join(project.suites.values()))) != groups:
        groups, project = own, _project(folder, own, settings, seen)
    tests = list(read_pairs(groups, settings.hidden))
    for name, path in project.doctests.items():
        hidden = matches(settings.hidden, *names_below_home(name))
        tests.append(Case(path.stem, Kind.DOCTEST, read_text(path), "", hidden))
    tests = [project.with_files(test) if test.kind is Kind.DOCTEST else test for test in tests]
    tests += project.cases()
    found = _of_other_tools(project, settings)
    tests += found.tests
    if settings.doctests or (settings.doctests is None and not tests and not found.read):
        tests += _docstring_tests(project, settings)
    used = {module.path for test in tests for module in test.uses} | found.read | {*project.suites}
    used |= {file.path.removeprefix(check50.HOME) for test in tests for file in test.files}
    unused = sorted(unused_tests(project.files, used | OWN_CODE))
    return replace(
        found, tests=tests, left_out=[*found.left_out, *unused, *out_of_reach(project.suites)]
    ), project


def is_graded_by_a_tool(folder: Path) -> bool:
    """Whether ok, otter-grader or nbgrader has tests in the folder itself."""
    homes = {"": folder, "tests/": inner(folder, "tests")}
    there = {at + p.name: p for at, home in homes.items() if home for p in entries(home).values()}
    project = Project({name: path for name, path in there.items() if path.is_file()}, ())
    return bool(_of_other_tools(project, AssignmentSettings.model_validate({})).read)


def _of_other_tools(project: Project, settings: AssignmentSettings) -> FoundTests:
    """ok, otter-grader and nbgrader."""
    if not any(path.endswith((".ok", SUFFIX)) or "test" in path.lower() for path in project.files):
        return FoundTests()
    # `doctest` is slow to import.
    from unknot.course.graded_notebooks import notebook_module, notebooks_in, read_notebook_tests
    from unknot.course.ok import read_ok

    found = read_ok(project.files)
    handed_in = [
        path for path in found.sources or notebooks_in(project.files) if path.endswith(SUFFIX)
    ]
    in_cells = read_notebook_tests(project.files, with_metadata=not found.tests)
    own = tuple(map(notebook_module, handed_in)) if len(handed_in) == 1 else ()
    tests = []
    for test in (*found.tests, *in_cells.tests):
        hidden = test.hidden or matches(settings.hidden, test.name, test.name.partition(",")[0])
        tests.append(project.with_files(replace(test, uses=test.uses or own, hidden=hidden)))
    left_out = [*found.left_out, *in_cells.left_out]
    return FoundTests(tests, left_out, found.read | in_cells.read, found.sources)


def _not_data(groups: list[Parts], test_code: str) -> list[Parts]:
    """Beside a test file, pairs may be its data, which it knows how to use."""
    usual = [parts for parts in groups if parts.is_usual]
    if _NAMES_A_PAIR.search(test_code) or not usual:
        return []
    return usual if _READS_FILES.search(test_code) else groups


def _project(
    folder: Path, groups: Sequence[Parts], settings: AssignmentSettings, seen: Sequence[str]
) -> Project:
    paired = [path for one in groups for path in one.values()]
    return Project(walk(folder, paired), settings.hidden, seen)


def assignment_folders(course: Path) -> list[Path]:
    return [path for path in entries(course).values() if path.is_dir()]


def submissions(assignment: Path) -> Iterator[Path]:
    """Every one-file attempt, by author and then in time order."""
    folder = entries(assignment).get("submissions")
    for author in entries(folder).values() if folder else ():
        if author.is_dir():
            yield from (
                path for name, path in entries(author).items() if name.endswith((".py", SUFFIX))
            )


def folder_submissions(assignment: Path) -> Iterator[Path]:
    """Every attempt of several modules, in the same order."""
    folder = entries(assignment).get("submissions")
    for author in entries(folder).values() if folder else ():
        if author.is_dir():
            inner = entries(author).items()
            yield from (path for name, path in inner if path.is_dir() and name != "__pycache__")


def module_submissions(assignment: Path, name: str) -> Iterator[Path]:
    """In the attempts of several modules, each file of this name."""
    for attempt in folder_submissions(assignment):
        with suppress(InputError):
            yield from (file for file in walk(attempt).values() if file.name == name)


def as_submitted(assignment: Assignment, author: str, code: str) -> Assignment:
    """With the other modules of the author's attempt that holds `code`, if there is one."""
    everyone = inner(assignment.folder, "submissions") if assignment.folder else None
    is_there = (
        author
        and everyone
        and (everyone / author).parent == everyone
        and (everyone / author).is_dir()
    )
    for attempt in entries(everyone / author).values() if everyone and is_there else ():
        with suppress(InputError):
            for one in programs(assignment, attempt) if attempt.is_dir() else ():
                if Source.read(one.file).code == code:
                    return one.assignment
    return assignment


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
