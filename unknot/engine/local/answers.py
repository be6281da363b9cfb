"""A request in tokens: its prompt, and the rule that says when an answer to it has ended."""

from collections.abc import Sequence
from typing import Any

from jinja2 import TemplateError

from unknot.core.errors import PromptTooLongError
from unknot.engine.base import MIN_ANSWER_TOKENS, Finish, Message, Request, Sample
from unknot.engine.local.drafts import spell
from unknot.engine.thinking import NO_THINKING, with_thought_closed

# A sample is in a loop once it ends in this many copies of something, and this many tokens of it.
_LOOP_COPIES = 4
_LOOP_TOKENS = 48
_TEMPLATE_OPTIONS = {"add_generation_prompt": True, "tokenize": False, **NO_THINKING}


class TokenisedRequest:
    def __init__(self, request: Request, tokenizer: Any, end_tokens: set[int], context: int):
        self.request = request
        self._tokenizer, self._end_tokens = tokenizer, end_tokens
        self.prompt = prompt_tokens(request, tokenizer)
        room = context - len(self.prompt)
        if room < MIN_ANSWER_TOKENS:
            raise PromptTooLongError(
                f"the prompt has {len(self.prompt)} tokens, which leaves no room for an answer "
                f"in a context of {context}"
            )
        self.max_tokens = min(request.max_tokens, room)
        self.spelt_prompt = spell(self.prompt)

    def finish(self, answer: Sequence[int]) -> Finish | None:
        """How `answer` ends with its last token, or None if it goes on."""
        stop = self.request.stop
        if answer[-1] in self._end_tokens:
            return Finish.STOP
        if stop and stop in self._decode(answer[-len(stop.encode()) - 1 :]):
            return Finish.STOP
        if len(answer) >= self.max_tokens or self._loops(spell(answer)):
            return Finish.CUT_OFF
        return None

    def sample(self, answer: Sequence[int], finish: Finish) -> Sample:
        # Some tokenizers drop the first token's leading space, so one token of prompt goes first.
        lead = self.prompt[-1:]
        tokens = [token for token in answer if token not in self._end_tokens]
        text = self._decode(lead + tokens).removeprefix(self._decode(lead))
        return Sample(text.partition(self.request.stop)[0] if self.request.stop else text, finish)

    def _decode(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(tokens, clean_up_tokenization_spaces=False))

    def _loops(self, text: str) -> bool:
        """Copying a program that repeats itself is not looping."""
        for period in range(1, len(text) // _LOOP_COPIES + 1):
            span = max(period * _LOOP_COPIES, _LOOP_TOKENS)
            if span <= len(text) and text.endswith(text[-span:-period]):
                return text[-span:] not in self.spelt_prompt
        return False


def prompt_tokens(request: Request, tokenizer: Any) -> list[int]:
    text = with_thought_closed(_chat(request.messages, tokenizer)) + request.answer_start
    return list(tokenizer.encode(text, add_special_tokens=not tokenizer.chat_template))


def _chat(messages: tuple[Message, ...], tokenizer: Any) -> str:
    if not tokenizer.chat_template:  # a base model
        return "".join(f"{message.content}\n\n" for message in messages)
    try:
        turns = [vars(message) for message in messages]
        return str(tokenizer.apply_chat_template(turns, **_TEMPLATE_OPTIONS))
    except TemplateError:
        if len(messages) < 2 or messages[0].role != "system":
            raise
    # Some templates have no system role.
    system, first, *rest = messages
    return _chat((Message("user", f"{system.content}\n\n{first.content}"), *rest), tokenizer)
