"""Who is calling, in which language, and how a browser signs in with a key."""

from dataclasses import dataclass

from fastapi import APIRouter, Request, Response

from unknot.core.errors import InputError
from unknot.core.settings import ProposerName
from unknot.core.translation import messages, translator
from unknot.course.collected import is_collecting
from unknot.course.lessons import read_lessons
from unknot.peers.consent import read_opt_outs
from unknot.serving.access.accounts import SESSION_SECONDS
from unknot.serving.access.authenticator import COOKIE
from unknot.serving.access.people import Caller, Role, Via
from unknot.serving.bodies import RequestBody, Text
from unknot.serving.courses.catalog import Course
from unknot.serving.refusals import NotSignedInError
from unknot.serving.routes.depends import Languages, SignedIn, TheService
from unknot.serving.service import Service

router = APIRouter(prefix="/v1", tags=["signing in"])
_PAGE = "page"  # the gettext domain


@dataclass(frozen=True)
class MyCourse:
    name: str
    role: Role
    left_out: bool
    language: str | None
    collects: bool
    """It keeps the programs that students send from the page."""


@dataclass(frozen=True)
class Me:
    user: str
    administrator: bool
    via: Via
    sources: list[ProposerName]
    courses: list[MyCourse]


@dataclass(frozen=True)
class Messages:
    language: str
    machine: bool
    """A machine made the translation, and nobody has checked it."""
    messages: dict[str, str | list[str]]


class SignIn(RequestBody):
    key: Text


@router.get("/me")
def me(caller: SignedIn, service: TheService) -> Me:
    return _me(caller, caller.via, service)


@router.get("/messages")
def page_messages(languages: Languages) -> Messages:
    """The page's words, in the first language of `Accept-Language` that Unknot has."""
    chosen = translator(languages, _PAGE)
    return Messages(chosen.language, chosen.machine, messages(chosen.language, _PAGE))


@router.post("/session")
def sign_in(body: SignIn, service: TheService, request: Request, response: Response) -> Me:
    """Trades a key for a cookie, which scripts cannot read and which ends with the key."""
    caller = service.authenticator.admit(request, body.key)
    if caller.key is None:
        raise NotSignedInError("this is not a key")
    start_session(caller.key, service, request, response)
    return _me(caller, Via.SESSION, service)


@router.delete("/session", status_code=204)
def sign_out(service: TheService, request: Request, response: Response) -> None:
    service.authenticator.check_site(request)
    if (token := request.cookies.get(COOKIE)) and service.accounts.by_session(token):
        service.accounts.close_session(token)
    response.delete_cookie(COOKIE)


def start_session(key_id: str, service: Service, request: Request, response: Response) -> None:
    response.set_cookie(
        COOKIE,
        service.accounts.open_session(key_id),
        max_age=SESSION_SECONDS,
        httponly=True,
        samesite="strict",
        secure=request.headers.get("origin", "").startswith("https:"),
    )


def _me(caller: Caller, via: Via, service: Service) -> Me:
    courses = [
        MyCourse(
            course.name,
            role,
            _is_left_out(caller, course),
            _language(course),
            is_collecting(course.folder),
        )
        for course in service.catalog.courses.values()
        if (role := caller.role_in(course.name))
    ]
    sources = sorted(service.runtime.settings.refactor.sources)
    return Me(caller.user, caller.administrator, via, sources, courses)


def _language(course: Course) -> str | None:
    try:
        return read_lessons(course.folder).language
    except InputError:  # its assignments say what is wrong
        return None


def _is_left_out(caller: Caller, course: Course) -> bool:
    member = caller.memberships.get(course.name)
    return bool(member and read_opt_outs(course.folder).has(member.names))
