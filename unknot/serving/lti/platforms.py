"""The platforms that an administrator has registered, their courses, and this server's own key."""

import time
from dataclasses import dataclass
from typing import Annotated, Self

from jwcrypto.jwk import JWK
from pydantic import AfterValidator, Field, StringConstraints, model_validator
from sqlalchemy import select

from unknot.core.errors import InputError
from unknot.serving.access.people import Name
from unknot.serving.bodies import RequestBody, Text
from unknot.serving.courses.catalog import Catalog
from unknot.serving.lti.addresses import origin_of, web_address
from unknot.serving.lti.keys import pasted_keys
from unknot.serving.refusals import ConflictError, NotFoundError
from unknot.serving.store.database import Database
from unknot.serving.store.tables import lti_contexts, lti_keys, lti_platforms, lti_sessions


def _printable(text: str) -> str:
    if not text.isprintable():
        raise ValueError("it holds a character that cannot be printed")
    return text


def _has_keys(text: str) -> str:
    pasted_keys(text)
    return text


Identifier = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=255),
    AfterValidator(_printable),
]
_Address = Annotated[Identifier, AfterValidator(web_address)]


class Platform(RequestBody):
    issuer: Identifier
    client_id: Identifier
    deployments: tuple[Identifier, ...] = Field(min_length=1, max_length=1000)
    auth_url: _Address = Field(description="Its OIDC authentication endpoint.")
    keys_url: _Address | None = Field(default=None, description="Its public key set.")
    keys: Annotated[Text, AfterValidator(_has_keys)] | None = Field(
        default=None, description="That key set as JSON, or one key as PEM, in place of `keys_url`."
    )
    sites: tuple[Annotated[_Address, AfterValidator(origin_of)], ...] = Field(
        default=(), max_length=20, description="Where people use it, if not at `auth_url`'s site."
    )
    course: Name | None = Field(default=None, description="Where all of its courses lead.")

    @model_validator(mode="after")
    def _one_source_of_keys(self) -> Self:
        if (self.keys is None) == (self.keys_url is None):
            raise ValueError("give either the address of the platform's keys, or the keys")
        return self

    @property
    def origins(self) -> set[str]:
        return {origin_of(self.auth_url), *self.sites}


@dataclass(frozen=True)
class Context:
    """A course of a platform."""

    platform: str
    id: str
    title: str
    course: str | None
    """The course here that it leads to. None until an administrator has connected it."""


class Platforms:
    def __init__(self, database: Database, catalog: Catalog) -> None:
        self._database, self._catalog = database, catalog

    def all(self) -> dict[str, Platform]:
        rows = self._database.rows(select(lti_platforms).order_by("name"))
        return {row.name: Platform(**row.registration) for row in rows}

    def find(self, issuer: str, client_id: str | None) -> tuple[str, Platform]:
        """A login may leave out the client id, which does if the issuer has only one."""
        found = [
            (name, platform)
            for name, platform in self.all().items()
            if platform.issuer == issuer and client_id in (None, platform.client_id)
        ]
        if len(found) != 1:
            raise NotFoundError(
                f"no course system is registered with the issuer {issuer[:200]!r} and the client "
                f"id {(client_id or '')[:200]!r}"
            )
        return found[0]

    def origins(self) -> list[str]:
        return sorted({origin for each in self.all().values() for origin in each.origins})

    def register(self, name: str, platform: Platform) -> None:
        """A platform of that name is changed. It keeps its courses, and its sessions end."""
        self._check_course(platform.course)
        for other, known in self.all().items():
            same = (known.issuer, known.client_id) == (platform.issuer, platform.client_id)
            if same and other != name:
                raise ConflictError(f"{other} has this issuer and client id already")
        row = {"name": name, "registration": platform.model_dump(mode="json")}
        with self._database.writing() as connection:
            connection.execute(lti_sessions.delete().filter_by(platform=name))
            if not connection.execute(lti_platforms.update().filter_by(name=name), row).rowcount:
                connection.execute(lti_platforms.insert(), row)
        self.own_key()

    def remove(self, name: str) -> None:
        self._check_platform(name)
        self._database.change(lti_platforms.delete().filter_by(name=name))

    def contexts(self) -> list[Context]:
        rows = self._database.rows(select(lti_contexts).order_by("platform", "title", "id"))
        return [Context(**row._asdict()) for row in rows]

    def context(self, platform: str, context_id: str, title: str) -> Context:
        """One that is new is noted, so that an administrator finds it and can connect it."""
        where = {"platform": platform, "id": context_id}
        with self._database.writing() as connection:
            known = connection.execute(select(lti_contexts).filter_by(**where)).first()
            if known is None:
                connection.execute(lti_contexts.insert(), where | {"title": title})
            elif title and title != known.title:
                connection.execute(lti_contexts.update().filter_by(**where).values(title=title))
        return Context(platform, context_id, title, known.course if known else None)

    def connect(self, platform: str, context_id: str, course: str | None) -> None:
        """None disconnects it. Whoever came in from it must use their link again."""
        self._check_platform(platform)
        self._check_course(course)
        self.context(platform, context_id, "")
        with self._database.writing() as connection:
            context = lti_contexts.update().filter_by(platform=platform, id=context_id)
            connection.execute(context.values(course=course))
            theirs = {"platform": platform, "context": context_id}
            connection.execute(lti_sessions.delete().filter_by(**theirs))

    def own_key(self) -> JWK:
        """It signs deep links. It is made on first use, and all servers of a database share it."""
        if not (keys := self.own_keys()):
            made = JWK.generate(kty="RSA", size=2048).export_to_pem(True, None).decode()
            with self._database.writing() as connection:
                if connection.execute(select(lti_keys)).first() is None:
                    connection.execute(lti_keys.insert(), {"created": time.time(), "pem": made})
            keys = self.own_keys()
        return keys[0]

    def own_keys(self) -> list[JWK]:
        return [JWK.from_pem(row.pem.encode()) for row in self._database.rows(select(lti_keys))]

    def _check_platform(self, name: str) -> None:
        if name not in self.all():
            raise NotFoundError(f"there is no course system called {name!r}")

    def _check_course(self, course: str | None) -> None:
        if course is not None and course not in self._catalog.courses:
            raise InputError(f"this server has no course {course!r}")
