"""The engine for a server that already runs: vLLM, or any other with the OpenAI chat API."""

import copy
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import BaseModel, Field

from unknot.core.cache import digest
from unknot.core.engine_settings import EngineSettings
from unknot.core.errors import EngineError, PromptTooLongError, SamplingStoppedError
from unknot.core.files import read_toml
from unknot.core.shipped import CONFIGS
from unknot.engine.adapters import Adapter
from unknot.engine.base import Finish, Request, Sample, Tick
from unknot.engine.remote.connection import Connection, RefusedError

_TOO_LONG = ("context length", "context size", "context_length", "model length", "max_model_len")


class _Card(BaseModel):
    id: str
    owned_by: str | None = None
    root: str | None = None
    """vLLM: the hub name or folder that it loaded."""
    parent: str | None = None
    """vLLM: set on adapters."""


class _Listing(BaseModel):
    data: list[_Card]


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    index: int = 0
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


@dataclass(frozen=True)
class Served:
    """What we ask the server for."""

    name: str
    root: str | None
    vllm: bool


class RemoteEngine:
    def __init__(self, settings: EngineSettings, adapter: Adapter | None) -> None:
        self._settings, self._adapter = settings, adapter
        self._connection = Connection(settings)
        self._served: Served | None = None
        self._closed = threading.Event()
        self.concurrency = settings.concurrency

    @property
    def identity(self) -> str:
        """Asks the server, once, which model it has: the address alone does not say."""
        return digest(self._connection.url, vars(self._serve(self._check_open)))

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
        while len(samples) < request.n:  # once, unless the server ignores `n`
            try:
                choices = self._choices(request, len(samples), waiting)
                samples += map(_sample, choices[: request.n - len(samples)])
                waiting()
            except SamplingStoppedError:
                break
        return samples

    def close(self) -> None:
        self._closed.set()

    def with_adapter(self, adapter: Adapter | None) -> "RemoteEngine":
        other = copy.copy(self)
        other._adapter, other._served = adapter, None
        return other

    def find_model(self, waiting: Callable[[], None] = lambda: None) -> tuple[Served, list[str]]:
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
        return Served(card.id, card.root, card.owned_by == "vllm"), [card.id for card in cards]

    def _check_open(self) -> None:
        if self._closed.is_set():
            raise EngineError("the engine is closed")

    def _serve(self, waiting: Callable[[], None]) -> Served:
        if served := self._served:
            return served
        served, names = self.find_model(waiting)
        if self._adapter:
            root = served.root or served.name
            visible = os.path.isfile(f"{root}/config.json")  # noqa: PTH113 - this never raises
            self._adapter.check_base(root, Path(root) if visible else None)
            if self._adapter.name not in names:
                self._load(self._adapter, waiting)
            served = Served(self._adapter.name, served.root, served.vllm)
        self._served = served
        return served

    def _load(self, adapter: Adapter, waiting: Callable[[], None]) -> None:
        body = {"lora_name": adapter.name, "lora_path": str(adapter.folder)}
        try:
            self._connection.call("load_lora_adapter", body, waiting)
        except RefusedError as error:
            if "already been loaded" not in error.reason:  # by another client, a moment ago
                raise EngineError(
                    f"cannot load the adapter: {error}. It takes a vLLM that can read "
                    f"{adapter.folder}, started with --enable-lora, a --max-lora-rank of at least "
                    f"{adapter.rank} and VLLM_ALLOW_RUNTIME_LORA_UPDATING=True"
                ) from error

    def _choices(self, request: Request, done: int, waiting: Callable[[], None]) -> list[_Choice]:
        try:
            return self._complete(_body(request, done, self._serve(waiting)), waiting)
        except RefusedError as error:
            if error.status != 404:
                raise
        self._served = None  # the server may have restarted, without our adapter or model
        return self._complete(_body(request, done, self._serve(waiting)), waiting)

    def _complete(self, body: dict[str, object], waiting: Callable[[], None]) -> list[_Choice]:
        try:
            content = self._connection.call("chat/completions", body, waiting)
        except RefusedError as error:
            if error.status != 400 or not any(words in error.reason for words in _TOO_LONG):
                raise
            if body.pop("max_tokens", None) is None:
                raise PromptTooLongError(f"the prompt is too long: {error}") from error
            return self._complete(body, waiting)  # with no cap, it uses the room that is left
        choices = self._connection.read(_Completion, content).choices
        return sorted(choices, key=lambda choice: choice.index)


def _body(request: Request, done: int, served: Served) -> dict[str, object]:
    messages = [vars(message) for message in request.messages]
    body: dict[str, object] = {
        "model": served.name,
        "messages": messages,
        "n": request.n - done,
        "temperature": request.temperature,
        "top_p": 1,
        "seed": request.seed + done,
        "max_tokens": request.max_tokens,
    }
    if not served.vllm:
        # It cannot be made to continue `answer_start`, so `stop` would cut at the opening fence.
        return body
    body |= {"stop": [request.stop] if request.stop else [], "top_k": 0, "repetition_penalty": 1}
    if request.answer_start:
        messages.append({"role": "assistant", "content": request.answer_start})
        body |= {"continue_final_message": True, "add_generation_prompt": False}
    return body


def _sample(choice: _Choice) -> Sample:
    whole = choice.finish_reason in ("stop", None)
    return Sample(choice.message.content or "", Finish.STOP if whole else Finish.CUT_OFF)


def _default_models() -> set[str]:
    """A profile's model is not a choice by the user, so the server's own takes its place."""
    return {read_toml(path).get("engine", {}).get("model") for path in CONFIGS.glob("*.toml")}
