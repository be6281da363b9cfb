"""Explains the change between two files, or between two folders."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from unknot.core.errors import InputError, LimitError, SourceError
from unknot.core.notebooks import MAX_NOTEBOOK_BYTES, SUFFIX
from unknot.core.source import read_bytes
from unknot.explain.findings import Explanation
from unknot.explain.versions import MAX_FILE_BYTES, decoded, explain, explain_texts
from unknot.program.languages import SUFFIXES, language_of

MAX_FILES = 5000
_NOT_SOURCE = ("__pycache__", "__MACOSX", "node_modules", "site-packages", "CMakeFiles")


def explain_paths(before: Path, after: Path) -> Explanation:
    for path in (before, after):
        if not path.exists():
            raise InputError(f"there is no file or folder {path}")
    if before.is_dir() != after.is_dir():
        raise InputError("give two files or two folders, not one of each")
    return _folders(before, after) if before.is_dir() else _files(before, after)


def _files(before: Path, after: Path) -> Explanation:
    """One suffix is enough, so that `a.py.orig` or a pipe can be the other file."""
    languages = {found for path in (before, after) if (found := language_of(path.name))}
    if not languages:
        raise InputError(f"neither name ends in one of {' '.join(SUFFIXES)}")
    if len(languages) > 1:
        raise InputError(f"{before} and {after} are not in the same language")
    language, texts = languages.pop(), []
    for path in (before, after):
        try:
            texts.append(decoded(_read(path), language))
        except SourceError as error:
            raise SourceError(f"{path}: {error}") from error
    return explain_texts(texts[0], texts[1], language, (str(before), str(after)))


def _folders(before: Path, after: Path) -> Explanation:
    sides: list[dict[str, str]] = [{}, {}]
    unread: dict[str, str] = {}
    for folder, texts in zip((before, after), sides, strict=True):
        paths = sorted(islice(_sources(folder), MAX_FILES + 1))
        if len(paths) > MAX_FILES:
            raise LimitError(f"{folder} has more source files than the limit of {MAX_FILES}")
        for path in paths:
            name = path.relative_to(folder).as_posix()
            try:
                texts[name] = decoded(_read(path), language_of(name))
            except InputError as error:
                unread[name] = str(error)
    if not any(sides) and not unread:
        raise InputError(f"there is no Python or C++ file in {before} or {after}")
    return explain(sides[0], sides[1], unread)


def _read(path: Path) -> bytes:
    return read_bytes(path, MAX_NOTEBOOK_BYTES if path.suffix == SUFFIX else MAX_FILE_BYTES)


def _sources(folder: Path) -> Iterator[Path]:
    """Without links, hidden files, environments and what tools generate."""

    def refuse(error: OSError) -> None:
        raise InputError(f"cannot read {error.filename}: {error.strerror}")

    for root, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = [
            name
            for name in folders
            if not name.startswith(".") and name not in _NOT_SOURCE
            if not Path(root, name, "pyvenv.cfg").exists()
        ]
        paths = (Path(root, name) for name in files if language_of(name) and name[0] != ".")
        yield from (path for path in paths if path.is_file() and not path.is_symlink())
