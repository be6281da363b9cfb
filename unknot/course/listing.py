"""What an assignment's folder holds, and which of its names are Unknot's own."""

import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from itertools import islice
from pathlib import Path, PurePosixPath

from unknot.core.errors import InputError, LimitError
from unknot.core.source import read_bytes
from unknot.course.assignment import MAX_FILES_BYTES, File

CODE = ("prelude", "reference", "generator", "validator", "checker")
OWN_CODE = frozenset(f"{name}.py" for name in (*CODE, "starter"))
_MOST_ENTRIES, _DEEPEST = 20_000, 8
_LITTER = frozenset({"__pycache__", "__macosx", "node_modules", "site-packages", "venv"})


def entries(folder: Path) -> dict[str, Path]:
    """A folder's visible entries by lower-case name, 2 before 10. No twin in case is lost."""
    try:
        paths = [path for path in folder.iterdir() if not path.name.startswith(".")]
    except OSError as error:
        raise InputError(f"cannot read the folder {folder}: {error.strerror}") from error
    found: dict[str, Path] = {}
    for path in sorted(paths, key=lambda path: _natural(path.name)):
        name = path.name.lower()
        found[path.name + "/" + name if name in found else name] = path
    return found


def walk(folder: Path, skipped: Iterable[Path] = ()) -> dict[str, Path]:
    """The files below `folder` by their paths from it. No link is followed.

    Students' submissions are left out, as are other assignments.
    """
    found = list(islice(_below(folder, "", frozenset(skipped)), _MOST_ENTRIES + 1))
    if len(found) > _MOST_ENTRIES:
        raise LimitError(f"{folder} holds more files than the limit of {_MOST_ENTRIES}")
    return dict(found)


def _below(folder: Path, prefix: str, skipped: frozenset[Path]) -> Iterator[tuple[str, Path]]:
    for name, path in entries(folder).items():
        if name in _LITTER or path in skipped or path.is_symlink() or not name.isprintable():
            continue
        if name == "submissions" and not prefix and path.is_dir():
            continue
        if path.is_file():
            yield prefix + path.name, path
        elif path.is_dir() and prefix.count("/") < _DEEPEST and not _is_apart(path):
            yield from _below(path, f"{prefix}{path.name}/", skipped)


def _is_apart(folder: Path) -> bool:
    """Another assignment, or a virtual environment."""
    marks = ("assignment.toml", "submissions", "pyvenv.cfg")
    return not os.access(folder, os.R_OK | os.X_OK) or any((folder / m).exists() for m in marks)


def read_files(folder: Path | None) -> tuple[File, ...]:
    paths = walk(folder) if folder else {}
    if sum(path.stat().st_size for path in paths.values()) > MAX_FILES_BYTES:
        raise LimitError(f"{folder} is larger than the limit of {MAX_FILES_BYTES >> 20} MiB")
    return tuple(read_file(name, path) for name, path in paths.items())


def read_file(name: str, path: Path, private: bool = False) -> File:
    return File(name, read_bytes(path, MAX_FILES_BYTES), private)


def matches(patterns: Iterable[str], *names: str) -> bool:
    return any(fnmatch(name.lower(), pattern.lower()) for pattern in patterns for name in names)


def matches_path(patterns: Iterable[str], path: str) -> bool:
    """The whole path, the file's name with or without its suffix, or a folder's name."""
    file = PurePosixPath(path)
    return matches(patterns, path, file.stem, *file.parts)


def _natural(name: str) -> str:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name) + name
