"""Runs the service until it is told to stop."""

import gc
import logging
import socket
import sys
from contextlib import suppress
from ipaddress import ip_address

import uvicorn
from fastapi import FastAPI

from unknot.core.errors import EngineError, InputError, SandboxError
from unknot.core.settings import Settings
from unknot.loop.runtime import Runtime
from unknot.sandbox.checks import check_sandbox
from unknot.serving.app import create_app
from unknot.serving.logs import log_as_json
from unknot.serving.refusals import problem_for
from unknot.serving.service import Service

_LAST_ANSWERS_SECONDS = 5
_IDLE_SECONDS = 75  # longer than a proxy or a client keeps a connection that it will use again
_log = logging.getLogger(__name__)


class Server(uvicorn.Server):
    def __init__(self, app: FastAPI) -> None:
        self._service: Service = app.state.service
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            proxy_headers=False,  # sign-on is trusted by the peer's own address
            timeout_keep_alive=_IDLE_SECONDS,
            timeout_graceful_shutdown=int(self._service.settings.grace) + _LAST_ANSWERS_SECONDS,
        )
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """First the workers, since uvicorn waits for the clients that follow a job."""
        self._service.workers.drain(self._service.settings.grace)
        await super().shutdown(sockets)


def serve(settings: Settings) -> None:
    """It accepts requests only once the jail works and the model is ready."""
    host, port = settings.server.host, settings.server.port
    with _bind(host, port) as listener, Runtime(settings) as runtime:
        app = create_app(runtime)
        check_start(app.state.service, listener)
        if "model" in settings.refactor.sources:
            _start_engine(app.state.service)
        app.openapi()  # FastAPI prepares routes on first use, and every request would wait
        listener.listen()  # whoever reads the address may connect at once
        log_as_json()
        address = f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
        if sys.stderr.isatty():
            print(f"Unknot is at {address}", file=sys.stderr)
        _log.info("listening at %s", address)
        gc.freeze()  # or each full collection holds up every request to walk the libraries
        with suppress(KeyboardInterrupt):  # uvicorn raises the signal again once it has stopped
            Server(app).run([listener])


def check_start(service: Service, listener: socket.socket) -> None:
    if not (ip_address(listener.getsockname()[0]).is_loopback or service.authenticator.is_locked()):
        raise InputError(
            f"{service.settings.host} is open to other machines, so it needs authentication: run "
            "`unknot admin key NAME --administrator`, or set server.proxies"
        )
    for course in service.catalog.courses.values():
        course.assignment_folders()
    for check in check_sandbox(service.runtime.settings.sandbox):
        if not check.ok:
            raise SandboxError(f"{check.detail}\n{check.cure}")


def _start_engine(service: Service) -> None:
    """An engine on another server may come up later, and the rules answer until then."""
    settings = service.runtime.settings
    try:
        service.runtime.engine.start()
    except EngineError as error:
        if not settings.engine.url or settings.refactor.sources == {"model"}:
            raise
        log_as_json()
        problem_for(error)
        service.executor.engine.report(up=False)


def _bind(host: str, port: int) -> socket.socket:
    """Before the model loads, so that a port in use is reported at once."""
    try:
        family, kind, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.socket(family, kind, socket.IPPROTO_TCP)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot listen on {host}:{port}: {error}") from error
    return listener
