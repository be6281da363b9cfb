"""What every request gets: an id, a limit on its body, safe headers, a count and a log line."""

import json
import logging
import re
import time
import uuid
from collections.abc import Mapping

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from unknot.core.errors import LimitError
from unknot.core.limits import MAX_BODY_BYTES, MIB
from unknot.serving.logs import request_id
from unknot.serving.meters import Meters
from unknot.serving.refusals import BusyError, problem_for

MAX_UPLOAD_BYTES = 64 * MIB
_UPLOADS = re.compile(r"/v1/courses/[^/]+/uploads|/v1/notebook")
_METHODS = ("GET", "HEAD", "POST", "PUT", "DELETE")
_PROBES = ("/healthz", "/readyz", "/metrics")
_GONE = 499
_log = logging.getLogger(__name__)


def reply(body: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """As ASCII, since a program can print text that UTF-8 cannot hold."""
    return Response(json.dumps(body), status, headers, "application/json")


def refusal(error: Exception, staff: bool = False) -> Response:
    problem = problem_for(error, staff)
    headers = {"WWW-Authenticate": "Bearer"} if problem.status == 401 else {}
    if problem.status in (429, 503):
        headers["Retry-After"] = str(error.seconds if isinstance(error, BusyError) else 10)
    return reply({"detail": problem.detail}, problem.status, headers)


class Envelope:
    def __init__(self, app: ASGIApp, meters: Meters) -> None:
        self._app, self._meters = app, meters

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        given = Headers(scope=scope).get("x-request-id", "")
        request_id.set(given if re.fullmatch(r"[0-9a-fA-F-]{8,64}", given) else uuid.uuid4().hex)
        started, status = time.monotonic(), _GONE

        async def stamped(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                _stamp(MutableHeaders(scope=message))
            await send(message)

        try:
            await self._limited(scope)(scope, receive, stamped)
        except ClientDisconnect:
            pass
        except Exception as error:
            response = refusal(error, scope.get("state", {}).get("staff", False))
            if status == _GONE:
                await response(scope, receive, stamped)
        finally:
            self._record(scope, status, time.monotonic() - started)

    def _limited(self, scope: Scope) -> ASGIApp:
        limit = MAX_UPLOAD_BYTES if _UPLOADS.fullmatch(scope["path"]) else MAX_BODY_BYTES
        stated = Headers(scope=scope).get("content-length", "")
        if stated.isdecimal() and float(stated) > limit:
            raise LimitError(f"Content Too Large: the limit is {limit // MIB} MiB")
        return RequestBodyLimitMiddleware(self._app, limit)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        """The route's pattern stands for the path, which may hold anything, even a key."""
        route = getattr(scope.get("route"), "path", "other")
        method = scope["method"] if scope["method"] in _METHODS else "other"
        self._meters.requests.labels(method, route, status).inc()
        self._meters.waits.labels(route).observe(seconds)
        if route not in _PROBES or status != 200:
            user = scope.get("state", {}).get("user")
            fields = {"method": method, "route": route, "status": status, "user": user}
            _log.info("request", extra=fields | {"seconds": round(seconds, 3)})


def _stamp(headers: MutableHeaders) -> None:
    headers["X-Request-Id"] = request_id.get()
    headers["X-Content-Type-Options"] = "nosniff"
    headers.setdefault("Referrer-Policy", "same-origin")
    if "etag" not in headers:
        headers.setdefault("Cache-Control", "no-store")
