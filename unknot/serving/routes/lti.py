"""LTI 1.3: what a course system's pages open, and what an administrator registers."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Annotated, Any
from urllib.parse import parse_qsl

from fastapi import APIRouter, Depends, Request, Response
from pylti1p3.registration import Registration

from unknot.core.errors import InputError
from unknot.serving import web
from unknot.serving.access.people import Name, UserName
from unknot.serving.bodies import RequestBody, Text
from unknot.serving.lti import arrivals, protocol
from unknot.serving.lti.platforms import Context, Identifier, Platform
from unknot.serving.refusals import ConflictError, problem_for
from unknot.serving.routes.depends import ADMINISTRATOR, SignedIn, TheService

router = APIRouter(tags=["course systems"])


@dataclass(frozen=True)
class Registrations:
    platforms: dict[str, Platform]
    contexts: list[Context]
    """Their courses from which somebody has come, or which have been connected."""
    public_key: str
    """This server's, in PEM, for a platform that cannot fetch `/lti/keys`."""


class Connection(RequestBody):
    context: Identifier
    course: Name | None


class LaunchBody(RequestBody):
    id_token: Text
    state: Text
    proof: Text


class LinkBody(RequestBody):
    assignment: Text | None = None


async def _parameters(request: Request) -> dict[str, str]:
    form = parse_qsl((await request.body()).decode(errors="replace"))
    return dict(request.query_params) | dict(form)


_Parameters = Annotated[Mapping[str, str], Depends(_parameters)]


@router.get("/lti", include_in_schema=False)
def framed_page(service: TheService) -> Response:
    return web.page(service.platforms.origins())


@router.api_route("/lti/login", methods=["GET", "POST"], include_in_schema=False)
def login(parameters: _Parameters, service: TheService) -> Response:
    origins = service.platforms.origins()
    try:
        begun = protocol.begin_login(parameters, service.platforms)
    except InputError as error:
        problem = problem_for(error)
        return web.launch_page({"problem": problem.detail}, origins, problem.status)
    return web.launch_page({"login": asdict(begun), "parameters": parameters}, origins)


@router.api_route("/lti/launch", methods=["GET", "POST"], include_in_schema=False)
def launch(parameters: _Parameters, service: TheService) -> Response:
    """It signs nobody in. Its script adds the browser's proof, and asks for a session."""
    origins = service.platforms.origins()
    if "id_token" in parameters:
        given = {name: parameters.get(name, "") for name in ("id_token", "state")}
        return web.launch_page({"launch": given}, origins)
    said = parameters.get("error_description") or parameters.get("error")
    problem = f"the course system refused: {said[:200]}" if said else "this is not a launch"
    return web.launch_page({"problem": problem}, origins, 400)


@router.get("/lti/keys")
def public_keys(service: TheService) -> dict[str, list[Mapping[str, Any]]]:
    """The key set with which a platform checks this server's deep links."""
    pems = (key.export_to_pem().decode() for key in service.platforms.own_keys())
    return {"keys": [Registration.get_jwk(pem) for pem in pems]}


@router.post("/v1/lti/session")
def open_session(body: LaunchBody, service: TheService, request: Request) -> arrivals.Arrival:
    """Trades a launch for a token, once."""
    service.authenticator.check_site(request)
    checked = protocol.check_launch(body.id_token, body.state, body.proof, service.platforms)
    return arrivals.admit(checked, service)


@router.delete("/v1/lti/session", status_code=204)
def close_session(caller: SignedIn, service: TheService) -> None:
    if caller.launch:
        service.accounts.close_launch(caller.launch)


@router.post("/v1/lti/link")
def choose_link(body: LinkBody, caller: SignedIn, service: TheService) -> arrivals.SignedLink:
    """Answers a platform that asked an instructor for a deep link."""
    return arrivals.sign_link(caller, body.assignment, service)


@router.get("/v1/lti/platforms", dependencies=ADMINISTRATOR)
def list_platforms(service: TheService) -> Registrations:
    platforms = service.platforms
    public_key = platforms.own_key().export_to_pem().decode()
    return Registrations(platforms.all(), platforms.contexts(), public_key)


@router.put("/v1/lti/platforms/{name}", status_code=204, dependencies=ADMINISTRATOR)
def register_platform(name: UserName, body: Platform, service: TheService) -> None:
    """Registers it, or changes it and ends its sessions."""
    if not service.authenticator.is_locked():
        raise ConflictError("this server lets everybody do everything; make your own key first")
    service.platforms.register(name, body)


@router.delete("/v1/lti/platforms/{name}", status_code=204, dependencies=ADMINISTRATOR)
def remove_platform(name: UserName, service: TheService) -> None:
    """Ends its sessions. Its people's accounts and work stay."""
    service.platforms.remove(name)


@router.put("/v1/lti/platforms/{name}/courses", status_code=204, dependencies=ADMINISTRATOR)
def connect_course(name: UserName, body: Connection, service: TheService) -> None:
    """Says to which course here one of its courses leads. `null` disconnects it."""
    service.platforms.connect(name, body.context, body.course)
