"""The errors that only a server has, the HTTP status of every error, and who is told what."""

import logging
import re

from pydantic import BaseModel
from sqlalchemy import exc

from unknot.core.errors import (
    CancelledError,
    EngineError,
    EnginePausedError,
    InputError,
    LimitError,
    SandboxError,
    SourceError,
    UnknotError,
)
from unknot.course.hints import FOR_STAFF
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
_SERVER_PATH = re.compile(r"(?<![\w.:/>)\]])/[^\s/]+/")
_ABOUT_THE_REQUEST = (NotSignedInError, ForbiddenError, NotFoundError, BusyError)
_NOT_SET_UP = "the course is not set up properly for this; please tell your instructor"
_PART_IS_DOWN = (
    (SandboxError, "the server cannot run programs just now; please tell your instructor"),
    (EnginePausedError, "the model is being trained just now"),
    (EngineError, "the model is not available just now"),
)


def problem_for(error: Exception, staff: bool = False) -> Problem:
    """What the caller is told. Only `staff` see server paths and advice on setting up."""
    problem = _full_problem(error)
    if staff or isinstance(error, _ABOUT_THE_REQUEST):
        return problem
    for kind, detail in _PART_IS_DOWN:
        if isinstance(error, kind):
            return Problem(status=problem.status, detail=detail)
    if FOR_STAFF.search(problem.detail) or _SERVER_PATH.search(problem.detail):
        return _withheld(problem)
    return problem


def job_problem(error: Exception, staff: bool, stored_assignment: bool) -> Problem:
    """A job's request was checked when it was accepted, so later bad input is the course's."""
    about_the_program = isinstance(error, (SourceError, LimitError, *_ABOUT_THE_REQUEST))
    if stored_assignment and isinstance(error, InputError) and not (staff or about_the_program):
        return _withheld(_full_problem(error))
    return problem_for(error, staff)


def _withheld(problem: Problem) -> Problem:
    if problem.status < 500:  # the others are in the log already
        _log.error("%s", problem.detail)
    return Problem(status=problem.status, detail=_NOT_SET_UP)


def _full_problem(error: Exception) -> Problem:
    """A fault of the server's is logged as well."""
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
