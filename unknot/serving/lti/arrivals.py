"""From a checked launch to an account, a place in a course, and a session."""

import secrets
import time
from contextlib import suppress
from dataclasses import dataclass

from pylti1p3.deep_link_resource import DeepLinkResource
from sqlalchemy import Connection, select

from unknot.core.cache import digest
from unknot.peers.identities import plain
from unknot.serving.access.accounts import SESSION_SECONDS, hashed
from unknot.serving.access.people import LOCAL, Caller, Role, user_name
from unknot.serving.data import ServerData
from unknot.serving.lti.addresses import origin_of
from unknot.serving.lti.claims import Claims, DeepLinking
from unknot.serving.lti.platforms import Platforms
from unknot.serving.lti.protocol import LAUNCH_SECONDS, Launch, deep_link
from unknot.serving.refusals import ConflictError, ForbiddenError, NotSignedInError
from unknot.serving.store.tables import lti_nonces, lti_sessions, lti_users, members, users


@dataclass(frozen=True)
class Arrival:
    token: str
    """Send it as a key is sent. It lasts 12 hours."""
    course: str
    assignment: str | None
    language: str
    choosing: bool
    """The platform asks an instructor which assignment to link to."""


@dataclass(frozen=True)
class SignedLink:
    """The browser posts `jwt` to `url`, in the form field `JWT`."""

    url: str
    jwt: str


def admit(launch: Launch, data: ServerData) -> Arrival:
    claims, role = launch.claims, launch.claims.role()
    choosing = _asked_for_link(launch, role)
    course = _course_of(launch, data)
    token, now = secrets.token_urlsafe(32), time.time()
    with data.database.writing() as connection:
        _use_up(connection, claims)
        session = {
            "hash": hashed(token),
            "user": _account(connection, claims, course, role),
            "platform": launch.name,
            "context": claims.context,
            "course": course,
            "role": role,
            "expires": now + SESSION_SECONDS,
            "choosing": choosing,
        }
        connection.execute(lti_sessions.delete().where(lti_sessions.c.expires < now))
        connection.execute(lti_sessions.insert(), session)
    return Arrival(token, course, claims.assignment, claims.locale, choosing is not None)


def sign_link(caller: Caller, assignment: str | None, data: ServerData) -> SignedLink:
    """With no assignment, the link leads to the whole course."""
    rows = data.database.rows(select(lti_sessions).filter_by(hash=caller.launch or ""))
    if not (rows and rows[0].choosing):
        raise ConflictError("no course system is waiting for a link; start from its course")
    session, asked = rows[0], DeepLinking(**rows[0].choosing["settings"])
    link = DeepLinkResource().set_url(session.choosing["target"]).set_title("Unknot")
    if assignment is not None:
        title = data.catalog.named(session.course, caller).assignment(assignment).settings.title
        link.set_title(title or assignment).set_custom_params({"assignment": assignment})
    platforms = Platforms(data.database, data.catalog)
    platform, key = platforms.all()[session.platform], platforms.own_key()
    signed = deep_link(platform, session.choosing["deployment"], asked, link, key)
    return SignedLink(asked.deep_link_return_url, signed)


def _asked_for_link(launch: Launch, role: Role) -> dict[str, object] | None:
    claims = launch.claims
    if claims.message_type != "LtiDeepLinkingRequest" or not claims.deep_linking:
        return None
    if role is not Role.INSTRUCTOR:
        raise ForbiddenError("only an instructor can add a link to the course")
    if (site := origin_of(claims.deep_linking.deep_link_return_url)) not in launch.platform.origins:
        raise ForbiddenError(f"an administrator must add {site} to the sites of {launch.name}")
    return {
        "settings": claims.deep_linking.model_dump(),
        "deployment": claims.deployment,
        "target": claims.target.partition("?")[0],
    }


def _course_of(launch: Launch, data: ServerData) -> str:
    """No claim can name the course here, or any teacher on the platform could teach any."""
    claims, platforms = launch.claims, Platforms(data.database, data.catalog)
    context = platforms.context(launch.name, claims.context, claims.context_title)
    course = context.course or launch.platform.course
    if course is None or course not in data.catalog.courses:
        raise ForbiddenError(
            f"an administrator of Unknot has still to connect {context.title or 'this course'}, "
            f"whose id in {launch.name} is {context.id}"
        )
    return course


def _use_up(connection: Connection, claims: Claims) -> None:
    """A nonce is kept for as long as its launch could be taken, and a little longer."""
    connection.execute(lti_nonces.delete().where(lti_nonces.c.expires < time.time()))
    if connection.execute(select(lti_nonces).filter_by(nonce=claims.nonce)).first():
        raise NotSignedInError("the launch is refused: it has been used before")
    used = {"nonce": claims.nonce, "expires": claims.iat + 2 * LAUNCH_SECONDS}
    connection.execute(lti_nonces.insert(), used)


def _account(connection: Connection, claims: Claims, course: str, role: Role) -> str:
    """The first launch finds or makes it. It stays theirs if their name or address changes."""
    subject = digest(claims.iss, claims.sub)
    known = connection.execute(select(lti_users).filter_by(subject=subject)).first()
    if known:
        user, made = known.user, known.made
    else:
        listed = _on_the_roster(connection, claims, course, role)
        user, made = listed or _new_user(connection, claims, subject), not listed
        row = {"subject": subject, "issuer": claims.iss, "user": user, "made": made}
        connection.execute(lti_users.insert(), row)
    place = {"user": user, "course": course}
    if connection.execute(select(members).filter_by(**place)).first() is None:
        aliases = [name for name in (*claims.ids, claims.name) if name and name != user]
        member = place | {"role": role, "author": user, "aliases": aliases}
        connection.execute(members.insert(), member)
    elif made:  # a roster's roles are the administrator's to change
        connection.execute(members.update().filter_by(**place).values(role=role))
    return str(user)


def _on_the_roster(connection: Connection, claims: Claims, course: str, role: Role) -> str | None:
    """The one member in this role who has one of their ids, and whom no launch has taken."""
    taken = select(lti_users.c.user).filter_by(issuer=claims.iss)
    free = select(members).filter_by(course=course, role=role).where(members.c.user.not_in(taken))
    ids = set(map(plain, claims.ids))
    found = [
        str(row.user)
        for row in connection.execute(free)
        if ids.intersection(map(plain, (row.user, row.author, *(row.aliases or ()))))
    ]
    return found[0] if len(found) == 1 else None


def _new_user(connection: Connection, claims: Claims, subject: str) -> str:
    name = f"lti-{subject[:12]}"
    for given in claims.ids:
        with suppress(ValueError):
            wanted = user_name(given)
            is_taken = connection.execute(select(users).filter_by(name=wanted)).first()
            if wanted != LOCAL and not is_taken:
                name = wanted
                break
    connection.execute(users.insert(), {"name": name, "administrator": False})
    return name
