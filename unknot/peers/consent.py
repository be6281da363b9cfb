"""`opt-out.txt` in a course: the authors whose work may not help anyone else."""

import os
from collections.abc import Iterable
from pathlib import Path

from unknot.core.errors import InputError
from unknot.core.files import read_text

FILE_NAME = "opt-out.txt"


def opted_out(course: Path) -> frozenset[str]:
    """An author a line, as their folder is named. `#` starts a comment."""
    return frozenset(filter(None, map(_author, _rows(course))))


def opt_out(course: Path, author: str) -> None:
    if not author or author != _author(author) or not author.isprintable():
        raise InputError(f"{author!r} cannot be the name of an author's folder")
    if author not in opted_out(course):
        _save(course, [*_rows(course), author])


def opt_in(course: Path, author: str) -> None:
    _save(course, [row for row in _rows(course) if _author(row).casefold() != author.casefold()])


def among(authors: Iterable[str], named: Iterable[str]) -> frozenset[str]:
    """Those of `authors` who are named, in any letter case: a slip must not undo a refusal."""
    folded = {name.casefold() for name in named}
    return frozenset(author for author in authors if author.casefold() in folded)


def _rows(course: Path) -> list[str]:
    path = course / FILE_NAME
    return read_text(path).splitlines() if path.exists() else []


def _author(row: str) -> str:
    return row.partition("#")[0].strip()


def _save(course: Path, rows: list[str]) -> None:
    draft = course / f".{FILE_NAME}.{os.getpid()}"
    try:
        draft.write_text("".join(f"{row}\n" for row in rows), "utf-8")
        draft.replace(course / FILE_NAME)
    except OSError as error:
        raise InputError(f"cannot write {course / FILE_NAME}: {error.strerror}") from error
