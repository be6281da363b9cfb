"""An assignment's tests and settings: read from `--tests`, and added to a course."""

import glob
import re
import shlex
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

import tomlkit

from unknot.core.errors import InputError
from unknot.core.files import decode, read_text, validated
from unknot.core.limits import MAX_SOURCE_BYTES, MAX_TEST_BYTES, MAX_TESTS
from unknot.core.source import read_bytes
from unknot.course import check50, suites
from unknot.course.assignment import Assignment, AssignmentSettings, Case, Kind
from unknot.course.folder import is_graded_by_a_tool, load_assignment
from unknot.course.listing import OWN_CODE, matches, names_below_home, own_file, walk
from unknot.course.pairs import SUFFIXES, Parts, grouped, read_pairs
from unknot.course.project import Project
from unknot.course.settings_file import read_settings, settings_file
from unknot.importers.export import Export, entries, find
from unknot.importers.records import ImportedTask

_SETTINGS = "assignment.toml"
_EXTRAS = ("statement.md", "run_tests.py", *sorted(OWN_CODE))


def is_tests_folder(folder: Path) -> bool:
    inner = find(folder, "tests") or folder
    if any(path.suffix.lower() in (".in", ".args", *SUFFIXES.values()) for path in entries(inner)):
        return True
    files = {path.name: path for one in {folder, inner} for path in entries(one) if path.is_file()}
    with suppress(InputError):
        project = Project(files, ())
        if project.suites or project.doctests or grouped(folder, lenient=True):
            return True
        return is_graded_by_a_tool(folder)
    return True  # reading it names the cause


def read_task(export: Export, folder: Path, name: str) -> ImportedTask:
    """`folder` is an assignment, a bare folder of tests, or a repository with test files."""
    assignment = load_assignment(folder)
    inner = find(folder, "tests") or folder
    groups = grouped(folder, lenient=True)
    names = {test.name for test in assignment.tests}
    pairs = tuple(test for test in read_pairs(groups, ()) if test.name in names)
    paths = {name: path for name in _EXTRAS if (path := own_file(folder, name))}
    paths |= {_SETTINGS: path} if (path := settings_file(folder)) else {}
    paths |= project_files(folder, assignment, {test.name for test in pairs})
    used = {*paths.values(), *(path for parts in groups for path in parts.values())}
    for path in sorted(entries(inner)):
        if path.is_file() and path not in used:
            export.skip(path, "not part of a test")
    files = {name: read_bytes(path, MAX_TEST_BYTES) for name, path in paths.items()}
    others = [test for test in assignment.tests if test.name not in {one.name for one in pairs}]
    task = ImportedTask(name, pairs, files=files, in_files=case_names(others))
    patterns = assignment.settings.hidden
    if patterns and (hidden := _hidden_as_saved(task, patterns, groups, folder)) != list(patterns):
        task = _with_setting(task, "hidden", hidden)
    if assignment.place:  # the name was inferred with the help of files that are not imported
        task = _with_setting(task, "module", assignment.settings.module)
    return task


def _hidden_as_saved(
    task: ImportedTask, patterns: Sequence[str], groups: Sequence[Parts], folder: Path
) -> list[str]:
    """`input2.txt` is saved as `2.in`, so a pattern that names it gives way to the test's name.

    One that names only files which are not imported is dropped, since it would match nothing.
    """
    saved = {
        test.name: [name for part, _ in _parts(test) for name in names_below_home(f"tests/{part}")]
        for test in task.tests
    }
    before = [name for parts in groups for name in parts.names]
    before += chain(*map(names_below_home, walk(folder)))
    after = [*saved, *chain(*saved.values(), *map(names_below_home, task.files)), *task.in_files]
    kept = [one for one in patterns if matches([one], *after) or not matches([one], *before)]
    return kept + [
        glob.escape(parts.name)
        for parts in groups
        if parts.name in saved
        and matches(patterns, *parts.names)
        and not matches(kept, parts.name, *saved[parts.name])
    ]


def project_files(folder: Path, assignment: Assignment, pairs: Iterable[str]) -> dict[str, Path]:
    """Test files, and what they and the program need. The folder's own copy of that stays out."""
    there = walk(folder)
    others = [test for test in assignment.tests if test.name not in pairs or test.uses]
    wanted = {
        file.path for files in (assignment.files, *(t.files for t in others)) for file in files
    }
    wanted = (wanted | {test.path for test in others}) - {assignment.program_path}
    wanted = {path.removeprefix(check50.HOME) for path in wanted} | {*assignment.origins}
    texts = Project(there, ()).doctests
    if not texts and not assignment.has_suites:  # then doctests are in that copy's docstrings
        wanted |= {module.path for test in others if test.name not in pairs for module in test.uses}
    found = {n: path for n, path in there.items() if n in wanted or n.lower().startswith("files/")}
    return found | {f"tests/{path.name}": path for path in texts.values()}


def _with_setting(task: ImportedTask, key: str, value: object) -> ImportedTask:
    if _SETTINGS not in task.files:
        return replace(task, settings={**task.settings, key: value})
    document = tomlkit.parse(decode(task.files[_SETTINGS], _SETTINGS))
    document[key] = value
    return replace(task, files={**task.files, _SETTINGS: document.as_string().encode()})


def case_names(tests: Iterable[Case]) -> tuple[str, ...]:
    names = (
        f"{test.name}::{function.name}" if function else test.name
        for test in tests
        for function in (suites.functions(test.given) if test.path else ()) or [None]
    )
    return tuple(dict.fromkeys(names))


def words_in_tests(folders: Iterable[Path]) -> set[str]:
    """The words that the tests and the given code of these assignments may use as identifiers."""
    words, pending = set[str](), [path for folder in folders for path in entries(folder)]
    while pending:
        path = pending.pop()
        if path.is_dir() and path.name.lower() != "submissions":
            pending += entries(path)
        elif path.is_file() and path.suffix.lower() not in (".out", ".md", ".toml"):
            with path.open(encoding="utf-8", errors="ignore") as file:
                words.update(re.findall(r"[^\W\d]\w*", file.read(MAX_SOURCE_BYTES)))
    return words


def given_task(export: Export, folder: Path, assignment: str) -> ImportedTask | None:
    """What `--tests` has for an assignment: its own subfolder, or else the folder itself."""
    own = find(folder, assignment)
    if own and is_tests_folder(own):
        return read_task(export, own, assignment)
    if not is_tests_folder(folder) and any(map(is_tests_folder, entries(folder))):
        return None
    return read_task(export, folder, assignment)


def stage_task(export: Export, task: ImportedTask, old: Path, new: Path) -> int:
    """Writes to `new` what the assignment `old` lacks, and returns its number of tests."""
    files = dict(task.files)
    if task.settings:
        validated(AssignmentSettings, dict(task.settings), task.assignment)
        files[_SETTINGS] = tomlkit.dumps({"version": 1, **task.settings}).encode()
    new.mkdir(parents=True, exist_ok=True)
    own_settings = settings_file(old) if old.is_dir() else None
    settings = files.pop(_SETTINGS, None) if own_settings else None
    for name, data in files.items():
        if not (path := find(old, *name.split("/")) or find(old, f"{name}.txt")):
            _add(old, new, name, data)
        elif not path.is_file() or path.read_bytes() != data:
            export.note(task.assignment, f"the course's {name} differs from the new one, and stays")
    there = load_assignment(old).tests if old.is_dir() and is_tests_folder(old) else ()
    fresh = list(_fresh(export, task, there))
    for name, data in (part for test in fresh for part in _parts(test)):
        if find(old, "tests", *name.split("/")):
            raise InputError(f"{old} has a stray tests/{name}; remove it")
        _add(old, new, f"tests/{name}", data)
    if own_settings and settings:
        _merge_settings(export, own_settings, decode(settings, _SETTINGS), old, new)
    return len({*case_names([*there, *fresh]), *task.in_files})


def _add(old: Path, new: Path, name: str, data: bytes) -> None:
    """A staged folder replaces the old one whole, so it starts as a copy of that."""
    top, _, rest = name.partition("/")
    if rest and (folder := find(old, top)):
        top = folder.name
        if not (new / top).exists():
            shutil.copytree(folder, new / top, symlinks=True)
    path = new / top / rest
    if path.resolve() != new.resolve() / top / rest:
        raise InputError(f"{old / name} is behind a link; remove the link")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def _merge_settings(export: Export, path: Path, incoming: str, old: Path, new: Path) -> None:
    """The course's settings stay, except that what comes in hidden must be hidden there too."""
    document, wanted = tomlkit.parse(read_text(path)), tomlkit.parse(incoming).unwrap()
    hidden = list(read_settings(path).hidden)
    patterns = AssignmentSettings.model_validate(wanted).hidden
    if any(entries(new)) and (more := [one for one in patterns if one not in hidden]):
        document["hidden"] = wanted["hidden"] = hidden + more
        _add(old, new, path.relative_to(old).as_posix(), document.as_string().encode())
        export.note(old.name, f"added to `hidden`, for the new tests: {', '.join(more)}")
    if any(document.get(key) != value for key, value in wanted.items() if key != "version"):
        export.note(old.name, f"the course's {_SETTINGS} differs from the new one, and stays")


def _fresh(export: Export, task: ImportedTask, there: Sequence[Case]) -> Iterator[Case]:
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


def _parts(test: Case) -> Iterator[tuple[str, bytes]]:
    """The files that `pairs` reads this test from."""
    texts = {SUFFIXES.get(test.kind, ".in"): test.given}
    if test.kind is not Kind.DOCTEST:
        texts[".out"] = test.expected
    own = test.comparison and tomlkit.dumps(
        test.comparison.model_dump(exclude_unset=True, exclude_none=True)
    )
    more = {".in": test.stdin, ".args": shlex.join(test.args), ".toml": own}
    texts |= {suffix: text for suffix, text in more.items() if text}
    yield from ((test.name + suffix, text.encode()) for suffix, text in texts.items())
    for suffix, files in ((".files", test.files), (".writes", test.writes)):
        yield from ((f"{test.name}{suffix}/{file.path}", file.data) for file in files)
