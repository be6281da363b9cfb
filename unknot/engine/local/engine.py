"""The in-process engine: one model, loaded on first use, and one request at a time."""

import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from unknot import __version__
from unknot.core.cache import digest
from unknot.core.engine_settings import EngineSettings
from unknot.core.errors import EngineError, UnknotError
from unknot.engine import models
from unknot.engine.adapters import Adapter, fetch_base
from unknot.engine.base import TICK_SECONDS, Request, Sample, Tick

if TYPE_CHECKING:
    from unknot.engine.local.model import Model


class _Holder:
    """The one copy of the model, which uses the adapter of whoever has the turn."""

    def __init__(self, settings: EngineSettings, cache: Path | None) -> None:
        self.settings, self.cache = settings, cache
        self.turn = threading.RLock()
        self.model: Model | None = None
        self.closed = False
        self._adapter_in_use: Adapter | None = None

    def check_open(self) -> None:
        if self.closed:
            raise EngineError("the engine is closed")

    def with_adapter(self, adapter: Adapter | None) -> "Model":
        with self.turn:
            self.check_open()
            if (model := self.model) is None or adapter != self._adapter_in_use:
                folder = fetch_base(self.settings.model, adapter)
                if not (model and model.set_adapter(adapter)):
                    model = self.model = None  # so that two are never held at once
                    model = self.model = self._load(folder, adapter)
                self._adapter_in_use = adapter
            return model

    def _load(self, folder: Path, adapter: Adapter | None) -> "Model":
        # Read as torch is imported. By default its threads spin for milliseconds while they wait
        # for each other, which is ruinous when the cores are also judging programs.
        if "OMP_WAIT_POLICY" not in os.environ:
            os.environ.setdefault("GOMP_SPINCOUNT", "1000")
        from unknot.engine.local.model import load

        return load(folder, adapter, self.settings, cache=self.cache, tick=self.check_open)


class LocalEngine:
    concurrency = 1

    def __init__(
        self,
        settings: EngineSettings,
        adapter: Adapter | None,
        cache: Path | None = None,
        holder: _Holder | None = None,
    ) -> None:
        self._adapter, self._holder = adapter, holder or _Holder(settings, cache)
        self.identity = digest(
            __version__,
            models.fingerprint(settings.model),
            self._adapter and self._adapter.name,
            settings.precision,
            settings.context,
        )

    def start(self) -> None:
        if self._holder.model is None:
            self._holder.with_adapter(self._adapter)

    def preload(self) -> None:
        """A download is left until it is known to be needed, and so is the report of a fault."""

        def load() -> None:
            with suppress(UnknotError):
                if models.find(self._holder.settings.model):
                    self.start()

        if self._holder.model is None:
            threading.Thread(target=load, daemon=False).start()  # torch aborts if it is cut off

    def sample(self, request: Request, tick: Tick | None = None) -> list[Sample]:
        def step(finished: int) -> None:
            self._holder.check_open()
            if tick:
                tick(finished)

        while not self._holder.turn.acquire(timeout=TICK_SECONDS):
            step(0)
        try:
            return self._holder.with_adapter(self._adapter).sample(request, step)
        finally:
            self._holder.turn.release()

    def with_adapter(self, adapter: Adapter | None) -> "LocalEngine":
        return LocalEngine(self._holder.settings, adapter, holder=self._holder)

    def close(self) -> None:
        self._holder.closed = True
        self._holder.model = None
