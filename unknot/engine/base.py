"""The interface that every engine has."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Literal, Protocol, runtime_checkable

if TYPE_CHECKING:
    from unknot.engine.adapters import Adapter


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]
    n: int
    temperature: float
    seed: int
    max_tokens: int
    """An engine lowers this to what its context window leaves."""
    answer_start: str = "```python\n"
    """The model continues from here; samples do not repeat it."""
    stop: str = "```"


class Finish(StrEnum):
    STOP = "stop"
    CUT_OFF = "cut_off"
    """It ran out of tokens, or was abandoned for repeating itself."""


@dataclass(frozen=True)
class Sample:
    text: str
    finish: Finish


Tick = Callable[[int], None]
"""Called now and then with the number of finished samples. What it raises ends the sampling."""
TICK_SECONDS = 0.2
"""How often an engine that is only waiting calls it."""

MIN_ANSWER_TOKENS = 16
"""A prompt that leaves less room than this is too long."""


class Engine(Protocol):
    """Safe to call from several threads. Making one is quick: a model loads on first use."""

    @property
    def identity(self) -> str:
        """Changes whenever the same request could get other samples. Caches are keyed by it."""

    @property
    def concurrency(self) -> int:
        """How many requests are worth having in flight."""

    def start(self) -> None:
        """Loads or launches the model now, and waits until it is ready. `sample` calls it."""

    def sample(self, request: Request, tick: Tick | None = None) -> list[Sample]:
        """Exactly `request.n` samples, or `PromptTooLongError`, or another `EngineError`.

        When `tick` raises `SamplingStoppedError`, an engine may return those that are finished.
        """

    def close(self) -> None: ...


@runtime_checkable
class Adaptable(Protocol):
    def with_adapter(self, adapter: "Adapter | None") -> Engine:
        """The same model or server with another adapter. Closing this engine closes that one."""


@runtime_checkable
class Preloadable(Protocol):
    def preload(self) -> None:
        """Begins what `start` does, and returns at once."""
