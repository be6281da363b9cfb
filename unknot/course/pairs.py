"""Tests that are files of one stem: `01.in` and `01.out`, and what else goes with them."""

import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from pydantic import ValidationError

from unknot.core.errors import InputError, LimitError
from unknot.core.files import invalid, read_text, read_toml
from unknot.core.limits import MAX_TESTS
from unknot.course.assignment import Case, Kind
from unknot.course.comparison import Comparison
from unknot.course.listing import (
    SETTINGS,
    entries,
    inner,
    is_apart,
    matches,
    names_below_home,
    natural,
    read_files,
)
from unknot.course.spellings import FOLDERS, spelling

SUFFIXES = {Kind.CALL: ".call", Kind.SNIPPET: ".snippet", Kind.DOCTEST: ".doctest"}
_GIVEN = (".in", ".args", ".files", *SUFFIXES.values())
_SECRET_FOLDER = re.compile(r"hidden|secret|private", re.I)
_TEST_FOLDER = re.compile(
    r"(.*[-_ ])?(tests?|(test)?cases|samples?|public|visible|hidden|secret|private)([-_ \d].*)?"
    r"|(in|out)(puts?)?|expected",
    re.I,
)
_SET_ASIDE = re.compile(
    r"_.*|files|submissions|venv|node_modules|(.*[-_ .])?(old|bak|backups?|unused|disabled)", re.I
)
_DEEPEST = 4


class Parts(dict[str, Path]):
    """One test's files, by the usual suffix of each."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name, self._folder = name, folder
        self.is_usual = False
        """It has a file such as `01.in`, directly in the folder of tests."""

    @property
    def names(self) -> list[str]:
        """All that a pattern in `hidden` may call it."""
        paths = (path.relative_to(self._folder).as_posix() for path in self.values())
        return [self.name, *(name for path in paths for name in names_below_home(path))]

    def is_hidden(self, patterns: Sequence[str]) -> bool:
        folders = self.name.split("/")[:-1]
        return any(map(_SECRET_FOLDER.search, folders)) or matches(patterns, *self.names)


def grouped(folder: Path, lenient: bool = False, unanswered: bool = False) -> list[Parts]:
    """The tests of an assignment, or of a bare folder of tests.

    `lenient` passes over what is not a whole test: it may be a unittest file's data.
    `unanswered` keeps those that lack only what is expected.
    """
    home = inner(folder, "tests") or folder
    groups = _groups(folder, home, _paths(home, home != folder or _is_for_tests(home)))
    if home != folder:  # whole tests beside `tests/` were meant to count too
        beside = _groups(folder, folder, _paths(folder, False, skipped=home))
        taken = {parts.name.lower() for parts in groups}
        groups += [p for p in beside if p.name.lower() not in taken and not _fault(p, False)]
    if len(groups) > MAX_TESTS:
        raise LimitError(f"{home} holds more tests than the limit of {MAX_TESTS}")
    whole = [parts for parts in groups if not _fault(parts, False)]
    meant = [parts for parts in groups if parts in whole or _is_meant(parts, whole)]
    faults = [_fault(parts, unanswered) for parts in meant]
    if any(faults) and not lenient:
        raise InputError(next(filter(None, faults)))
    return [parts for parts, fault in zip(meant, faults, strict=True) if not fault]


def _is_for_tests(folder: Path) -> bool:
    """The subfolders of any other bare folder may be a course's assignments."""
    spelled = (spelling(PurePosixPath(name)) for name in entries(folder))
    return any(one and one.role == ".out" for one in spelled) or _is_named_tests(folder)


def _is_named_tests(folder: Path) -> bool:
    return folder.resolve().name.lower() == "tests"


def _paths(folder: Path, deep: bool, skipped: Path | None = None, depth: int = 0) -> Iterator[Path]:
    """Without `deep`, only subfolders that are named as folders of tests are entered."""
    for path in entries(folder).values():
        if path.is_dir() == (path.suffix.lower() in FOLDERS):
            yield path
        elif path.is_dir() and path != skipped and (deep or _TEST_FOLDER.fullmatch(path.name)):
            is_aside = _SET_ASIDE.fullmatch(path.name) or path.is_symlink() or is_apart(path)
            if not is_aside and depth < _DEEPEST:
                yield from _paths(path, True, depth=depth + 1)


def _groups(folder: Path, home: Path, paths: Iterator[Path]) -> list[Parts]:
    groups: dict[str, Parts] = {}
    for path in paths:
        found = spelling(PurePosixPath(path.relative_to(home)))
        if not found or SETTINGS.fullmatch(path.name) or path.is_dir() != (found.role in FOLDERS):
            continue
        if not found.name and not _is_named_tests(home):
            continue  # a lone input.txt beside a program is its data
        parts = groups.setdefault(found.name.lower(), Parts(found.name or "input", folder))
        if (other := parts.setdefault(found.role, path)) != path:
            raise InputError(f"{other} and {path.name} belong to the same test; keep one")
        parts.is_usual |= found.is_usual
        if found.role in _GIVEN and found.name:
            parts.name = found.name
    tests = [parts for parts in groups.values() if parts.keys() != {".toml"}]
    return sorted(tests, key=lambda parts: natural(parts.name + "."))


def _is_meant(half: Parts, whole: Sequence[Parts]) -> bool:
    """Whether half a test is a slip. Unlike `3.in`, `input_format.txt` may be something else."""

    def pattern(parts: Parts) -> str:
        return re.sub(r"\d+", "0", parts.name.lower())

    is_numbered = "/" not in half.name and pattern(half) == "0"
    return half.is_usual or is_numbered or any(pattern(half) == pattern(one) for one in whole)


def _fault(parts: Parts, unanswered: bool) -> str:
    first, stem = next(iter(parts.values())), parts.name.rpartition("/")[2]
    code = [path for role, path in parts.items() if role in SUFFIXES.values()]
    if len(code) > 1:
        return f"{code[0]} and {code[1].name} belong to the same test; keep one"
    if parts.keys().isdisjoint(_GIVEN):
        return f"{first} has no {stem}.in or {stem}.call beside it"
    if ".doctest" in parts:
        return f"{parts['.out']} has no use beside a doctest" if ".out" in parts else ""
    answered = ".out" in parts or (".writes" in parts and ".call" not in parts)
    return "" if answered or unanswered else f"{first} has no {stem}.out beside it"


def read_pairs(groups: Sequence[Parts], hidden: Sequence[str]) -> Iterator[Case]:
    for parts in groups:
        kind = next((kind for kind, suffix in SUFFIXES.items() if suffix in parts), Kind.INPUT)
        unanswered = "None" if kind is Kind.CALL else ""
        stdin = _text(parts.get(".in"))
        yield Case(
            parts.name,
            kind,
            given=stdin if kind is Kind.INPUT else read_text(parts[SUFFIXES[kind]]),
            expected=read_text(parts[".out"]) if ".out" in parts else unanswered,
            hidden=parts.is_hidden(hidden),
            stdin="" if kind is Kind.INPUT else stdin,
            args=_arguments(parts.get(".args")),
            files=read_files(parts.get(".files")),
            writes=read_files(parts.get(".writes")),
            comparison=_comparison(parts.get(".toml")),
        )


def _text(path: Path | None) -> str:
    return read_text(path) if path else ""


def _arguments(path: Path | None) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(read_text(path))) if path else ()
    except ValueError as error:
        raise InputError(f"{path}: {error}; quote the arguments as in a shell") from error


def _comparison(path: Path | None) -> Comparison | None:
    try:
        return Comparison.model_validate(read_toml(path)) if path else None
    except ValidationError as error:
        raise invalid(path, error) from error
