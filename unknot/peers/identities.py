"""Which folders in a course's `submissions` belong to a person.

An import names folders with pseudonyms, one for each student and each team. Its ledger, which is
only read here, says whose ids, addresses and names lie behind them.
"""

import hmac
import json
import os
import re
import sqlite3
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from unknot.core.errors import InputError

_MARK, _LEDGER = ".pseudonyms.json", "ledger.sqlite"
_NOT_IMPORTED = ""
_KNOWN_ONLY_BY_NAME = ("moodle", "plain", _NOT_IMPORTED)


@dataclass(frozen=True)
class Identity:
    """A person as one kind of export knows them, or else a folder that no import made."""

    layout: str
    key: str
    authors: frozenset[str]
    """The names of their folders, with those of their teams."""
    emails: frozenset[str] = frozenset()


class Directory:
    """The people of one course."""

    def __init__(
        self,
        authors: Iterable[str],
        ledger: Sequence[Sequence[str]] = (),
        missing_keys: str | None = None,
    ) -> None:
        """`ledger` has a row for each person in each pseudonym.

        `missing_keys` tells an instructor that the course has pseudonyms and no ledger at hand.
        """
        self.authors, self.missing_keys = frozenset(authors), missing_keys
        self._by_id: dict[str, set[Identity]] = defaultdict(set)
        self._by_hint: dict[str, set[Identity]] = defaultdict(set)
        self._by_name: dict[str, set[Identity]] = defaultdict(set)
        sizes = Counter(row[0] for row in ledger)
        self.pseudonyms = frozenset(sizes)
        self.teams = frozenset(pseudonym for pseudonym, size in sizes.items() if size > 1)
        rows_of = defaultdict(list)
        for pseudonym, layout, key, *details in ledger:
            rows_of[layout, key].append((pseudonym, *details))
        self.imported = {
            self._add_imported(layout, key, rows) for (layout, key), rows in rows_of.items()
        }
        for author in (self.authors - self.pseudonyms) | self.teams:
            folder = Identity(_NOT_IMPORTED, author, frozenset({author}))
            self._by_id[plain(author)].add(folder)
            self._by_name["".join(_words(author))].add(folder)

    def with_id(self, name: str) -> set[Identity]:
        """Those whose folder, id or address this is."""
        found = self._by_id.get(plain(name), set())
        return found.union(*(self._by_id[email] for each in found for email in each.emails))

    def named(self, name: str) -> set[Identity]:
        """Everyone whom a typed id, address or full name can mean."""
        return (
            self.with_id(name)
            or self.with_id(name.partition("@")[0])
            or set(self._by_hint.get(plain(name), ()))
            or self._with_name(name)
        )

    def linked(self, names: Sequence[str]) -> set[Identity]:
        """Everyone whom an account can be. `names` are its author, then its aliases."""
        author, *aliases = names
        certain = set[Identity]().union(*map(self.with_id, names))
        likely = set() if aliases else self.named(author)
        for name in names:
            likely |= self.with_id(name.partition("@")[0])
            likely |= {each for each in self._by_hint.get(plain(name), ()) if each.emails}
            likely |= {each for each in self._with_name(name) if each.layout in _KNOWN_ONLY_BY_NAME}
        settled = {each.layout for each in certain}
        return certain | {each for each in likely if each.layout not in settled}

    def is_ambiguous(self, names: Sequence[str]) -> bool:
        """Whether the names fit two people of one export, as namesakes do."""
        guesses = self.linked(names).difference(*map(self.with_id, names))
        return len({each.layout for each in guesses}) < len(guesses)

    def _with_name(self, name: str) -> set[Identity]:
        words = _words(name)[:8]
        orders = ("".join(words[cut:] + words[:cut]) for cut in range(len(words)))
        found = {each for order in orders for each in self._by_name.get(order, ())}
        # The user `a.b` is not the author `ab`, but "A B" may be.
        return {each for each in found if each.layout != _NOT_IMPORTED or " " in name}

    def _add_imported(self, layout: str, key: str, rows: list[tuple[str, ...]]) -> Identity:
        pseudonyms, names, numbers, emails = (set(filter(None, c)) for c in zip(*rows, strict=True))
        person = Identity(layout, key, frozenset(pseudonyms), frozenset(map(plain, emails)))
        ids = (pseudonyms - self.teams) | emails
        hints = {email.partition("@")[0] for email in emails}
        if layout == "moodle":  # its numbers are not users' ids: they change with the assignment
            hints |= numbers
        else:
            ids |= {key, *numbers}
        for text in ids:
            self._by_id[plain(text)].add(person)
        for text in hints:
            self._by_hint[plain(text)].add(person)
        for text in names:
            self._by_name["".join(_words(text))].add(person)
        return person


def read_directory(course: Path) -> Directory:
    authors = frozenset(name for each in submission_folders(course) for name in _subfolders(each))
    if keys := keys_folder(course):
        with suppress(OSError, sqlite3.Error):
            status = (keys / _LEDGER).stat()
            return _with_ledger(authors, keys / _LEDGER, (status.st_mtime_ns, status.st_size))
    if not _read_json(course / _MARK):
        return _without_ledger(authors, None)
    name = course.resolve().name
    missing = (
        f"the import's keys of {name} cannot be found or read, so its pseudonyms cannot be linked "
        f"to people; put them, or a link to them, beside the course as {name}.keys"
    )
    return _without_ledger(authors, missing)


def authors_of(course: Path, names: Sequence[str]) -> frozenset[str]:
    """The folders that may hold an account's work. `names` are its author, then its aliases."""
    return folders_of(read_directory(course).linked(names))


def authors_named(course: Path, name: str) -> frozenset[str]:
    """The folders of the one person whom a typed name means."""
    directory = read_directory(course)
    if directory.is_ambiguous([name]):
        raise InputError(f"{name!r} fits several people; give an id, or a pseudonym from map.csv")
    if not (found := directory.named(name)):
        raise InputError(directory.missing_keys or f"{name!r} matches nobody in {course.name}")
    return folders_of(found)


def folders_of(people: Iterable[Identity]) -> frozenset[str]:
    return frozenset(author for each in people for author in each.authors)


def keys_folder(course: Path) -> Path | None:
    """Where the key of the course's import is. None if there was no import, or it is not found."""
    mark, course = _read_json(course / _MARK), course.resolve()
    for folder in filter(None, (f"{course}.keys", mark.get("keys"))):
        with suppress(ValueError):
            key = bytes.fromhex(_read_json(Path(folder, "key.json")).get("key", ""))
            if hmac.digest(key, b'["key id"]', "sha256").hex()[:16] == mark.get("key_id"):
                return Path(folder)
    return None


def submission_folders(course: Path) -> list[Path]:
    return [
        inner
        for assignment in listed(course)
        for inner in listed(assignment)
        if inner.name.lower() == "submissions"
    ]


def listed(folder: Path) -> list[Path]:
    """The visible entries of a folder, and none of anything else."""
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except OSError:
        return []


def plain(name: str) -> str:
    """Names are compared in this form, which is the same for a folder's name in any locale."""
    name = name.encode(errors="surrogateescape").decode(errors="replace")
    return unicodedata.normalize("NFC", name.strip().casefold())


@lru_cache(maxsize=16)
def _without_ledger(authors: frozenset[str], missing_keys: str | None) -> Directory:
    return Directory(authors, (), missing_keys)


@lru_cache(maxsize=16)
def _with_ledger(authors: frozenset[str], ledger: Path, _stamp: object) -> Directory:
    query = "SELECT pseudonym, layout, identity, name, number, email FROM people"
    with closing(sqlite3.connect(f"{ledger.as_uri()}?mode=ro", uri=True, timeout=2)) as db:
        return Directory(authors, db.execute(query).fetchall())


def _subfolders(folder: Path) -> list[str]:
    """Faster than `listed`, for a class's thousands."""
    with suppress(OSError), os.scandir(folder) as entries:
        return [each.name for each in entries if each.is_dir() and not each.name.startswith(".")]
    return []


def _words(name: str) -> list[str]:
    """Without case or accents."""
    letters = (
        c for c in unicodedata.normalize("NFKD", plain(name)) if not unicodedata.combining(c)
    )
    return re.findall(r"[^\W_]+", "".join(letters))


def _read_json(path: Path) -> dict[str, str]:
    try:
        return {key: str(value) for key, value in json.loads(path.read_bytes()).items()}
    except (OSError, ValueError, AttributeError):
        return {}
