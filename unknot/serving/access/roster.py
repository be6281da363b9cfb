"""A course's roster: a table with the column `user`, or a Canvas or Moodle gradebook."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from unknot.core.errors import InputError, LimitError
from unknot.core.tables import Column, read_table, table_text
from unknot.serving.access.accounts import Enrolment
from unknot.serving.access.people import Member, Role, folder_name, user_name

MAX_MEMBERS = 10_000
_USER = Column("user", is_id=True)
_LOGIN = Column("login id", ("SIS Login ID", "username", "login", "NetID", "user id"), is_id=True)
_EMAIL = Column("email address", ("email",))
_NUMBER = Column("ID number", ("SIS User ID", "student id", "student number", "SID"), is_id=True)
_ID = Column("ID", is_id=True)
_STUDENT = Column("Student (name)", ("Student",))
_NAME = Column("full name", ("name",))
_FIRST = Column("first name", ("given name",))
_LAST = Column("last name", ("surname", "family name"))
_ROLE, _AUTHOR = Column("role"), Column("author", is_id=True)
_IDS = (_USER, _LOGIN, _EMAIL, _NUMBER, _ID)
"""The first of these that a row has is the user's name."""
_COLUMNS = (*_IDS, _STUDENT, _NAME, _FIRST, _LAST, _ROLE, _AUTHOR)
_ROLES = {"student": Role.STUDENT, "instructor": Role.INSTRUCTOR, "teacher": Role.INSTRUCTOR}
_TEST_STUDENT = ("student, test", "test student")
_SUMMARIES = ("points possible", "total", "totals", "sum", "average", "overall average")
_MISSING = ("-", "n/a", "N/A", "#N/A", "NaN", "NULL")
_THOUSANDS = re.compile(r"\d{1,3}([ ,.'’]\d{3})+")

Cells = Mapping[str, str]


@dataclass(frozen=True)
class Roster:
    members: list[Member]
    notes: list[str]


def read_roster(data: bytes, course: str, current: Iterable[Member] = ()) -> Roster:
    """Whatever the table does not say of one of the `current` members stays as it is."""
    before = {member.user: member for member in current}
    found: dict[str, Member] = {}
    notes = []
    for row in read_table(data, _COLUMNS, "the roster", short_rows=True):
        cells = {column: _tidied(column, text) for column, text in row.cells.items()}
        ids = _id_columns(cells)
        if _is_filler(cells):
            notes.append(f"{row.where} names no real person, and was skipped")
            continue
        try:
            member = _member(cells, course, before)
        except ValueError as error:
            raise InputError(f"{row.where}: {error}") from error
        if not found and ids[0] != _USER.name:
            notes.append(f"users' names were taken from the {ids[0]} column")
        if _essentials(found.setdefault(member.user, member)) != _essentials(member):
            raise InputError(f"{row.where} gives {member.user} again, differently")
        if len(found) > MAX_MEMBERS:
            raise LimitError(f"the roster has more people than the limit of {MAX_MEMBERS:,}")
    if not found:
        raise InputError("the roster names nobody: it needs the heading `user`, and a row a person")
    return Roster(_with_earlier_aliases(list(found.values()), before), notes)


def keys_as_csv(enrolled: Iterable[Enrolment]) -> str:
    """For a mail merge."""
    return table_text([("user", "role", "key"), *((e.user, e.role, e.key) for e in enrolled)])


def _tidied(column: str, text: str) -> str:
    """Undoes what a spreadsheet does to an id that it takes for a number, or to a missing one."""
    if column in (_NUMBER.name, _ID.name):
        text = unicodedata.normalize("NFKC", text)
        text = re.sub(r"\D", "", text) if _THOUSANDS.fullmatch(text) else text
    if column not in (_USER.name, _LOGIN.name) and text in _MISSING:
        return ""
    return re.sub(r"^(\d+)\.0$", r"\1", text)


def _id_columns(cells: Cells) -> list[str]:
    """Outside a Canvas gradebook, a column `ID` beside other ids may only number the rows."""
    present = [column.name for column in _IDS if column.name in cells]
    if not present:
        raise InputError(
            "the roster needs the column `user`, or a gradebook's column of logins, ids or "
            "e-mail addresses"
        )
    if len(present) > 1 and not (_STUDENT.name in cells or _LOGIN.name in cells):
        return [name for name in present if name != _ID.name]
    return present


def _full_name(cells: Cells) -> str:
    parts = (cells.get(column.name, "") for column in (_FIRST, _LAST))
    return " ".join((cells.get(_STUDENT.name) or cells.get(_NAME.name) or " ".join(parts)).split())


def _is_filler(cells: Cells) -> bool:
    """A row of totals, points or Canvas's posting policies, or the account for its Student View."""
    name = _full_name(cells).lower()
    if name in _TEST_STUDENT:
        return _ID.name in cells and not cells.get(_NUMBER.name)
    if not any(map(str.isalnum, "".join(cells.values()))):
        return _USER.name not in cells or any(cells.values())
    has_login = any(cells.get(column.name) for column in (_USER, _LOGIN, _EMAIL))
    return not has_login and name in _SUMMARIES


def _member(cells: Cells, course: str, before: Mapping[str, Member]) -> Member:
    ids = [cells[name] for name in _id_columns(cells)]
    if not (given := cells.get(_USER.name, next(filter(None, ids), ""))):
        raise ValueError("the user's name is missing")
    user = user_name(given)
    old = before.get(user) or Member(user, course, Role.STUDENT, given)
    role = unicodedata.normalize("NFKC", cells.get(_ROLE.name, "")).lower().rstrip(".") or old.role
    if role not in _ROLES:
        raise ValueError(f"the role is student or instructor, not {role[:40]!r}")
    author = folder_name(cells.get(_AUTHOR.name) or old.author)
    others = (text for text in (*ids, _full_name(cells)) if text not in ("", given, author))
    aliases = tuple(dict.fromkeys(text for text in others if text.isprintable()))
    return Member(user, course, _ROLES[role], author, aliases)


def _essentials(member: Member) -> tuple[Role, str]:
    return member.role, member.author.lower()


def _with_earlier_aliases(members: list[Member], before: Mapping[str, Member]) -> list[Member]:
    """An alias stays unless this roster gives it to somebody."""
    given = {alias for member in members for alias in member.aliases}

    def earlier(user: str) -> list[str]:
        return [a for a in before[user].aliases if a not in given] if user in before else []

    return [replace(each, aliases=(*each.aliases, *earlier(each.user))) for each in members]
