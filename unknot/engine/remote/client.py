"""The engine for a server that already runs: any that has the OpenAI chat API."""

import copy
import os
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import BaseModel

from unknot.core.cache import digest
from unknot.core.engine_settings import EngineSettings
from unknot.core.errors import EngineError, SamplingStoppedError
from unknot.core.files import read_toml
from unknot.core.shipped import CONFIGS
from unknot.engine.adapters import Adapter
from unknot.engine.base import Request, Sample, Tick
from unknot.engine.remote.connection import Connection, RefusedError
from unknot.engine.remote.dialects import Dialect, LlamaDialect, VllmDialect, Waiting


class _Card(BaseModel):
    id: str
    owned_by: str | None = None
    root: str | None = None
    """vLLM: the hub name or folder that it loaded."""
    parent: str | None = None
    """vLLM: set on adapters."""


class _Listing(BaseModel):
    data: list[_Card]


@dataclass(frozen=True)
class Served:
    """What we ask the server for."""

    name: str
    root: str | None
    owner: str | None
    """vLLM and llama.cpp name themselves here."""


class RemoteEngine:
    def __init__(self, settings: EngineSettings, adapter: Adapter | None) -> None:
        self._settings, self._adapter = settings, adapter
        self._connection = Connection(settings)
        self._serving: tuple[Served, Dialect] | None = None
        self._closed = threading.Event()
        self.concurrency = settings.concurrency

    @property
    def identity(self) -> str:
        """Asks the server, once, which model it has: the address alone does not say."""
        return digest(self._connection.url, vars(self._serve(self._check_open)[0]))

    def start(self) -> None:
        self._serve(self._check_open)

    def sample(self, request: Request, tick: Tick | None = None) -> list[Sample]:
        if request.n > 1 and not request.temperature:  # all alike, and vLLM refuses to repeat it
            return self.sample(replace(request, n=1), tick) * request.n
        samples: list[Sample] = []

        def waiting() -> None:
            self._check_open()
            if tick:
                tick(len(samples))

        waiting()
        while len(samples) < request.n:  # once, unless the server ignores or limits `n`
            try:
                rest = replace(
                    request, n=request.n - len(samples), seed=request.seed + len(samples)
                )
                samples += self._samples(rest, waiting)[: rest.n]
                waiting()
            except SamplingStoppedError:
                break
        return samples

    def close(self) -> None:
        self._closed.set()

    def with_adapter(self, adapter: Adapter | None) -> "RemoteEngine":
        other = copy.copy(self)
        other._adapter, other._serving = adapter, None
        return other

    def find_model(self, waiting: Waiting = lambda: None) -> tuple[Served, list[str]]:
        """The base model to ask for, and the names of all that the server lists."""
        try:
            cards = self._connection.read(
                _Listing, self._connection.call("models", None, waiting)
            ).data
        except RefusedError as error:
            if error.status not in (404, 405, 501):
                raise
            cards = []  # a server need not list its models
        model = self._settings.model
        named = [card for card in cards if model in (card.id, card.root)]
        bases = [card for card in cards if not card.parent and model in _default_models()]
        card = next(iter(named + bases), _Card(id=model))
        return Served(card.id, card.root, card.owned_by), [card.id for card in cards]

    def _check_open(self) -> None:
        if self._closed.is_set():
            raise EngineError("the engine is closed")

    def _serve(self, waiting: Waiting) -> tuple[Served, Dialect]:
        if serving := self._serving:
            return serving
        served, names = self.find_model(waiting)
        dialect = self._dialect(served, waiting)
        if self._adapter:
            if not isinstance(dialect, LlamaDialect):  # it names a file, and checks shapes itself
                root = served.root or served.name
                visible = os.path.isfile(f"{root}/config.json")  # noqa: PTH113 - this never raises
                self._adapter.check_base(root, Path(root) if visible else None)
            served = replace(served, name=self._adapter.name, root=served.root or served.name)
        dialect.use(self._adapter, names, waiting)
        self._serving = served, dialect
        return served, dialect

    def _dialect(self, served: Served, waiting: Waiting) -> Dialect:
        if served.owner == "llamacpp":
            with suppress(RefusedError):  # a proxy may pass on only /v1
                return LlamaDialect(self._connection, served.name, waiting)
        return (VllmDialect if served.owner == "vllm" else Dialect)(self._connection, served.name)

    def _samples(self, request: Request, waiting: Waiting) -> list[Sample]:
        try:
            return self._serve(waiting)[1].samples(request, waiting)
        except RefusedError as error:
            if error.status != 404:
                raise
        self._serving = None  # the server may have restarted, without our adapter or model
        return self._serve(waiting)[1].samples(request, waiting)


def _default_models() -> set[str]:
    """A profile's model is not a choice by the user, so the server's own takes its place."""
    return {read_toml(path).get("engine", {}).get("model") for path in CONFIGS.glob("*.toml")}
