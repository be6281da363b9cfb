"""The engine that owns its vLLM: starts it, starts it again when it dies, and stops it."""

import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from pydantic import SecretStr

from unknot.core.cache import digest
from unknot.core.engine_settings import EngineSettings
from unknot.core.errors import EngineError, EnginePausedError, PromptTooLongError
from unknot.engine import models
from unknot.engine.adapters import Adapter, fetch_base
from unknot.engine.base import TICK_SECONDS, Request, Sample, Tick
from unknot.engine.remote.client import RemoteEngine
from unknot.engine.remote.server import HOW_TO_INSTALL, VllmProcess, arguments, find_command, log

_DYING_SECONDS = 2  # between a broken connection and the exit that explains it
_PAUSED = "the model is away while its GPU trains an adapter"


@dataclass(frozen=True)
class Launch:
    server: VllmProcess
    client: RemoteEngine
    settings: EngineSettings
    """With the server's address and key, for other processes that share it."""


class SupervisedEngine:
    def __init__(
        self,
        settings: EngineSettings,
        adapter: Adapter | None,
        supervisor: "_Supervisor | None" = None,
    ) -> None:
        self._settings, self._adapter = settings, adapter
        self._supervisor = supervisor or _Supervisor(settings, adapter)
        self.ready, self.close = self._supervisor.ready, self._supervisor.close
        self.paused = self._supervisor.paused
        self.concurrency = settings.concurrency
        self.identity = digest(
            models.fingerprint(settings.model),
            adapter and adapter.name,
            settings.context,
            settings.vllm.model_dump(exclude={"start_timeout"}),
        )

    def start(self) -> None:
        self._client(self.ready()).start()

    def sample(self, request: Request, tick: Tick | None = None) -> list[Sample]:
        self._supervisor.check_back()
        launch = self.ready(tick)
        try:
            return self._client(launch).sample(request, tick)
        except PromptTooLongError:
            raise
        except EngineError:
            if not launch.server.ended.wait(_DYING_SECONDS):
                raise
        # Only once more: it may be this request that kills the server.
        return self._client(self.ready(tick)).sample(request, tick)

    def with_adapter(self, adapter: Adapter | None) -> "SupervisedEngine":
        return SupervisedEngine(self._settings, adapter, self._supervisor)

    def _client(self, launch: Launch) -> RemoteEngine:
        is_own = self._adapter == self._supervisor.adapter
        return launch.client if is_own else launch.client.with_adapter(self._adapter)


class _Supervisor:
    """The one server that an engine shares with its copies for other adapters."""

    def __init__(self, settings: EngineSettings, adapter: Adapter | None) -> None:
        self._settings, self.adapter = settings, adapter
        self._command: list[str] = []
        self._launch: Launch | None = None
        self._lock = threading.Lock()
        self._closed = self._paused = False
        self._returning: VllmProcess | None = None
        self._key = secrets.token_urlsafe()

    def close(self) -> None:
        self._closed = True
        with self._lock:
            if self._launch:
                self._launch.client.close()
                self._launch.server.stop()

    @contextmanager
    def paused(self) -> Iterator[bool]:
        """vLLM holds no memory in this block. Gives whether it was running, and so starts again."""
        with self._lock:
            self._paused, launch = True, self._launch
        try:
            if launch:
                launch.server.stop()
            yield launch is not None
        finally:
            with self._lock:
                self._paused = False
                if launch and not self._closed:
                    self._returning = self._launched().server

    def check_back(self) -> None:
        """A request does not wait for the start that follows a pause, which takes minutes."""
        with self._lock:
            server = self._returning
            if self._paused or (server and not (server.ready.is_set() or server.ended.is_set())):
                raise EnginePausedError(_PAUSED)

    def ready(self, tick: Tick | None = None) -> Launch:
        """A server that answers, launched now if there is none."""
        if not self._command:
            if not (program := find_command(self._settings)):
                wanted = self._settings.vllm.command
                raise EngineError(f"there is no program {wanted!r}; {HOW_TO_INSTALL}")
            folder = fetch_base(self._settings.model, self.adapter)
            self._command = [program, *arguments(self._settings, folder, self.adapter)]
        launch = self._current()
        while not launch.server.ready.wait(TICK_SECONDS):
            if launch.server.ended.is_set():
                raise EngineError(launch.server.failure)
            if tick:
                tick(0)
        return launch

    def _current(self) -> Launch:
        with self._lock:
            if self._closed:
                raise EngineError("the engine is closed")
            if self._paused:
                raise EnginePausedError(_PAUSED)
            if self._launch is None or self._launch.server.ended.is_set():
                return self._launched()
            return self._launch

    def _launched(self) -> Launch:
        """At the last address, so that other processes that share the server find it again."""
        port = self._launch.server.port if self._launch else 0
        server = VllmProcess(self._command, self._settings.vllm.start_timeout, self._key, port)
        address = {"url": server.url, "api_key": SecretStr(server.key)}
        shared = self._settings.model_copy(update=address)
        threading.Thread(target=self._supervise, args=[server], daemon=True).start()
        self._launch = Launch(server, RemoteEngine(shared, self.adapter), shared)
        return self._launch

    def _supervise(self, server: VllmProcess) -> None:
        server.run()
        # One that never came up is left until the next request, or it would loop for ever.
        if server.ready.is_set() and not server.stopping.is_set():
            log.warning("%s\nStarting it again.", server.failure)
            with suppress(EngineError):
                self._current()
