"""Users, their courses, their keys and their browsers' sessions. Only hashes are stored."""

import hashlib
import itertools
import secrets
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from sqlalchemy import Connection, Executable, Update, select

from unknot.core.errors import InputError
from unknot.serving.access.people import LOCAL, Caller, Member, Role, Via
from unknot.serving.refusals import NotFoundError
from unknot.serving.store.database import Database, ServerEvent, set_mark
from unknot.serving.store.tables import keys, lti_sessions, members, sessions, users

SESSION_SECONDS = 12 * 3600
_LIVE_KEYS = select(keys.c.id, keys.c.user, keys.c.used).where(keys.c.revoked.is_(None))
_USED_KEYS = _LIVE_KEYS.where(keys.c.used.is_not(None))


@dataclass(frozen=True)
class Key:
    id: str
    user: str
    administrator: bool
    created: str
    revoked: str | None


@dataclass(frozen=True)
class NewKey:
    id: str
    user: str
    key: str
    """Shown this once."""


@dataclass(frozen=True)
class Enrolment:
    user: str
    role: Role
    key: str | None
    """None for someone who has used a key already, or where none was asked for."""


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def ever_had_a_key(self) -> bool:
        return self._database.marked(ServerEvent.KEY_MADE) is not None

    def by_key(self, key: str) -> Caller | None:
        return self._by(_LIVE_KEYS.where(keys.c.hash == hashed(key)), Via.KEY)

    def by_session(self, token: str) -> Caller | None:
        current = sessions.c.hash == hashed(token), sessions.c.expires > time.time()
        return self._by(_LIVE_KEYS.join(sessions).where(*current), Via.SESSION)

    def by_launch(self, token: str) -> Caller | None:
        """A course system vouches for one role in one course, so they teach no other.

        Their other courses as a student stay, since those limit the help that they get.
        """
        current = lti_sessions.c.hash == hashed(token), lti_sessions.c.expires > time.time()
        if not (rows := self._database.rows(select(lti_sessions).where(*current))):
            return None
        session = rows[0]
        places = {member.course: member for member in self.members(user=session.user)}
        if session.course not in places:
            return None
        attended = {name: each for name, each in places.items() if each.role is Role.STUDENT}
        attended[session.course] = replace(places[session.course], role=Role(session.role))
        return Caller(session.user, Via.LTI, memberships=attended, launch=session.hash)

    def close_launch(self, launch: str) -> None:
        self._database.change(lti_sessions.delete().filter_by(hash=launch))

    def by_sign_on(self, user: str) -> Caller:
        """Someone whom no roster names is signed on, and in no course."""
        return self._caller(user, Via.PROXY, None)

    def open_session(self, key_id: str) -> str:
        token, now = secrets.token_urlsafe(32), time.time()
        with self._database.writing() as connection:
            connection.execute(sessions.delete().where(sessions.c.expires < now))
            row = {"hash": hashed(token), "key": key_id, "expires": now + SESSION_SECONDS}
            connection.execute(sessions.insert(), row)
        return token

    def close_session(self, token: str) -> None:
        self._database.change(sessions.delete().where(sessions.c.hash == hashed(token)))

    def new_key(
        self, user: str, administrator: bool | None = None, replace: bool = False
    ) -> NewKey:
        """`administrator` changes the user, and so their other keys too. None leaves it.

        With `replace`, their other keys are revoked.
        """
        with self._database.writing() as connection:
            _add_user(connection, user)
            if replace:
                connection.execute(_revoking(user=user))
            if administrator is not None:
                change = users.update().values(administrator=administrator)
                connection.execute(change.where(users.c.name == user))
            return _add_key(connection, user)

    def new_administrator(self) -> NewKey:
        """With a name that no user has."""
        names = (f"admin-{number}" if number > 1 else "admin" for number in itertools.count(1))
        return self.new_key(next(name for name in names if not self.exists(name)), True)

    def keys(self) -> list[Key]:
        query = select(keys, users.c.administrator).join(users).order_by("user", "created")
        return [
            Key(row.id, row.user, row.administrator, _time(row.created), _time(row.revoked) or None)
            for row in self._database.rows(query)
        ]

    def revoke(self, key_id: str) -> None:
        if not self._database.rows(select(keys.c.id).filter_by(id=key_id)):
            raise NotFoundError(f"there is no key with the id {key_id!r}")
        self._database.change(_revoking(id=key_id))

    def revoke_all(self, user: str) -> None:
        if not self.exists(user):
            raise NotFoundError(f"there is no user {user!r}")
        self._database.change(_revoking(user=user))
        self._database.change(lti_sessions.delete().filter_by(user=user))

    def administrators_keys(self) -> list[Key]:
        return [key for key in self.keys() if key.administrator and not key.revoked]

    def live_key_counts(self) -> Counter[str]:
        return Counter(key.user for key in self.keys() if not key.revoked)

    def users_with_used_keys(self) -> set[str]:
        return {row.user for row in self._database.rows(_USED_KEYS)}

    def enrol(self, roster: Sequence[Member], with_keys: bool = True) -> list[Enrolment]:
        """All or nobody, and nobody is removed.

        A key that was never used may have been lost on its way, so its owner gets another.
        The earlier one stays valid, since it may have been sent.
        """
        done = []
        with self._database.writing() as connection:
            have_keys = {row.user for row in connection.execute(_USED_KEYS)}
            for member in roster:
                _add_user(connection, member.user)
                same = members.c.user == member.user, members.c.course == member.course
                connection.execute(members.delete().where(*same))
                connection.execute(members.insert(), vars(member))
                needs_key = with_keys and member.user not in have_keys
                key = _add_key(connection, member.user).key if needs_key else None
                done.append(Enrolment(member.user, member.role, key))
        return done

    def members(self, **where: str) -> list[Member]:
        """By `course`, `user` or both."""
        query = select(members).filter_by(**where).order_by("user", "course")
        return [
            Member(row.user, row.course, Role(row.role), row.author, tuple(row.aliases or ()))
            for row in self._database.rows(query)
        ]

    def staff(self, course: str) -> set[str]:
        instructors = select(members.c.user).filter_by(course=course, role=Role.INSTRUCTOR)
        query = instructors.union(select(users.c.name).where(users.c.administrator))
        return {user for (user,) in self._database.rows(query)}

    def remove(self, user: str, course: str | None) -> None:
        """From one course; or with None, altogether."""
        if course:
            self._database.change(members.delete().filter_by(user=user, course=course))
            self._database.change(lti_sessions.delete().filter_by(user=user, course=course))
        else:
            self._database.change(users.delete().filter_by(name=user))

    def exists(self, user: str) -> bool:
        return bool(self._database.rows(select(users).filter_by(name=user)))

    def _by(self, query: Executable, via: Via) -> Caller | None:
        if not (rows := self._database.rows(query)):
            return None
        key_id, user, used = rows[0]
        if used is None:
            self._database.change(keys.update().filter_by(id=key_id).values(used=time.time()))
        return self._caller(user, via, key_id)

    def _caller(self, user: str, via: Via, key: str | None) -> Caller:
        rights = self._database.rows(select(users).filter_by(name=user, administrator=True))
        courses = {member.course: member for member in self.members(user=user)}
        return Caller(user, via, bool(rights), courses, key)


def _revoking(**where: str) -> Update:
    return keys.update().filter_by(**where, revoked=None).values(revoked=time.time())


def _add_user(connection: Connection, user: str) -> None:
    if user == LOCAL:
        raise InputError(f"the name {LOCAL!r} is kept for a server with no keys")
    if connection.scalar(select(users.c.name).where(users.c.name == user)) is None:
        connection.execute(users.insert(), {"name": user, "administrator": False})


def _add_key(connection: Connection, user: str) -> NewKey:
    key_id = secrets.token_hex(6)
    key = f"unknot_{key_id}_{secrets.token_hex(24)}"
    row = {"id": key_id, "hash": hashed(key), "user": user, "created": time.time()}
    connection.execute(keys.insert(), row)
    set_mark(connection, ServerEvent.KEY_MADE)
    return NewKey(key_id, user, key)


def hashed(secret: str) -> str:
    """A secret has 192 random bits or more, so a slow hash would add nothing."""
    return hashlib.sha256(secret.strip().encode(errors="replace")).hexdigest()


def _time(seconds: float | None) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds") if seconds else ""
