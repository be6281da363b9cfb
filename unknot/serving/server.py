"""Runs the API until it is told to stop."""

import socket
import sys
from contextlib import suppress

import uvicorn

from unknot.core.errors import InputError, SandboxError
from unknot.core.settings import Settings
from unknot.course.folder import assignment_folders
from unknot.loop.workshop import Workshop
from unknot.sandbox.checks import check_sandbox
from unknot.serving.app import create_app

_GRACE_SECONDS = 5


def serve(settings: Settings) -> None:
    """It accepts requests only once the jail works and the model is ready."""
    if settings.server.course:
        assignment_folders(settings.server.course)
    for check in check_sandbox(settings.sandbox):
        if not check.ok:
            raise SandboxError(f"{check.detail}\n{check.cure}")
    host, port = settings.server.host, settings.server.port
    with _bind(host, port) as listener, Workshop(settings) as workshop:
        if "model" in settings.refactor.sources:
            workshop.engine.start()
        config = uvicorn.Config(create_app(workshop), timeout_graceful_shutdown=_GRACE_SECONDS)
        print(f"Unknot is at http://{host}:{port}/docs", file=sys.stderr)
        with suppress(KeyboardInterrupt):  # uvicorn raises the signal again once it has stopped
            uvicorn.Server(config).run([listener])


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
