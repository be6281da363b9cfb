"""The application. All work runs on threads, so the event loop always answers."""

from dataclasses import dataclass

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from starlette.middleware import Middleware

from unknot import __version__
from unknot.core.errors import InputError
from unknot.core.files import problems
from unknot.loop.runtime import Runtime
from unknot.serving import web
from unknot.serving.envelope import Envelope, refusal
from unknot.serving.routes import (
    adapters,
    assignments,
    jobs,
    lti,
    operations,
    people,
    programs,
    sessions,
    teaching,
)
from unknot.serving.service import Service

_REFUSALS = (400, 401, 403, 404, 409, 413, 422, 429, 503)


@dataclass(frozen=True)
class Refusal:
    detail: str


def create_app(runtime: Runtime) -> FastAPI:
    """Its lifespan runs the workers."""
    service = Service(runtime)
    app = FastAPIOffline(
        title="Unknot",
        version=__version__,
        redoc_url=None,
        lifespan=service.running,
        middleware=[Middleware(Envelope, service.meters)],
        telemetry={"auto_configure": False},
        swagger_ui_parameters={"validatorUrl": None},
        responses={status: {"model": Refusal} for status in _REFUSALS},
        exception_handlers={RequestValidationError: _refuse_body},
        redirect_slashes=False,
    )
    app.state.service = service
    for routes in (
        programs,
        jobs,
        sessions,
        assignments,
        teaching,
        adapters,
        people,
        lti,
        operations,
    ):
        app.include_router(routes.router)
    web.mount(app)
    return app


async def _refuse_body(_: Request, error: RequestValidationError) -> Response:
    """FastAPI's own answer repeats the input, which may be large or impossible to encode."""
    return refusal(InputError(problems(error.errors())[:2000]))
