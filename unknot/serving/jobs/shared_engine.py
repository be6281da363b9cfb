"""The server's engine as a worker process sees it, so that the model is loaded only once."""

from dataclasses import dataclass, replace
from typing import Self

from unknot.core.errors import CancelledError, SamplingStoppedError
from unknot.engine.adapters import Adapter
from unknot.engine.base import Request, Sample, Tick
from unknot.serving.jobs.channel import Channel


@dataclass(frozen=True)
class SharedEngine:
    channel: Channel
    concurrency: int = 1
    adapters: tuple[Adapter | None, ...] = ()
    """What `with_adapter` was given, if it was called."""

    @property
    def identity(self) -> str:
        return str(self.channel.call("identity", self.adapters))

    def start(self) -> None:
        """The server starts the engine."""

    def sample(self, request: Request, tick: Tick | None = None) -> list[Sample]:
        """What `tick` raises stops the server's sampling, and is then raised here."""
        raised: Exception | None = None

        def on_tick(finished: int) -> None:
            nonlocal raised
            try:
                if tick:
                    tick(finished)
            except SamplingStoppedError:
                raise
            except Exception as error:
                raised = error
                raise CancelledError("stopped") from None

        with self.channel.calling:
            self.channel.handlers["tick"] = on_tick
            try:
                return list(self.channel.call("sample", self.adapters, request))
            except CancelledError as error:
                raise raised or error from None

    def close(self) -> None:
        """The server closes the engine."""


class AdaptableSharedEngine(SharedEngine):
    def with_adapter(self, adapter: Adapter | None) -> Self:
        return replace(self, adapters=(adapter,))
