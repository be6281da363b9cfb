"""Reading tables as people and spreadsheets save them, and writing CSV that is safe to open."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import IO

from rapidfuzz.distance import OSA

from unknot.core.errors import InputError
from unknot.core.files import open_text
from unknot.core.limits import MAX_TEST_BYTES
from unknot.core.writing import replacing

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_LINES = 50
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W_][^\W_A-Z]*")
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.I)
_WHOLE_NUMBER = re.compile(r"([-+]?(?:\d{1,18}|\d{1,3}(?:[,\s']\d{3}){1,5}))(?:[.,]00?)?")
_EXPONENT = re.compile(r"\d\.(\d{1,17})E\+(\d\d?)", re.I)
_FORMULA = re.compile(r"\s*[-=+@＝＋－＠]|[\t\r]")


@dataclass(frozen=True)
class Column:
    name: str
    aliases: tuple[str, ...] = ()
    """Other headings for it. If a table has several, `name` or else the first of these is read."""
    required: bool = False
    is_id: bool = False
    """A value that a spreadsheet has rounded, such as 2.02412E+11, is refused."""
    verbatim: bool = False
    """Cells keep the spaces around them."""


@dataclass(frozen=True)
class TableRow:
    where: str
    """The table and the line, for messages."""
    cells: Mapping[str, str]
    """By `Column.name`. A column that the table lacks has no entry, and an empty cell is ""."""


def read_table(
    source: Path | bytes,
    columns: Sequence[Column],
    where: object = None,
    *,
    unused: Iterable[str] = (),
    short_rows: bool = False,
) -> Iterator[TableRow]:
    """The rows below the header, as a stream. Rows that are blank or repeat it are passed over.

    Headings match in any letter case, spacing and punctuation, and in the plural. One that only
    resembles a column which the table lacks is an error, unless it is listed in `unused`.
    With `short_rows`, a row may leave off its last cells, as rows typed by hand do.
    """
    where = where or source
    csv.field_size_limit(MAX_TEST_BYTES)
    with open_text(source, where) as file:
        skipped, delimiter, spaced = _find_header(file, columns, where)
        file.seek(0)
        lines = islice(file, skipped, None)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced, strict=True)
        try:
            header = next(reader, [])
            places = _places(header, columns, unused, where)
            for row in reader:
                if row == header or not any(cell.strip() for cell in row):
                    continue
                at = f"{where}, line {skipped + reader.line_num}"
                too_short = any(header[len(row) :]) and not short_rows
                if too_short or any(cell.strip() for cell in row[len(header) :]):
                    raise InputError(f"{at}: {len(row)} cells, where the header has {len(header)}")
                row.extend([""] * (len(header) - len(row)))
                yield TableRow(at, {c.name: _cell(row[i], c, at) for c, i in places.items()})
        except csv.Error as error:
            line = skipped + reader.line_num
            raise InputError(f"{where}, line {line}: not valid CSV: {error}") from error


def is_rounded(text: str) -> bool:
    """Whether it is a long id as a spreadsheet shows it, such as 2.02412E+11."""
    return bool(_ROUNDED.fullmatch(text.strip()))


def whole_number(text: str, where: str) -> int:
    """A cell such as 1200, 1,200 or 1200.00. With 1.200 it is not clear, so that is an error."""
    if (power := _EXPONENT.fullmatch(text)) and len(power[1]) == int(power[2]):  # no digit is lost
        return int(Decimal(text))
    if not (number := _WHOLE_NUMBER.fullmatch(text)):
        raise InputError(f"{where} is {text!r}; write it as a whole number, in digits only")
    return int(re.sub(r"[^-\d]", "", number[1]))


def table_text(rows: Iterable[Iterable[object]]) -> str:
    """CSV in which no text would be run as a formula by a spreadsheet."""
    return "".join(map(_line, rows))


def write_table(path: Path, rows: Iterable[Iterable[object]], *, private: bool = False) -> None:
    """As `table_text`, streamed to a file with the byte order mark that Excel needs for UTF-8."""
    with (
        replacing(path, private=private) as draft,
        draft.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file,
    ):
        csv.writer(file).writerows(map(_inert, rows))


def _line(row: Iterable[object]) -> str:
    """Told to end lines with `\\n`, Python 3.11 would leave a cell with `\\r` unquoted."""
    csv.writer(text := io.StringIO()).writerow(_inert(row))
    return text.getvalue().removesuffix("\r\n") + "\n"


def _inert(row: Iterable[object]) -> list[object]:
    return [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]


def _key(heading: str) -> str:
    return "".join(filter(str.isalnum, heading.casefold())).removesuffix("s")


def _keys(column: Column) -> list[str]:
    return [_key(heading) for heading in (column.name, *column.aliases)]


def _find_header(file: IO[str], columns: Sequence[Column], where: object) -> tuple[int, str, bool]:
    """The number of lines above the header, its delimiter, and whether a space follows that.

    The header is the line that names the most columns, so a title or `sep=;` may stand above it.
    """
    wanted = [set(_keys(column)) for column in columns]
    best, found = (-1, 0, 0), (0, ",", False)
    for number in range(_HEADER_WITHIN_LINES):
        line = file.readline(MAX_TEST_BYTES)
        if "\0" in line:
            raise InputError(f"{where} is not a text file; save it as CSV, in UTF-8")
        for delimiter in _DELIMITERS if line.strip() else "":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            keys = set(map(_key, cells))
            score = (sum(bool(keys & one) for one in wanted), -number, len(cells))
            if score > best:
                best, found = score, (number, delimiter, f"{delimiter} " in line)
    return found


def _places(
    header: list[str], columns: Sequence[Column], unused: Iterable[str], where: object
) -> dict[Column, int]:
    keys = [_key(heading) for heading in header]
    places = {}
    for column in columns:
        if key := next((key for key in _keys(column) if key in keys), None):
            if keys.count(key) > 1:
                raise InputError(f"{where} has two columns named {column.name}")
            places[column] = keys.index(key)
    known = {*map(_key, unused), *(key for column in columns for key in _keys(column))}
    unknown = [heading for heading in header if _key(heading) not in known]
    absent = [column for column in columns if column not in places]
    for column in absent:
        if alike := [heading for heading in unknown if _resembles(heading, column.name)]:
            raise InputError(
                f"{where} has no column {column.name}, but it has {alike[0].strip()!r}. Rename "
                f"that column to {column.name}, or delete it if it holds something else"
            )
    missing = ", ".join(column.name for column in absent if column.required)
    if missing or not places:
        raise InputError(
            f"{where} has no column {missing or columns[0].name}: a row at its top must name the "
            f"columns, but that row is {','.join(header)[:80]!r}"
        )
    return places


def _resembles(heading: str, name: str) -> bool:
    """The name with a slip of the keys, or with one word more."""
    key, words = _key(name), _WORD.findall(heading)
    slips = min(len(key) // 4, 2)
    shortened = (_key("".join(part)) for part in (words[1:], words[:-1]))
    return OSA.distance(_key(heading), key) <= slips or (len(key) > 3 and key in shortened)


def _cell(text: str, column: Column, where: str) -> str:
    if column.is_id and is_rounded(text):
        raise InputError(
            f"{where}: {column.name} is {text.strip()}, a long id that a spreadsheet has rounded, "
            "so different ids now look the same. Export the table again, and open it only with "
            "that column set to Text"
        )
    return text if column.verbatim else text.strip()
