"""Tests that are files of one stem: `01.in` and `01.out`, and what else goes with them."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import ValidationError

from unknot.core.errors import InputError, LimitError
from unknot.core.files import invalid, read_text, read_toml
from unknot.core.limits import MAX_TESTS
from unknot.course.assignment import Case, Kind
from unknot.course.comparison import Comparison
from unknot.course.listing import entries, matches, read_files

SUFFIXES = {Kind.CALL: ".call", Kind.SNIPPET: ".snippet", Kind.DOCTEST: ".doctest"}
_FOLDERS = (".files", ".writes")
_GIVEN = (".in", ".args", ".files", *SUFFIXES.values())
_ROLES = {suffix: suffix for suffix in (*_GIVEN, ".out", ".writes", ".toml")} | {".ans": ".out"}

Parts = dict[str, Path]
"""One test's files, by suffix."""


def grouped(folder: Path, lenient: bool = False, unanswered: bool = False) -> list[Parts]:
    """`lenient` passes over what is not a whole test: it may be a unittest file's data.

    `unanswered` keeps those that lack only what is expected.
    """
    groups: dict[str, Parts] = {}
    for path in entries(folder).values():
        role = _ROLES.get(path.suffix.lower())
        if role and path.is_dir() == (role in _FOLDERS) and path.name.lower() != "assignment.toml":
            other = groups.setdefault(path.stem.lower(), {}).setdefault(role, path)
            if other != path:
                raise InputError(f"{other} and {path.name} belong to the same test; keep one")
    found = [parts for parts in groups.values() if parts.keys() != {".toml"}]
    if len(found) > MAX_TESTS:
        raise LimitError(f"{folder} holds more tests than the limit of {MAX_TESTS}")
    faults = [_fault(parts, unanswered) for parts in found]
    if any(faults) and not lenient:
        raise InputError(next(filter(None, faults)))
    return [parts for parts, fault in zip(found, faults, strict=True) if not fault]


def _fault(parts: Parts, unanswered: bool) -> str:
    first = next(iter(parts.values()))
    code = [path for role, path in parts.items() if role in SUFFIXES.values()]
    if len(code) > 1:
        return f"{code[0]} and {code[1].name} belong to the same test; keep one"
    if parts.keys().isdisjoint(_GIVEN):
        return f"{first} has no {first.stem}.in or {first.stem}.call beside it"
    if ".doctest" in parts:
        return f"{parts['.out']} has no use beside a doctest" if ".out" in parts else ""
    answered = ".out" in parts or (".writes" in parts and ".call" not in parts)
    return "" if answered or unanswered else f"{first} has no {first.stem}.out beside it"


def read_pairs(groups: Sequence[Parts], hidden: Sequence[str]) -> Iterator[Case]:
    for parts in groups:
        kind = next((kind for kind, suffix in SUFFIXES.items() if suffix in parts), Kind.INPUT)
        name = next(parts[role] for role in _GIVEN if role in parts).stem
        stdin = _text(parts.get(".in"))
        yield Case(
            name,
            kind,
            given=stdin if kind is Kind.INPUT else read_text(parts[SUFFIXES[kind]]),
            expected=read_text(parts[".out"]) if ".out" in parts else "None" * (kind is Kind.CALL),
            hidden=matches(hidden, name, *(parts[role].name for role in _GIVEN if role in parts)),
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
