"""The engines of a run: which model they hold, and which of them a task tries first."""

from contextlib import closing
from itertools import count

from unknot.core.engine_settings import EngineSettings
from unknot.core.errors import InputError
from unknot.core.files import validated
from unknot.engine.factory import open_engine
from unknot.engine.remote.client import RemoteEngine
from unknot.engine.remote.supervisor import SupervisedEngine


class EngineRotation:
    def __init__(self, settings: EngineSettings, urls: tuple[str, ...]) -> None:
        changed = (dict(settings) | {"url": url} for url in urls)
        given = [validated(EngineSettings, each, "--engine-url") for each in changed]
        self._all = list(dict.fromkeys(given)) or [settings]
        self._turns = count()
        first = self._all[0]
        self.launched = first.vllm.launch and not first.url
        self.in_process = not (first.url or first.vllm.launch)
        self.concurrency = 1 if self.in_process else len(self._all) * settings.concurrency
        self._own = open_engine(first) if self.launched else None

    def identify(self) -> str:
        """The model that answers. A server's address is left out, since it may change."""
        if not self._all[0].url:
            with closing(open_engine(self._all[0])) as engine:
                where = "launched" if self.launched else "in process"
                return f"{self._all[0].model} ({where}, {engine.identity[:12]})"
        served: dict[EngineSettings, str] = {}
        for settings in self._all:
            found = RemoteEngine(settings, None).find_model()[0]
            served[settings] = found.root or found.name
        if len(models := sorted(set(served.values()))) > 1:
            raise InputError(f"the engines serve different models: {', '.join(models)}")
        return f"{models[0]} (on a server)"

    def in_turn(self) -> tuple[EngineSettings, ...]:
        """Each call starts at the next engine. A vLLM of our own is shared by its address."""
        if isinstance(self._own, SupervisedEngine):
            return (self._own.ready().settings,)
        first = next(self._turns) % len(self._all)
        return (*self._all[first:], *self._all[:first])

    def close(self) -> None:
        if self._own:
            self._own.close()
