"""The engine that one task sees. It replays stored samples, and records those that it draws."""

import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict

from unknot.core.cache import digest
from unknot.core.errors import EngineError, PromptTooLongError
from unknot.engine.base import Engine, Request, Sample, Tick
from unknot.eval.tasks import StoredSamples


class ReplayEngine:
    concurrency = 2
    """Not 1, or a hopeless prompt would get fewer than the n samples that pass@k needs."""

    def __init__(
        self, stored: StoredSamples, engines: Sequence[Engine], any_prompt: bool = False
    ) -> None:
        """With `any_prompt` and no engine, a new prompt gets the samples of all stored ones."""
        self._stored, self._engines, self._any_prompt = stored, engines, any_prompt
        self.substituted = False
        self.identity = uuid.uuid4().hex
        """Unique, because samples that came from the shared cache would not be recorded."""
        self.drawn: StoredSamples = {}
        self.missed = False
        """A prompt had no stored samples, and there was no engine to ask."""

    def sample(self, request: Request, tick: Tick | None = None) -> list[Sample]:
        key = digest(asdict(request))
        if key not in self._stored and key not in self.drawn:
            if not self._engines:
                self.substituted = self._any_prompt and any(self._stored.values())
                self.missed = not self.substituted
                return [s for each in self._stored.values() for s in each if self.substituted]
            self.drawn[key] = self._draw(request, tick)
        if not (samples := (self._stored | self.drawn)[key]):
            raise PromptTooLongError("the prompt is too long")
        return samples

    def start(self) -> None:
        """The engines belong to the worker, which starts and closes them."""

    close = start

    def _draw(self, request: Request, tick: Tick | None) -> list[Sample]:
        for engine in self._engines[:-1]:
            with suppress(EngineError):
                return engine.sample(request, tick)
        try:
            return self._engines[-1].sample(request, tick)
        except PromptTooLongError:
            return []
