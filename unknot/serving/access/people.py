"""Users' names and roles, and the caller of a request."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated

from pydantic import AfterValidator

from unknot.serving.refusals import ForbiddenError

LOCAL = "local"
"""The one user of a server that has no keys. Nobody else can have this name."""


class Role(StrEnum):
    STUDENT = "student"
    INSTRUCTOR = "instructor"
    ADMINISTRATOR = "administrator"


class Via(StrEnum):
    OPEN = "open"
    KEY = "key"
    SESSION = "session"
    PROXY = "proxy"
    LTI = "lti"


def folder_name(text: str) -> str:
    """A course, an assignment or an author: one visible entry of a folder."""
    if not text.isprintable() or not 0 < len(text.encode()) <= 200:
        raise ValueError("a name is 1 to 200 bytes of printable text")
    if "/" in text or text.startswith("."):
        raise ValueError("a name has no slash, and does not start with a dot")
    return text


def user_name(text: str) -> str:
    """A roster and a sign-on system seldom agree on letter case."""
    return folder_name(unicodedata.normalize("NFC", text.strip().lower()))


Name = Annotated[str, AfterValidator(folder_name)]
UserName = Annotated[str, AfterValidator(user_name)]


@dataclass(frozen=True)
class Member:
    user: str
    course: str
    role: Role
    author: str
    """Their folder in each assignment's `submissions`, or their id in an imported export."""
    aliases: tuple[str, ...] = ()
    """The other ids, addresses and names that a roster gave for them."""

    @property
    def names(self) -> tuple[str, ...]:
        """What their work is looked up by."""
        return self.author, *self.aliases


@dataclass(frozen=True)
class Caller:
    user: str
    via: Via
    administrator: bool = False
    memberships: Mapping[str, Member] = field(default_factory=dict)
    key: str | None = None
    """The id of the key that signed them in."""
    launch: str | None = None
    """The id of the session that a course system opened for them."""

    def role_in(self, course: str | None) -> Role | None:
        if self.administrator:
            return Role.ADMINISTRATOR
        member = self.memberships.get(course or "")
        return member.role if member else None

    def teaches(self, course: str | None) -> bool:
        return self.role_in(course) in (Role.INSTRUCTOR, Role.ADMINISTRATOR)

    def must_teach(self, course: str) -> None:
        if not self.teaches(course):
            raise ForbiddenError(f"only an instructor of {course} may do this")
