"""`opt-out.txt` in a course: the people whose work may not help anyone else.

If any of it cannot be understood, nobody's work is used.
"""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from unknot.core.errors import InputError
from unknot.core.files import read_text
from unknot.core.writing import locked, write_file
from unknot.peers.identities import (
    Directory,
    Identity,
    authors_named,
    folders_of,
    listed,
    plain,
    read_directory,
    submission_folders,
)

FILE_NAME = "opt-out.txt"
_LOCK = ".opt-out.lock"
_FILE = re.compile(r"opt(ed)?[-_ ]?outs?( ?\(\d+\))?(\..*)?", re.IGNORECASE)
_TEXT_SUFFIXES = ("", ".txt", ".text", ".csv", ".tsv", ".md", ".list")
_EDITORS_COPY = ("~", ".bak", ".swp", ".orig")
_ACCOUNT, _ALSO = "  # an account", " | "
"""The server ends its lines with the first, and puts the second between one person's names."""
_HEADING = re.compile(
    r"sep=.?|(author|name|user|username|student|id|e-?mail( address)?)s?:?|opt(ed)?[- ]?outs?:?"
)
_BULLET = re.compile(r"^([-*•]|\d+[.)])\s+")
_WRAPPING = " \t\u00a0\u200b\ufeff\"'`“”‘’«»<>[]()/\\"
_log = logging.getLogger(__name__)


@dataclass
class OptOuts:
    directory: Directory
    names: set[str] = field(default_factory=set)
    """As they are written, in plain form."""
    people: set[Identity] = field(default_factory=set)
    unknown: dict[str, str] = field(default_factory=dict)
    """The names that match nobody, each with its place."""
    faults: list[str] = field(default_factory=list)

    @property
    def problem(self) -> str | None:
        """For instructors only, since it may hold a name."""
        unknown = [f"{place}: {name[:80]!r} matches nobody" for name, place in self.unknown.items()]
        if not (reasons := [*self.faults, *unknown]):
            return None
        return f"nobody's work is used until this is corrected: {'; '.join(reasons[:5])}"

    def has(self, names: Sequence[str]) -> bool:
        """Whether the account with this author and these aliases has opted out."""
        return plain(names[0]) in self.names or bool(self.people & self.directory.linked(names))


def opted_out(course: Path) -> frozenset[str]:
    """The authors whose work may not be used."""
    found = read_opt_outs(course)
    if not found.problem:
        return folders_of(found.people) | found.names
    _warn(course, found.problem)
    return found.directory.authors | found.directory.pseudonyms | found.names


def opt_out_problem(course: Path) -> str | None:
    return read_opt_outs(course).problem


def read_opt_outs(course: Path) -> OptOuts:
    files = _files(course)
    found = OptOuts(read_directory(course) if files else Directory(()))
    for path in files:
        try:
            rows = _rows(path)
        except InputError as error:
            found.faults.append(str(error).replace(f"{course}/", ""))
            continue
        for number, row in enumerate(rows, 1):
            _read_row(row, f"{path.relative_to(course)}, line {number}", found)
    if found.names - found.directory.authors and (missing := found.directory.missing_keys):
        found.faults.append(missing)
    return found


def opt_out(course: Path, name: str) -> None:
    """`name` is a folder's name, an id, an address or a full name."""
    authors_named(course, name)
    with locked(course / _LOCK):
        if plain(name) not in read_opt_outs(course).names:
            _append(course, name + _ACCOUNT if "#" in name else name)


def opt_out_account(course: Path, names: Sequence[str], formerly: str | None = None) -> None:
    """The account need have no work yet. Its line also holds for what is imported later.

    `formerly` is the name under which the account was listed until now.
    """
    with locked(course / _LOCK):
        row = _ALSO.join(names) + _ACCOUNT
        _append(course, row)
        _remove(course, names, read_directory(course), but=row)
        if formerly:  # only that very name, and not the person whom it may mean
            _remove(course, [formerly], Directory(()), but=row)


def opt_in(course: Path, *names: str, directory: Directory | None = None) -> None:
    """Takes one person off the list, however they are named there. The author comes first.

    For a person whose work is gone, give the `directory` from before that.
    """
    if _files(course):
        with locked(course / _LOCK):
            _remove(course, names, directory or read_directory(course))


def among(authors: Iterable[str], named: Iterable[str]) -> frozenset[str]:
    """Those of `authors` who are named, in any letter case: a slip must not undo a refusal."""
    folded = set(map(plain, named))
    return frozenset(author for author in authors if plain(author) in folded)


def _files(course: Path) -> list[Path]:
    """In the course or beside an assignment's submissions, under any likely name."""
    folders = [course, *(each.parent for each in submission_folders(course))]
    paths = (path for folder in folders for path in listed(folder) or [folder / FILE_NAME])
    named = (path for path in paths if _FILE.fullmatch(path.name) and path.is_file())
    return [path for path in named if not path.name.endswith(_EDITORS_COPY)]


def _rows(path: Path) -> list[str]:
    if path.suffix.lower() not in _TEXT_SUFFIXES:
        raise InputError(f"{path} is not a text file; save it as {FILE_NAME}")
    return read_text(path).splitlines()


def _read_row(row: str, place: str, found: OptOuts) -> None:
    if names := _account_in(row):
        found.names.add(plain(names[0]))
        found.people |= found.directory.linked(names)
        return
    for name in _names_in(row, found.directory):
        found.names.add(plain(name))
        if people := found.directory.named(name):
            found.people |= people
        else:
            found.unknown[name] = place


def _account_in(row: str) -> list[str]:
    row = row.rstrip()
    return row.removesuffix(_ACCOUNT).split(_ALSO) if row.endswith(_ACCOUNT) else []


def _names_in(row: str, directory: Directory) -> list[str]:
    """A comma or a space may part two names, or lie within one, as in `Doe, Jane`."""
    if _account_in(row):
        return []

    def split(text: str, separators: Sequence[str]) -> list[str]:
        if directory.with_id(text):
            return [text.strip()]
        name = _BULLET.sub("", text.strip(_WRAPPING)).strip(_WRAPPING)
        if directory.with_id(name):
            return [name]
        if not any(map(str.isalnum, name)) or _HEADING.fullmatch(name.lower()):
            return []
        if not separators:
            return [name]
        parts = [n for part in re.split(separators[0], name) for n in split(part, separators[1:])]
        if all(map(directory.named, parts)) or (len(separators) > 1 and not directory.named(name)):
            return parts
        return [name]

    return split(row.partition("#")[0], (r"[;\t|<]", ",", r"\s+(?:(?:and|&)\s+)?"))


def _append(course: Path, row: str) -> None:
    path = course / FILE_NAME
    rows = _rows(path) if path.exists() else []
    if row not in rows:
        _save(path, [*rows, row])


def _remove(
    course: Path, names: Sequence[str], directory: Directory, but: str | None = None
) -> None:
    person, spellings = directory.linked(names), set(map(plain, names))

    def is_theirs(name: str) -> bool:
        meant = directory.named(name)
        return meant <= person if meant else plain(name) in spellings

    def without_them(row: str) -> list[str]:
        if account := _account_in(row):
            return [] if plain(account[0]) == plain(names[0]) and row != but else [row]
        written = _names_in(row, directory)
        others = [name for name in written if not is_theirs(name)]
        return [row] if others == written else others

    for path in _files(course):
        rows = _rows(path) if path.suffix.lower() in _TEXT_SUFFIXES else []
        if (kept := [each for row in rows for each in without_them(row)]) != rows:
            _save(path, kept)


def _save(path: Path, rows: list[str]) -> None:
    write_file(path, "".join(f"{row}\n" for row in rows), private=True)


@lru_cache(maxsize=64)
def _warn(course: Path, _problem: str) -> None:
    """Once for each problem. The log may hold no student's id, so `check` gives the details."""
    _log.warning(
        "the opt-out list of %s cannot be understood, so no classmate's work is used; "
        "`unknot check ASSIGNMENT` says why",
        course.name,
    )
