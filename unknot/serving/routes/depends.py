"""What a route asks for in its signature: the service, the caller, a course that is theirs."""

from typing import Annotated
from urllib.parse import unquote

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from unknot.core.translation import accepted_languages
from unknot.serving.access.people import Caller
from unknot.serving.advice.reader import Reader
from unknot.serving.courses.catalog import Course
from unknot.serving.refusals import ForbiddenError, NotSignedInError
from unknot.serving.service import Service

_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


TheService = Annotated[Service, Depends(_service)]


def signed_in(request: Request, service: TheService, bearer: _Bearer) -> Caller:
    caller = service.authenticator.admit(request, bearer.credentials if bearer else None)
    request.state.user = caller.user
    request.state.staff = caller.administrator or any(map(caller.teaches, caller.memberships))
    # A browser's tabs share one cookie, so the page says whom this tab is showing.
    if (expected := request.headers.get("X-Unknot-User")) and unquote(expected) != caller.user:
        raise NotSignedInError("somebody else has signed in since this page was opened")
    return caller


SignedIn = Annotated[Caller, Depends(signed_in)]


async def wanted_languages(request: Request) -> list[str]:
    return accepted_languages(request.headers.get("accept-language", ""))


Languages = Annotated[list[str], Depends(wanted_languages)]


async def _reader(caller: SignedIn, service: TheService, languages: Languages) -> Reader:
    return Reader(service, caller, languages)


TheReader = Annotated[Reader, Depends(_reader)]


async def _administrator(caller: SignedIn) -> None:
    if not caller.administrator:
        raise ForbiddenError("only an administrator may do this")


ADMINISTRATOR = [Depends(_administrator)]


async def _attended(course: str, caller: SignedIn, service: TheService) -> Course:
    return service.catalog.named(course, caller)


OwnCourse = Annotated[Course, Depends(_attended)]


async def _taught(found: OwnCourse, caller: SignedIn) -> Course:
    caller.must_teach(found.name)
    return found


TaughtCourse = Annotated[Course, Depends(_taught)]


def raw_body(media_type: str) -> dict[str, object]:
    """Describes a body that a route reads itself, after the caller has been checked."""
    binary = {"schema": {"type": "string", "format": "binary"}}
    content = dict.fromkeys((media_type, "application/octet-stream"), binary)
    return {"requestBody": {"required": True, "content": content}}
