"""Calls in both directions over the pipe between the server and a worker process."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from unknot.core.errors import UnknotError

_POLL_SECONDS = 0.1


class ChannelClosedError(Exception):
    """The process at the other end has ended."""


@dataclass(frozen=True)
class _Call:
    name: str
    arguments: tuple[object, ...]
    wants_reply: bool


@dataclass(frozen=True)
class _Failure:
    """An error in parts, since pickle cannot rebuild one whose class has its own arguments."""

    kind: type[UnknotError]
    message: str
    attributes: dict[str, object]
    cause: str

    def rebuilt(self) -> UnknotError:
        error = self.kind.__new__(self.kind, self.message)
        vars(error).update(self.attributes)
        error.__cause__ = UnknotError(self.cause) if self.cause else None
        return error


class Channel:
    """While one end waits for a reply, it answers the other end's calls.

    Both ends run Unknot's own code, so they may exchange pickles. `check` is called ten times a
    second during a wait, and what it raises ends the wait.
    """

    def __init__(
        self,
        pipe: Connection,
        handlers: dict[str, Callable[..., object]],
        check: Callable[[], None] = lambda: None,
    ) -> None:
        self._pipe, self.handlers, self._check = pipe, handlers, check
        self.calling, self._sending = threading.RLock(), threading.Lock()

    def call(self, name: str, *arguments: object) -> Any:
        """The handler's value. An `UnknotError` that it raises is raised here."""
        with self.calling:
            self._send(_Call(name, arguments, wants_reply=True))
            while isinstance(message := self._receive(), _Call):
                self._answer(message)
        if isinstance(message, _Failure):
            raise message.rebuilt()
        return message

    def notify(self, name: str, *arguments: object) -> None:
        self._send(_Call(name, arguments, wants_reply=False))

    def serve(self) -> None:
        """Answers calls until the other end closes the channel."""
        while True:
            self._answer(self._receive(patience=None))

    def _answer(self, call: _Call) -> None:
        try:
            reply = self.handlers[call.name](*call.arguments)
        except UnknotError as error:
            reply = _Failure(type(error), str(error), vars(error), str(error.__cause__ or ""))
        if call.wants_reply:
            self._send(reply)

    def _send(self, message: object) -> None:
        try:
            with self._sending:
                self._pipe.send(message)
        except OSError as error:
            raise ChannelClosedError from error

    def _receive(self, patience: float | None = _POLL_SECONDS) -> Any:
        try:
            self._check()
            while not self._pipe.poll(patience):
                self._check()
            return self._pipe.recv()
        except (EOFError, OSError) as error:
            raise ChannelClosedError from error
