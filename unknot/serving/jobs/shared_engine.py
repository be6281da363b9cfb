"""The server's engine as a worker process sees it, so that the model is loaded only once."""

from dataclasses import dataclass, replace
from typing import Self

from unknot.core.errors import CancelledError
from unknot.engine.adapters import Adapter
from unknot.engine.base import Request, Sample, Tick
from unknot.serving.jobs.channel import Channel


class Ticks:
    """Passes the server's ticks to the caller that is sampling now."""

    def __init__(self) -> None:
        self.listener: Tick | None = None
        self.raised: Exception | None = None

    def __call__(self, finished: int) -> None:
        try:
            if self.listener:
                self.listener(finished)
        except Exception as error:
            self.raised = error
            raise CancelledError("stopped") from None


@dataclass(frozen=True)
class SharedEngine:
    channel: Channel
    ticks: Ticks
    concurrency: int = 1
    adapters: tuple[Adapter | None, ...] = ()
    """What `with_adapter` was given, if it was called."""

    @property
    def identity(self) -> str:
        return str(self.channel.call("identity", self.adapters))

    def start(self) -> None:
        """The server starts the engine."""

    def sample(self, request: Request, tick: Tick | None = None) -> list[Sample]:
        with self.channel.calling:
            self.ticks.listener, self.ticks.raised = tick, None
            try:
                return list(self.channel.call("sample", self.adapters, request))
            except CancelledError as error:
                raise self.ticks.raised or error from None

    def close(self) -> None:
        """The server closes the engine."""


class AdaptableSharedEngine(SharedEngine):
    def with_adapter(self, adapter: Adapter | None) -> Self:
        return replace(self, adapters=(adapter,))
