"""What a command, a server or a batch job holds open: the sandbox, the engine and the cache."""

import threading
from functools import lru_cache
from typing import Self

from unknot.core.cache import Cache
from unknot.core.errors import CancelledError
from unknot.core.settings import Settings
from unknot.course.assignment import Assignment
from unknot.engine.base import Engine
from unknot.sandbox.judge import Judge
from unknot.sandbox.sandbox import Sandbox


class Workshop:
    """Safe to share between threads. Closing it ends their work with `CancelledError`."""

    def __init__(self, settings: Settings, engine: Engine | None = None) -> None:
        self.settings = settings
        self.sandbox = Sandbox(settings.sandbox)
        self.cache = Cache(settings.cache_dir, settings.cache_size)
        self.judge_for = lru_cache(maxsize=16)(self._new_judge)
        self._engine = engine
        self._lock = threading.Lock()
        self._closed = False

    @property
    def engine(self) -> Engine:
        from unknot.engine.factory import open_engine  # judging alone starts faster without

        with self._lock:
            self.check_open()
            if self._engine is None:
                self._engine = open_engine(self.settings.engine)
            return self._engine

    def check_open(self) -> None:
        if self._closed:
            raise CancelledError("stopped")

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self.sandbox.close()
        if self._engine:
            self._engine.close()
        self.cache.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _new_judge(self, assignment: Assignment) -> Judge:
        return Judge(self.sandbox, assignment, self.cache)
