"""What a command, a server or a batch job holds open: the sandbox, the engine and the cache."""

import copy
import threading
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

from unknot.core.cache import Cache
from unknot.core.errors import CancelledError
from unknot.core.settings import Settings
from unknot.course.assignment import Assignment
from unknot.engine.base import Adaptable, Engine
from unknot.engine.registry import AdapterRegistry
from unknot.sandbox.judge import Judge
from unknot.sandbox.sandbox import Sandbox

if TYPE_CHECKING:
    from unknot.engine.adapters import Adapter
    from unknot.engine.tuning import Tuning


class Runtime:
    """Safe to share between threads. Closing it ends their work with `CancelledError`."""

    def __init__(self, settings: Settings, engine: Engine | None = None) -> None:
        self.settings = settings
        self.sandbox = Sandbox(settings.sandbox)
        self.cache = Cache(settings.cache_dir, settings.cache_size)
        judges = lru_cache(maxsize=16)(self._new_judge)
        self.judge_for: Callable[[Assignment], Judge] = lambda task: judges(
            task, task.folder, task.left_out, task.module_in_doubt
        )
        self._engine = engine
        self._adapted: dict[str, Engine] = {}
        self._lock = threading.Lock()
        self._closed = threading.Event()

    @property
    def engine(self) -> Engine:
        from unknot.engine.factory import open_engine  # judging alone starts faster without

        with self._lock:
            self.check_open()
            if self._engine is None:
                self._engine = open_engine(self.settings.engine, self.settings.weight_cache)
            return self._engine

    def adapter_for(self, assignment: Assignment, task: str = "refactor") -> "Adapter | None":
        """The one in the settings, or else the course's choice where its trial supports it.

        Until an assignment is released, an adapter that learnt its answers could give one away.
        """
        from unknot.engine.adapters import current_adapter

        if given := self.settings.engine.adapter:
            return current_adapter(given)
        folder = self._chosen(assignment)
        if not (adapter := current_adapter(str(folder)) if folder else None):
            return None
        knows_answers = assignment.name in adapter.tuning.assignments
        is_early = knows_answers and not assignment.settings.released()
        return adapter if adapter.tuning.suits(task, assignment.name) and not is_early else None

    def engine_for(self, assignment: Assignment, task: str = "refactor") -> Engine:
        engine = self.engine
        adapter = None if self.settings.engine.adapter else self.adapter_for(assignment, task)
        if adapter is None or not isinstance(engine, Adaptable):
            return engine
        with self._lock:
            if adapter.name not in self._adapted:
                self._adapted[adapter.name] = engine.with_adapter(adapter)
            return self._adapted[adapter.name]

    def tuning_for(self, assignment: Assignment, task: str = "refactor") -> "Tuning | None":
        """If the model learnt this task from a course, in an adapter or merged with one."""
        from unknot.engine.tuning import tuning_of

        adapter = self.adapter_for(assignment, task)
        tuning = adapter.tuning if adapter else tuning_of(Path(self.settings.engine.model))
        return tuning if task in tuning.tasks else None

    def with_adapter(self, adapter: str) -> Self:
        """A view with this as its `engine.adapter`. Close this runtime, and not the view."""
        from unknot.engine.adapters import read_adapter

        engine = self.engine
        if isinstance(engine, Adaptable):
            engine = engine.with_adapter(read_adapter(adapter))
        view = self.with_engine(engine)
        adapted = self.settings.engine.model_copy(update={"adapter": adapter})
        view.settings = self.settings.model_copy(update={"engine": adapted})
        return view

    def with_engine(self, engine: Engine) -> Self:
        """A view that samples from `engine`. Close this runtime, and not the view."""
        view = copy.copy(self)
        view._engine, view._adapted = engine, {}
        return view

    def check_open(self) -> None:
        if self._closed.is_set():
            raise CancelledError("stopped")

    def close(self) -> None:
        with self._lock:
            self._closed.set()
        self.sandbox.close()
        if self._engine:
            self._engine.close()
        self.cache.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _chosen(self, assignment: Assignment) -> Path | None:
        if assignment.folder and isinstance(self.engine, Adaptable):
            return AdapterRegistry(assignment.folder.parent).chosen()
        return None

    def _new_judge(self, assignment: Assignment, *_: object) -> Judge:
        """Equal assignments of two courses lead to other classmates, and another adapter."""
        return Judge(self.sandbox, assignment, self.cache)
