"""A course's roster: a CSV file with the column `user`, and optionally `role` and `author`."""

import csv
import io
from collections.abc import Iterable, Iterator

from unknot.core.errors import InputError, LimitError
from unknot.serving.access.accounts import Enrolment
from unknot.serving.access.people import Member, Role, folder_name, user_name

MAX_MEMBERS = 10_000
_COLUMNS = ("user", "role", "author")


def read_roster(data: bytes, course: str) -> list[Member]:
    found: dict[str, Member] = {}
    for line, cells in _rows(data):
        try:
            member = _member(cells, course)
        except ValueError as error:
            raise InputError(f"line {line} of the roster: {error}") from error
        if found.setdefault(member.user, member) != member:
            raise InputError(f"line {line} of the roster gives {member.user} again, differently")
        if len(found) > MAX_MEMBERS:
            raise LimitError(f"the roster has more people than the limit of {MAX_MEMBERS:,}")
    if not found:
        raise InputError("the roster names nobody")
    return list(found.values())


def keys_as_csv(enrolled: Iterable[Enrolment]) -> str:
    """For a mail merge. A spreadsheet would run a name that starts like a formula."""
    rows = [("'" * (e.user[0] in "=+-@") + e.user, e.role, e.key or "") for e in enrolled]
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(
        [("user", "role", "key"), *rows]
    )
    return text.getvalue()


def _rows(data: bytes) -> Iterator[tuple[int, dict[str, str]]]:
    try:
        text = data.decode("utf-8-sig")
        delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
        rows = ([cell.strip() for cell in row] for row in reader)
        header = [name.lower() for name in next(filter(any, rows), [])]
        if "user" not in header or any(header.count(name) > 1 for name in _COLUMNS):
            raise InputError(
                "the roster's first row must name the column `user`, and may name `role` and "
                "`author`: each once"
            )
        for row in filter(any, rows):
            if any(row[len(header) :]):
                raise InputError(f"line {reader.line_num} of the roster has too many cells")
            yield reader.line_num, dict(zip(header, row, strict=False))
    except UnicodeDecodeError as error:
        raise InputError(f"the roster is not UTF-8 (byte {error.start}); save it so") from error
    except csv.Error as error:
        raise InputError(f"line {reader.line_num} of the roster is not CSV: {error}") from error


def _member(cells: dict[str, str], course: str) -> Member:
    given, role = cells.get("user", ""), cells.get("role", "").lower() or Role.STUDENT
    user = user_name(given)
    if role not in (Role.STUDENT, Role.INSTRUCTOR):
        raise ValueError(f"the role is student or instructor, not {role[:40]!r}")
    return Member(user, course, Role(role), folder_name(cells.get("author") or given))
