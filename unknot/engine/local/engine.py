"""The in-process engine: one model, loaded on first use, and one request at a time."""

import os
import threading
from typing import TYPE_CHECKING

from unknot import __version__
from unknot.core.cache import digest
from unknot.core.engine_settings import EngineSettings
from unknot.core.errors import EngineError
from unknot.engine import models
from unknot.engine.adapters import Adapter, fetch_base
from unknot.engine.base import TICK_SECONDS, Request, Sample, Tick

if TYPE_CHECKING:
    from unknot.engine.local.model import Model


class LocalEngine:
    concurrency = 1

    def __init__(self, settings: EngineSettings, adapter: Adapter | None) -> None:
        self._settings, self._adapter = settings, adapter
        self._model: Model | None = None
        self._turn = threading.RLock()
        self._closed = False
        self.identity = digest(
            __version__,
            models.fingerprint(settings.model),
            self._adapter and self._adapter.name,
            settings.precision,
            settings.context,
        )

    def start(self) -> None:
        if self._model is None:
            self._loaded()

    def sample(self, request: Request, tick: Tick | None = None) -> list[Sample]:
        def step(finished: int) -> None:
            self._check_open()
            if tick:
                tick(finished)

        while not self._turn.acquire(timeout=TICK_SECONDS):
            step(0)
        try:
            return self._loaded().sample(request, step)
        finally:
            self._turn.release()

    def close(self) -> None:
        self._closed = True
        self._model = None

    def _check_open(self) -> None:
        if self._closed:
            raise EngineError("the engine is closed")

    def _loaded(self) -> "Model":
        with self._turn:
            self._check_open()
            model = self._model = self._model or self._load()
            return model

    def _load(self) -> "Model":
        folder = fetch_base(self._settings.model, self._adapter)
        # Read as torch is imported. By default its threads spin for milliseconds while they wait
        # for each other, which is ruinous when the cores are also judging programs.
        if "OMP_WAIT_POLICY" not in os.environ:
            os.environ.setdefault("GOMP_SPINCOUNT", "1000")
        from unknot.engine.local.model import load

        return load(folder, self._adapter, self._settings)
