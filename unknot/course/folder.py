"""Reading a course from disk. docs/assignments.md gives the layout."""

import re
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from unknot.core.errors import InputError, LimitError, SourceError
from unknot.core.files import invalid, read_text, read_toml
from unknot.core.limits import MAX_TESTS
from unknot.core.source import Source, parse
from unknot.course.assignment import Assignment, AssignmentSettings, Case, Kind
from unknot.course.selection import FILE_NAME, read_selection

_KINDS = {".in": Kind.INPUT, ".call": Kind.CALL}
_CODE = ("prelude", "reference", "generator", "validator")
_ANSWERS = (".out", ".ans")


def load_assignment(folder: Path) -> Assignment:
    """`folder` is an assignment, or a bare folder of tests."""
    files = _entries(folder)
    settings = _settings(files.get("assignment.toml"))
    tests_folder = files.get("tests", folder)
    tests = tuple(_tests(tests_folder, settings.hidden))
    if not tests:
        raise InputError(
            f"{tests_folder} holds no tests: pairs such as 01.in and 01.out, or 01.call and "
            "01.out (unittest and pytest files are not read)"
        )
    code: dict[str, Any] = {name: _code(files.get(f"{name}.py")) for name in _CODE}
    code["starter"] = Source.read(path).code if (path := files.get("starter.py")) else ""
    code["statement"] = read_text(path) if (path := files.get("statement.md")) else ""
    examples = read_selection(files.get(FILE_NAME))
    home = folder.resolve()
    return Assignment(tests, settings, home.name, examples=examples, folder=home, **code)


def assignment_folders(course: Path) -> list[Path]:
    return [path for path in _entries(course).values() if path.is_dir()]


def submissions(assignment: Path) -> Iterator[Path]:
    """Every one-file attempt, by author and then in time order."""
    folder = _entries(assignment).get("submissions")
    for author in _entries(folder).values() if folder else ():
        if author.is_dir():
            yield from (path for name, path in _entries(author).items() if name.endswith(".py"))


def _entries(folder: Path) -> dict[str, Path]:
    """A folder's visible entries by lower-case name, 2 before 10. No twin in case is lost."""
    try:
        paths = [path for path in folder.iterdir() if not path.name.startswith(".")]
    except OSError as error:
        raise InputError(f"cannot read the folder {folder}: {error.strerror}") from error
    entries: dict[str, Path] = {}
    for path in sorted(paths, key=lambda path: _natural(path.name)):
        name = path.name.lower()
        entries[path.name + "/" + name if name in entries else name] = path
    return entries


def _natural(name: str) -> str:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name) + name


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


def _tests(folder: Path, hidden: tuple[str, ...]) -> Iterator[Case]:
    files = list(_entries(folder).values())
    given = _by_stem([path for path in files if path.suffix.lower() in _KINDS])
    answers = _by_stem([path for path in files if path.suffix.lower() in _ANSWERS])
    if len(given) > MAX_TESTS:
        raise LimitError(f"{folder} holds more tests than the limit of {MAX_TESTS}")
    for stem, path in answers.items():
        if stem not in given:
            raise InputError(f"{path} has no {path.stem}.in or {path.stem}.call beside it")
    for stem, path in given.items():
        if stem not in answers:
            raise InputError(f"{path} has no {path.stem}.out beside it")
        names = (stem, path.name.lower())
        secret = any(fnmatch(name, pattern.lower()) for pattern in hidden for name in names)
        kind = _KINDS[path.suffix.lower()]
        yield Case(path.stem, kind, read_text(path), read_text(answers[stem]), secret)


def _by_stem(paths: list[Path]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path in paths:
        if (other := found.setdefault(path.stem.lower(), path)) != path:
            raise InputError(f"{other} and {path.name} belong to the same test; keep one")
    return found
