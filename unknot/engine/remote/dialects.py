"""How each kind of server is asked for samples, and made to use an adapter."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import urlencode

from pydantic import BaseModel, Field, RootModel

from unknot.core.errors import EngineError, PromptTooLongError
from unknot.engine.adapters import NAME_PREFIX, Adapter
from unknot.engine.base import MIN_ANSWER_TOKENS, Finish, Request, Sample
from unknot.engine.remote.connection import Connection, RefusedError
from unknot.engine.thinking import NO_THINKING, after_thought, with_thought_closed

Waiting = Callable[[], None]
Body = dict[str, object]

_TOO_LONG = ("context length", "context size", "context_length", "model length", "max_model_len")
_THINKING_TOKENS = 4096
# Ollama reads the first, and most other servers the second.
_THINKING_OFF: Body = {"reasoning_effort": "none", "chat_template_kwargs": NO_THINKING}
_WHOLE_BLOCK = re.compile(r"^```\w*\n.*?\n```$", re.DOTALL | re.MULTILINE)


class _Message(BaseModel):
    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


class _Choice(BaseModel):
    index: int = 0
    message: _Message = _Message()
    text: str = ""
    """In place of `message`, where a text is continued."""
    finish_reason: str | None = None

    @property
    def content(self) -> str:
        return self.message.content or self.text

    @property
    def finish(self) -> Finish:
        return Finish.STOP if self.finish_reason in ("stop", None) else Finish.CUT_OFF

    @property
    def shows_thought(self) -> bool:
        apart = self.message.reasoning or self.message.reasoning_content
        return bool(apart) or after_thought(self.content) != self.content


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


class Dialect:
    """Any server with the OpenAI chat API, Ollama among them. It cannot continue an answer."""

    def __init__(self, connection: Connection, model: str) -> None:
        self._connection, self.model = connection, model
        self.most: int | None = None
        """Samples that one request may ask for."""
        self._thinks = False
        self._switches = _THINKING_OFF

    def use(self, adapter: Adapter | None, listed: list[str], waiting: Waiting) -> None:
        """`listed` has the names of the server's models."""
        if adapter and adapter.name not in listed:
            self._load(adapter, waiting)
        self.model = adapter.name if adapter else self.model

    def samples(self, request: Request, waiting: Waiting) -> list[Sample]:
        """At least one. Servers word a refusal of `n` in many ways, so any is tried with fewer."""
        n = min(request.n, self.most or request.n)
        try:
            return self._samples(replace(request, n=n), waiting)
        except RefusedError as error:
            if n == 1 or error.status not in (400, 422):
                raise
        fewer = self.samples(replace(request, n=n // 2), waiting)
        self.most = min(self.most or n, n // 2)
        return fewer

    def _samples(self, request: Request, waiting: Waiting) -> list[Sample]:
        """A model that turns out to think is told not to, and gets room in case it still does."""
        if not self._thinks:
            choices = self._chat(request, {}, waiting)
            self._thinks = any(each.shows_thought for each in choices)
            if not self._thinks or all(each.finish is Finish.STOP for each in choices):
                return [*map(_answer, choices)]
        roomy = replace(request, max_tokens=request.max_tokens + _THINKING_TOKENS)
        try:
            choices = self._chat(roomy, self._switches, waiting)
        except RefusedError as error:
            if not self._switches or error.status not in (400, 422):
                raise
            choices, self._switches = self._chat(roomy, {}, waiting), {}
        return [*map(_answer, choices)]

    def _chat(self, request: Request, more: Body, waiting: Waiting) -> list[_Choice]:
        messages = [vars(message) for message in request.messages]
        return self._complete("chat/completions", request, {"messages": messages} | more, waiting)

    def _complete(self, path: str, request: Request, more: Body, waiting: Waiting) -> list[_Choice]:
        body: Body = {"model": self.model, "n": request.n, "temperature": request.temperature}
        body |= {"top_p": 1, "seed": request.seed} | more
        # With no cap, a server uses the room that is left.
        for cap in ({"max_tokens": request.max_tokens}, {}):
            try:
                reply = self._connection.read(
                    _Completion, self._connection.call(path, body | cap, waiting)
                )
                return sorted(reply.choices, key=lambda choice: choice.index)
            except RefusedError as error:
                if error.status != 400 or not any(words in error.reason for words in _TOO_LONG):
                    raise
                refusal = error
        raise PromptTooLongError(f"the prompt is too long: {refusal}") from refusal

    def _load(self, adapter: Adapter, waiting: Waiting) -> None:
        body = {"lora_name": adapter.name, "lora_path": str(adapter.folder)}
        try:
            self._connection.call("load_lora_adapter", body, waiting)
        except RefusedError as error:
            if "already been loaded" not in error.reason:  # by another client, a moment ago
                raise EngineError(
                    f"cannot load the adapter: {error}. It takes llama-server, or a vLLM that can "
                    f"read {adapter.folder}, started with --enable-lora, a --max-lora-rank of at "
                    f"least {adapter.rank} and VLLM_ALLOW_RUNTIME_LORA_UPDATING=True"
                ) from error


def _answer(choice: _Choice) -> Sample:
    """Nothing stops the model after its code, so the cap may cut only its explanation."""
    if (text := after_thought(choice.content)) is None:
        return Sample("", Finish.CUT_OFF)
    return Sample(text, Finish.STOP if _WHOLE_BLOCK.search(text) else choice.finish)


def _stops(request: Request) -> list[str]:
    return [request.stop] if request.stop else []


class VllmDialect(Dialect):
    def _samples(self, request: Request, waiting: Waiting) -> list[Sample]:
        more: Body = {"stop": _stops(request), "top_k": 0, "repetition_penalty": 1}
        more["chat_template_kwargs"] = NO_THINKING
        if request.answer_start:
            opened = {"role": "assistant", "content": request.answer_start}
            more["messages"] = [*map(vars, request.messages), opened]
            more |= {"continue_final_message": True, "add_generation_prompt": False}
        # A reasoning parser takes all for a thought, since it saw none end.
        return [
            Sample(each.content or each.message.reasoning or "", each.finish)
            for each in self._chat(request, more, waiting)
        ]


class _Slot(BaseModel):
    n_ctx: int


class _Properties(BaseModel):
    total_slots: int = Field(ge=1)
    default_generation_settings: _Slot


class _Tokens(BaseModel):
    tokens: list[int]


class _Prompt(BaseModel):
    prompt: str


class _Lora(BaseModel):
    id: int
    path: str
    scale: float


class LlamaDialect(Dialect):
    """llama.cpp's server. Its own routes lie beside `/v1`."""

    def __init__(self, connection: Connection, model: str, waiting: Waiting) -> None:
        super().__init__(connection, model)
        self._query = urlencode({"model": model})  # for a server that has several
        has = connection.read(
            _Properties, connection.call(f"../props?{self._query}", None, waiting)
        )
        self.most, self._context = has.total_slots, has.default_generation_settings.n_ctx
        self._adapter: Adapter | None = None

    def use(self, adapter: Adapter | None, listed: list[str], waiting: Waiting) -> None:
        self._adapter = adapter
        self._scales(waiting)

    def _samples(self, request: Request, waiting: Waiting) -> list[Sample]:
        chat = {"model": self.model, "messages": [*map(vars, request.messages)]}
        asked = chat | {"chat_template_kwargs": NO_THINKING}
        reply = self._connection.call("../apply-template", asked, waiting)
        prompt = with_thought_closed(self._connection.read(_Prompt, reply).prompt)
        prompt += request.answer_start
        more: Body = {"prompt": prompt, "stop": _stops(request)}
        more |= {"top_k": 0, "min_p": 0, "repeat_penalty": 1, "lora": self._scales(waiting)}
        choices = self._complete(
            "completions", self._fitted(request, prompt, waiting), more, waiting
        )
        return [Sample(each.content, each.finish) for each in choices]

    def _fitted(self, request: Request, prompt: str, waiting: Waiting) -> Request:
        """Slots may share one context. With `n` above 1, a prompt past it aborts the server."""
        reply = self._connection.call(
            "../tokenize", {"model": self.model, "content": prompt}, waiting
        )
        room = self._context - len(self._connection.read(_Tokens, reply).tokens)
        if room < MIN_ANSWER_TOKENS:
            raise PromptTooLongError(f"the prompt is too long for a context of {self._context}")
        return replace(request, n=max(1, min(request.n, room // request.max_tokens)))

    def _scales(self, waiting: Waiting) -> list[Body]:
        """The server applies all its adapters unless told otherwise, and a restart renumbers them.

        Those that Unknot did not write keep their scales.
        """
        reply = self._connection.call(f"../lora-adapters?{self._query}", None, waiting)
        loaded = self._connection.read(RootModel[list[_Lora]], reply).root
        named = {PurePosixPath(each.path).stem: each for each in loaded}
        wanted = self._adapter and self._adapter.name
        if self._adapter and wanted not in named:
            raise EngineError(
                f"llama-server does not have the adapter. Run `unknot adapters gguf "
                f"{self._adapter.folder}`, and start the server with --lora and that file"
            )
        ours = {
            each.id: name == wanted for name, each in named.items() if name.startswith(NAME_PREFIX)
        }
        return [{"id": each.id, "scale": float(ours.get(each.id, each.scale))} for each in loaded]
