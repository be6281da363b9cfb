"""What an assignment's folder holds, and which of its names are Unknot's own."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from itertools import combinations, islice
from pathlib import Path

from unknot.core.errors import InputError, LimitError
from unknot.core.source import read_bytes
from unknot.course.assignment import MAX_FILES_BYTES, File

CODE = ("prelude", "reference", "generator", "validator", "checker")
OWN_CODE = frozenset(f"{name}.py" for name in (*CODE, "starter"))
SETTINGS = re.compile(r"assignment\.toml(\.txt|\.toml)?", re.I)
_MOST_ENTRIES, _DEEPEST = 20_000, 8
_LITTER = frozenset({"__pycache__", "__macosx", "node_modules", "site-packages", "venv"})


def entries(folder: Path) -> dict[str, Path]:
    """A folder's visible entries by lower-case name, 2 before 10. No twin in case is lost."""
    try:
        paths = [path for path in folder.iterdir() if not path.name.startswith(".")]
    except OSError as error:
        raise InputError(f"cannot read the folder {folder}: {error.strerror}") from error
    found: dict[str, Path] = {}
    for path in sorted(paths, key=lambda path: natural(path.name)):
        name = path.name.lower()
        found[path.name + "/" + name if name in found else name] = path
    return found


def is_litter(name: str) -> bool:
    return name in _LITTER


def inner(folder: Path, name: str) -> Path | None:
    """The folder of this name in it, in any letter case."""
    path = entries(folder).get(name)
    return path if path and path.is_dir() else None


def own_file(folder: Path, name: str) -> Path | None:
    """The file of this name in it, in any letter case, or with the `.txt` that Notepad adds."""
    there = entries(folder)
    return there.get(name) or there.get(f"{name}.txt")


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
        if is_litter(name) or path in skipped or path.is_symlink() or not name.isprintable():
            continue
        if name == "submissions" and not prefix and path.is_dir():
            continue
        if path.is_file():
            yield prefix + path.name, path
        elif path.is_dir() and prefix.count("/") < _DEEPEST and not is_apart(path, not prefix):
            yield from _below(path, f"{prefix}{path.name}/", skipped)


def is_apart(folder: Path, at_top: bool = False) -> bool:
    """Another assignment, or a virtual environment. Our own `tests/` may hold our settings."""
    if not os.access(folder, os.R_OK | os.X_OK):
        return True
    names = entries(folder)
    is_own = at_top and folder.name.lower() == "tests"
    has_settings = any(map(SETTINGS.fullmatch, names)) and not is_own
    return has_settings or "submissions" in names or "pyvenv.cfg" in names


def read_files(folder: Path | None) -> tuple[File, ...]:
    paths = walk(folder) if folder else {}
    if sum(path.stat().st_size for path in paths.values()) > MAX_FILES_BYTES:
        raise LimitError(f"{folder} is larger than the limit of {MAX_FILES_BYTES >> 20} MiB")
    return tuple(read_file(name, path) for name, path in paths.items())


def read_file(name: str, path: Path, private: bool = False) -> File:
    return File(name, read_bytes(path, MAX_FILES_BYTES), private)


def matches(patterns: Iterable[str], *names: str) -> bool:
    """In any letter case. A pattern may be written as a path is: `./secret/` or `tests\\2.in`."""
    plain = (p.strip().replace("\\", "/").removeprefix("./").rstrip("/") for p in patterns)
    return any(
        fnmatch(name.lower(), pattern.lower())
        for pattern in plain
        for name in names
        if "/" in pattern or "/" not in name
    )


def matches_path(patterns: Iterable[str], path: str) -> bool:
    return matches(patterns, *path_names(path))


def path_names(path: str) -> list[str]:
    """Each run of a path's parts, and each that ends it also without the suffix."""
    parts = path.split("/")
    runs = ["/".join(parts[a:b]) for a, b in combinations(range(len(parts) + 1), 2)]
    return [*runs, *(posixpath.splitext("/".join(parts[a:]))[0] for a in range(len(parts)))]


def names_below_home(path: str) -> list[str]:
    """The pattern `test*` is meant for `tests/test1.in`, and not for all that is in `tests/`."""
    return [name for name in path_names(path) if name.lower() not in ("tests", "files")]


def natural(name: str) -> str:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name) + name
