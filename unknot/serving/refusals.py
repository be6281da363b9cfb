"""The errors that only a server has, and the HTTP status of every error."""

import logging

from pydantic import BaseModel
from sqlalchemy import exc

from unknot.core.errors import (
    CancelledError,
    EngineError,
    InputError,
    LimitError,
    SandboxError,
    UnknotError,
)
from unknot.engine.remote.connection import RefusedError

_log = logging.getLogger(__name__)


class NotSignedInError(InputError):
    pass


class ForbiddenError(InputError):
    pass


class NotFoundError(InputError):
    pass


class ConflictError(InputError):
    pass


class BusyError(UnknotError):
    """The same request may work after `seconds`."""

    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


class Problem(BaseModel):
    status: int
    detail: str


class JobFailedError(UnknotError):
    """What a job ended with, for the request that waited for it."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.detail)
        self.problem = problem


DATABASE_AWAY = (exc.OperationalError, exc.InterfaceError, exc.TimeoutError)
_STATUSES = (
    (NotSignedInError, 401),
    (ForbiddenError, 403),
    (NotFoundError, 404),
    (ConflictError, 409),
    (LimitError, 413),
    (InputError, 422),
    (BusyError, 429),
    ((SandboxError, EngineError, CancelledError), 503),
    (UnknotError, 500),
)


def problem_for(error: Exception) -> Problem:
    """What the caller is told. A fault of the server's is logged as well."""
    if isinstance(error, JobFailedError):
        return error.problem
    if isinstance(error, DATABASE_AWAY):
        _log.error("the database does not answer: %s", getattr(error, "orig", error))
        return Problem(status=503, detail="the database does not answer")
    if not isinstance(error, UnknotError):
        _log.error("a fault in Unknot", exc_info=error)
        return Problem(status=500, detail="a fault in Unknot; the server's log says where")
    status = next(status for kind, status in _STATUSES if isinstance(error, kind))
    # An engine's reason for a refusal may repeat the prompt.
    detail = f"the engine answered {error.status}" if isinstance(error, RefusedError) else error
    if status >= 500 and not isinstance(error, CancelledError):
        _log.error("%s", error.__cause__ or error if status == 500 else detail)
    return Problem(status=status, detail=str(detail))
