"""An assignment's tests and settings: read from `--tests`, and added to a course."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

import tomlkit

from unknot.core.errors import InputError
from unknot.core.files import read_toml
from unknot.core.limits import MAX_TEST_BYTES, MAX_TESTS
from unknot.core.source import read_bytes
from unknot.course.assignment import AssignmentSettings, Case, Kind
from unknot.course.folder import load_assignment
from unknot.course.importers.export import Export, entries, find
from unknot.course.importers.formats import validated
from unknot.course.importers.records import Task

_SETTINGS = "assignment.toml"
_EXTRAS = (_SETTINGS, "statement.md", "prelude.py", "reference.py", "generator.py", "validator.py")
_SUFFIXES = {Kind.INPUT: ".in", Kind.CALL: ".call"}


def is_tests_folder(folder: Path) -> bool:
    inner = find(folder, "tests") or folder
    return any(path.suffix.lower() in _SUFFIXES.values() for path in entries(inner))


def read_task(export: Export, folder: Path, assignment: str) -> Task:
    """`folder` is an assignment, or a bare folder of tests."""
    tests = tuple(test for test in load_assignment(folder).tests if test.kind in _SUFFIXES)
    extras = {name: path for name in _EXTRAS if (path := find(folder, name))}
    for path in sorted(entries(find(folder, "tests") or folder)):
        is_test = path.suffix.lower() in (*_SUFFIXES.values(), ".out", ".ans")
        if not is_test and path not in extras.values():
            kind = "a unittest or pytest file" if path.suffix == ".py" else "not part of a test"
            export.skip(path, f"{kind}; only .in and .call tests are imported")
    files = {name: read_bytes(path, MAX_TEST_BYTES) for name, path in extras.items()}
    return Task(assignment, tests, files=files)


def given_task(export: Export, folder: Path, assignment: str) -> Task | None:
    """What `--tests` has for an assignment: its own subfolder, or else the folder itself."""
    own = find(folder, assignment)
    if own and is_tests_folder(own):
        return read_task(export, own, assignment)
    if not is_tests_folder(folder) and any(map(is_tests_folder, entries(folder))):
        return None
    return read_task(export, folder, assignment)


def stage_task(export: Export, task: Task, old: Path, new: Path) -> int:
    """Writes to `new` what the assignment `old` lacks, and returns its number of tests."""
    files = dict(task.files)
    if task.settings:
        validated(AssignmentSettings, dict(task.settings), task.assignment)
        files[_SETTINGS] = tomlkit.dumps({"version": 1, **task.settings}).encode()
    new.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        if not (path := find(old, name)):
            (new / name).write_bytes(data)
        elif _differs(path, data, task):
            export.note(task.assignment, f"the course's {name} differs from the new one, and stays")
    folder = find(old, "tests")
    there = load_assignment(old).tests if folder and is_tests_folder(old) else ()
    fresh = list(_fresh(export, task, there))
    if fresh:
        _write_tests(fresh, folder, new / (folder.name if folder else "tests"))
    return len(there) + len(fresh)


def _differs(path: Path, data: bytes, task: Task) -> bool:
    if path.name == _SETTINGS and task.settings:
        there = read_toml(path)
        return any(there.get(key) != value for key, value in task.settings.items())
    return path.read_bytes() != data


def _fresh(export: Export, task: Task, there: Sequence[Case]) -> Iterator[Case]:
    taken = {test.name.lower(): test for test in there}
    for test in task.tests:
        where = f"{task.assignment}, test {test.name}"
        if other := taken.get(test.name.lower()):
            if (other.kind, other.given, other.expected) != (test.kind, test.given, test.expected):
                export.skip(where, "the course has another test of this name, which stays")
        elif len(taken) >= MAX_TESTS:
            export.skip(where, f"past the limit of {MAX_TESTS} tests")
        else:
            taken[test.name.lower()] = test
            yield test


def _write_tests(tests: Sequence[Case], old: Path | None, new: Path) -> None:
    if old:
        shutil.copytree(old, new, symlinks=True)
    new.mkdir(exist_ok=True)
    for test in tests:
        for suffix, text in ((_SUFFIXES[test.kind], test.given), (".out", test.expected)):
            if (path := new / f"{test.name}{suffix}").exists():
                raise InputError(f"{old} has a stray {path.name}; remove it")
            path.write_bytes(text.encode())
