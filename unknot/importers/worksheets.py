"""Moodle's grading worksheet. Its headings are in the teacher's language, so none is read.

The identifier's column holds a word and the participant's number, and the full name follows it.
The comments follow the last column of dates.
"""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from unknot.core.errors import InputError
from unknot.core.files import decode
from unknot.core.limits import MAX_TEST_BYTES, MIB
from unknot.core.source import read_bytes
from unknot.importers.names import fold

_MOST_BYTES = 64 * MIB
_IDENTIFIER = re.compile(r"\s*([^\W\d_][^\d,;\t|]*?)\s*([0-9]+)\s*")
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
        return row[self.identifier + 1].strip()

    def email(self, row: Row) -> str:
        cells = (cell.strip() for cell in row[self.identifier + 2 : self.identifier + 8])
        return next(filter(_EMAIL.fullmatch, cells), "").lower()

    def comments_column(self) -> int:
        places = range(self.identifier + 2, len(self.header))
        dated = [at for at in places if all(_DATE.fullmatch(r[at].strip()) for r in self.rows)]
        if not dated or dated[-1] + 1 == len(self.header):
            raise InputError(
                f"{self.path} has no column for feedback comments after that of the grade's date. "
                "Turn on Feedback comments in the assignment's settings, and download it again"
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
        for column in range(self.identifier + 2, len(self.header)):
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
            f"{path} is not a grading worksheet: it needs a header, and below it whole rows that "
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
    for place, header in enumerate(rows[:-1]):
        body = [row for row in rows[place + 1 :] if row != header]
        if (identifier := _identifier_column(body)) is not None:
            width = max(at + 1 for at, heading in enumerate(header) if heading.strip())
            if identifier + 1 < width and not any("".join(row[width:]).strip() for row in body):
                padded = [[*row, *[""] * width][:width] for row in body]
                is_header = not _IDENTIFIER.fullmatch(header[identifier])
                return Worksheet(path, header[:width], padded, identifier) if is_header else None
        if place > 10:
            break
    return None


def _identifier_column(rows: Sequence[Row]) -> int | None:
    """The first in which every cell is one word with a number."""
    for column in range(min(map(len, rows), default=0)):
        found = [_IDENTIFIER.fullmatch(row[column]) for row in rows]
        if all(found) and len({fold(each[1]) for each in found if each}) == 1:
            return column
    return None


def _words(name: str) -> set[str]:
    return set(filter(None, map(fold, re.split(r"[\s_,-]+", name))))
