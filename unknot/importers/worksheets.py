"""Moodle's grading worksheet. Its headings are in the teacher's language.

Where they are not English, Moodle's order decides. The identifier's column holds a word and the
participant's number, and the full name follows it. The comments follow the last column of dates.
"""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from unknot.core.errors import InputError
from unknot.core.files import decode
from unknot.core.limits import MAX_TEST_BYTES, MIB
from unknot.core.source import read_bytes
from unknot.importers.names import fold

_MOST_BYTES, _MOST_TITLES = 64 * MIB, 5
_IDENTIFIER = re.compile(r"([^\d,;\t|]*)([0-9]+)\s*")
_DATE = re.compile(r"'?-|(?=.*\d\d)(?=.*\d\s?[:.h時]\s?\d\d).{8,80}")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")

Row = list[str]


@dataclass(frozen=True)
class Worksheet:
    path: Path
    header: Row
    rows: list[Row]
    identifier: int
    """The place of its column."""

    def number(self, row: Row) -> str:
        found = _IDENTIFIER.fullmatch(row[self.identifier])
        return found[2] if found else ""

    def name(self, row: Row) -> str:
        """Under anonymous marking, this is some other cell."""
        return row[self._name_column].strip()

    def email(self, row: Row) -> str:
        cells = (cell.strip() for cell in row)
        return next(filter(_EMAIL.fullmatch, cells), "").lower()

    def comments_column(self) -> int:
        if (named := _place("Feedback comments", self.header)) is not None:
            return named
        places = range(self.identifier + 2, len(self.header))
        dated = [at for at in places if all(_DATE.fullmatch(r[at].strip()) for r in self.rows)]
        if not dated or dated[-1] + 1 == len(self.header):
            raise InputError(
                f"{self.path} has no column for feedback comments after that of the grade's date. "
                "Turn on Feedback comments in the assignment's settings, download it again, and "
                "leave its columns in their order"
            )
        return dated[-1] + 1

    def rows_of(self, folders: Collection[tuple[str, str]]) -> dict[tuple[str, str], list[Row]]:
        """The rows for each submission's folder, which is given by its name and its number.

        A team's number is that of its group, and may also be some other participant's. So a
        number counts only with its name, and a team is found by the group's name.
        """
        by_number = {self.number(row): row for row in self.rows}
        own = {
            (name, number): [by_number[number]]
            for name, number in folders
            if number in by_number and self._is_named(by_number[number], name)
        }
        return max([own, *self._as_teams(folders)], key=len)

    @cached_property
    def _name_column(self) -> int:
        named = _place("Full name", self.header)
        return (self.identifier + 1) % len(self.header) if named is None else named

    def _is_named(self, row: Row, name: str) -> bool:
        """Some versions put a group or a user name first. An anonymous one has only the word."""
        if fold(f"{name}{self.number(row)}") == fold(row[self.identifier]):
            return True
        return bool(listed := _words(self.name(row))) and (
            listed <= _words(name) or fold(name) == fold(self.name(row))
        )

    def _as_teams(
        self, folders: Collection[tuple[str, str]]
    ) -> Iterator[dict[tuple[str, str], list[Row]]]:
        """For each column, what would match if it held the groups."""
        holders = Counter(fold(name) for name, _ in folders)
        unique = [each for each in folders if fold(each[0]) and holders[fold(each[0])] == 1]
        for column in set(range(len(self.header))) - {self.identifier, self._name_column}:
            members = defaultdict(list)
            for row in self.rows:
                members[fold(row[column])].append(row)
            # `Team 1-1` and `Team 11` fold alike, and are two groups.
            teams = {each: members[fold(each[0])] for each in unique}
            yield {k: rows for k, rows in teams.items() if len({r[column] for r in rows}) == 1}


def read_worksheet(path: Path) -> Worksheet:
    text = decode(read_bytes(path, _MOST_BYTES), path)
    csv.field_size_limit(MAX_TEST_BYTES)
    found = [sheet for delimiter in ",;\t|" if (sheet := _with_delimiter(path, text, delimiter))]
    if not found:
        raise InputError(
            f"{path} is not a grading worksheet: it needs a header, and below it rows that "
            "start as `Participant 12` does. Download it from Moodle again"
        )
    sheet = max(found, key=lambda each: len(each.header))
    numbers = Counter(map(sheet.number, sheet.rows))
    if twice := [number for number, count in numbers.items() if count > 1]:
        raise InputError(f"{path} lists participant {twice[0]} twice")
    return sheet


def _with_delimiter(path: Path, text: str, delimiter: str) -> Worksheet | None:
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n|\Z)", text)
    try:
        read = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        rows = [row for row in read if sum(bool(cell.strip()) for cell in row) > 1]
    except csv.Error:
        return None
    named = (at for row in rows[:_MOST_TITLES] if (at := _place("Identifier", row)) is not None)
    for column in [*named] or range(max(map(len, rows), default=0)):
        places = _participants(rows, column)
        if 2 * len(places) >= len(rows) - _MOST_TITLES and places and places[0]:
            header = max(rows[: places[0]], key=lambda row: sum(map(bool, row)))
            width = max(at + 1 for at, heading in enumerate(header) if heading)
            if column < width and not any("".join(rows[at][width:]).strip() for at in places):
                body = [[*rows[at], *[""] * width][:width] for at in places]
                return Worksheet(path, header[:width], body, column)
    return None


def _participants(rows: Sequence[Row], column: int) -> list[int]:
    """The rows whose cell is a number after the column's commonest word. Not a title or a total."""
    by_word = defaultdict(list)
    for place, row in enumerate(rows):
        if found := _IDENTIFIER.fullmatch("".join(row[column : column + 1])):
            by_word[fold(found[1])].append(place)
    if not any(_place("Identifier", row) == column for row in rows[:_MOST_TITLES]):
        by_word.pop("", None)  # numbers alone may be grades
    return max(by_word.values(), key=len, default=[])


def _place(heading: str, header: Row) -> int | None:
    return next((at for at, cell in enumerate(header) if fold(cell) == fold(heading)), None)


def _words(name: str) -> set[str]:
    return set(filter(None, map(fold, re.split(r"[\s_,-]+", name))))
