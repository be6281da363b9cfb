"""The routes. All work runs on threads, so the event loop always answers."""

import json
import logging
from dataclasses import dataclass

import anyio
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from unknot import __version__
from unknot.analysis.metrics import Metrics, measure
from unknot.core.errors import (
    CancelledError,
    EngineError,
    InputError,
    LimitError,
    SandboxError,
    UnknotError,
)
from unknot.core.files import problems
from unknot.core.limits import MAX_BODY_BYTES
from unknot.core.source import Source
from unknot.loop.verify import Verification, verify
from unknot.loop.workshop import Workshop
from unknot.refactor.pipeline import programs_in_flight, refactor
from unknot.refactor.results import Refactoring
from unknot.sandbox.judge import Judgement
from unknot.serving import bodies

_STATUSES = (
    (bodies.NoSuchAssignmentError, 404),
    (LimitError, 413),
    (InputError, 422),
    (SandboxError, 503),
    (EngineError, 503),
    (CancelledError, 503),
    (UnknotError, 500),
)
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Problem:
    detail: str


def create_app(workshop: Workshop) -> FastAPI:
    app = FastAPIOffline(
        title="Unknot",
        version=__version__,
        redoc_url=None,
        middleware=[Middleware(RequestBodyLimitMiddleware, MAX_BODY_BYTES)],
        telemetry={"auto_configure": False},
        swagger_ui_parameters={"validatorUrl": None},
        responses={status: {"model": Problem} for status in (404, 413, 422, 503)},
        exception_handlers={UnknotError: _refuse, RequestValidationError: _refuse_body},
    )
    course = workshop.settings.server.course
    # Refactorings have threads of their own, so those that wait for the model hold up nothing else.
    with_model = anyio.CapacityLimiter(programs_in_flight(workshop))
    without = anyio.CapacityLimiter(workshop.settings.sandbox.workers)

    @app.get("/healthz")
    async def healthz() -> dict[str, str]:
        return {"status": "ok"}

    @app.post("/v1/metrics")
    def metrics(body: bodies.MetricsBody) -> Metrics:
        """A program's complexity and size."""
        return measure(Source(body.code).code)

    @app.post("/v1/judge")
    def judge(body: bodies.JudgeBody) -> Judgement:
        """A program's verdict, with its first failing test."""
        code = Source(body.code).code
        return workshop.judge_for(body.load(course)).judge(code)

    @app.post("/v1/verify", name="verify")
    def verify_pair(body: bodies.VerifyBody) -> Verification:
        """Looks for an input on which two programs behave differently."""
        codes = Source(body.before).code, Source(body.after).code
        return verify(*codes, workshop.judge_for(body.load(course)))

    @app.post("/v1/refactor", name="refactor")
    async def refactor_program(body: bodies.RefactorBody, request: Request) -> Refactoring:
        """The simplest version found that passes the tests and behaves the same."""
        source, settings = Source(body.code), body.settings(workshop.settings.refactor)
        assignment = await anyio.to_thread.run_sync(body.load, course)

        def progress(_: str) -> None:
            if anyio.from_thread.run(request.is_disconnected):
                raise CancelledError("the client has gone")

        work = (source, assignment, workshop, settings, progress)
        limiter = with_model if "model" in settings.sources else without
        return await anyio.to_thread.run_sync(refactor, *work, limiter=limiter)

    return app


def _problem(status: int, detail: str) -> Response:
    return Response(json.dumps({"detail": detail}), status, media_type="application/json")


async def _refuse(_: Request, error: UnknotError) -> Response:
    status = next(status for kind, status in _STATUSES if isinstance(error, kind))
    if status >= 500 and not isinstance(error, CancelledError):
        _log.error("%s", error.__cause__ if status == 500 else error)
    return _problem(status, str(error))


async def _refuse_body(_: Request, error: RequestValidationError) -> Response:
    """FastAPI's own answer repeats the input, which may be large or impossible to encode."""
    return _problem(422, problems(error.errors()))
