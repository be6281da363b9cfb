"""n samples in few passes of the model.

A pass costs much the same for one token as for several, so each pass carries, for every distinct
unfinished answer, its last token and a guess at the next few. Every token is still drawn from the
model's own distribution, by a random number that depends only on the seed, the sample and the
position. A guess decides which distributions are ready in time, never what is drawn.
"""

import random
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, islice
from os.path import commonprefix

import torch
from torch import Tensor

from unknot.core.errors import SamplingStoppedError
from unknot.engine.base import Finish, Sample, Tick
from unknot.engine.local.answers import TokenisedRequest
from unknot.engine.local.decoder import Batch, Decoder
from unknot.engine.local.drafts import Drafter, spell
from unknot.engine.local.lora import Factors

ANSWER_SLOTS = 8192
"""Cache slots for answers. Samples that might not fit wait for others to finish."""
MAX_DRAFT = 16
_CHUNK = 64  # prompt tokens a pass


@dataclass
class _Answer:
    chance: random.Random
    tokens: list[int] = field(default_factory=list)
    slots: list[int] = field(default_factory=list)
    """Of the prompt's last token and of `tokens`, except the newest, which is not yet run."""
    finish: Finish | None = None


@dataclass(frozen=True)
class _Branch:
    """Answers that agree so far, and the tokens that the next pass runs for them."""

    answers: list[_Answer]
    tokens: list[int]
    slots: list[int]


class Sampler:
    def __init__(self, decoder: Decoder) -> None:
        self._decoder = decoder
        self._cached = ""  # the prompt whose keys and values fill the first slots, spelt

    def set_adapter(self, factors: Factors) -> None:
        self._cached = ""
        self._decoder.set_adapter(factors)

    def __call__(self, job: TokenisedRequest, tick: Tick) -> list[Sample]:
        request = job.request
        answers = [_Answer(random.Random(f"{request.seed}/{i}")) for i in range(request.n)]
        with suppress(SamplingStoppedError):
            self._prefill(job.prompt[:-1], tick)
            self._write(job, answers, tick)
        return [job.sample(answer.tokens, answer.finish) for answer in answers if answer.finish]

    def _write(self, job: TokenisedRequest, answers: list[_Answer], tick: Tick) -> None:
        at_once = max(1, ANSWER_SLOTS // job.max_tokens)
        while unfinished := [answer for answer in answers if answer.finish is None]:
            tick(len(answers) - len(unfinished))
            branches = self._branches(job, unfinished[:at_once], answers)
            logits = self._decoder.logits(self._decoder.run(_batch(job, branches)))
            parts = torch.split(logits, [len(branch.tokens) for branch in branches])
            for branch, part in zip(branches, parts, strict=True):
                _advance(job, branch, part)
        tick(len(answers))

    def _prefill(self, prompt: list[int], tick: Tick) -> None:
        """Only whole chunks are reused, so that rounding does not depend on earlier requests."""
        spelt = spell(prompt)
        reused = len(commonprefix([self._cached, spelt])) // _CHUNK * _CHUNK  # noqa: RUF071
        self._cached = spelt[:reused]
        for start in range(reused, len(prompt), _CHUNK):
            tick(0)
            end = min(start + _CHUNK, len(prompt))
            places = list(range(start, end))
            visible = torch.ones(end - start, end, dtype=torch.bool).tril(start)
            self._decoder.run(Batch(prompt[start:end], places, places, visible))
            self._cached = spelt[:end]

    def _branches(
        self, job: TokenisedRequest, live: list[_Answer], answers: list[_Answer]
    ) -> list[_Branch]:
        groups: dict[str, list[_Answer]] = {}
        for answer in live:
            groups.setdefault(spell(answer.tokens), []).append(answer)
        # A wider pass would be no quicker a token, and no answer would be ready before the rest.
        groups = dict(islice(groups.items(), self._decoder.pass_cost + 1))
        start = job.spelt_prompt[-4:]
        written = dict.fromkeys(start + spell(answer.tokens) for answer in answers)
        drafter = Drafter([job.spelt_prompt, *written])
        # A right guess saves this branch's share of a pass; a wrong one wastes a token.
        worthwhile = 1 / (1 + self._decoder.pass_cost / len(groups))
        used = {slot for answer in live for slot in answer.slots}
        free = (slot for slot in count(len(job.prompt) - 1) if slot not in used)
        branches = []
        for text, group in groups.items():
            limit = min(MAX_DRAFT, job.max_tokens - len(text) - 1)
            tokens = [ord((start + text)[-1]), *drafter.draft(start + text, worthwhile, limit)]
            branches.append(_Branch(group, tokens, list(islice(free, len(tokens)))))
        return branches


def _batch(job: TokenisedRequest, branches: list[_Branch]) -> Batch:
    """A token sees the prompt, its own answer so far, and its branch up to itself."""
    shared = len(job.prompt) - 1
    width = 1 + max(max(branch.slots + branch.answers[0].slots) for branch in branches)
    tokens, positions, slots, masks = [], [], [], []
    for branch in branches:
        past, size = branch.answers[0].slots, len(branch.tokens)
        mask = torch.zeros(size, width, dtype=torch.bool)
        mask[:, :shared] = True
        mask[:, past] = True
        mask[:, branch.slots] = torch.ones(size, size, dtype=torch.bool).tril()
        masks.append(mask)
        tokens += branch.tokens
        slots += branch.slots
        positions += [shared + len(past) + offset for offset in range(size)]
    return Batch(tokens, positions, slots, torch.cat(masks))


def _advance(job: TokenisedRequest, branch: _Branch, logits: Tensor) -> None:
    """Draws tokens for each answer for as long as it follows the branch's guess."""
    following, past = branch.answers, branch.answers[0].slots
    for offset, guess in enumerate([*branch.tokens[1:], None]):
        drawn = _draw(logits[offset], job.request.temperature, following)
        for answer, token in zip(following, drawn, strict=True):
            answer.tokens.append(token)
            answer.slots = past + branch.slots[: offset + 1]
            answer.finish = job.finish(answer.tokens)
        following = [each for each in following if each.tokens[-1] == guess and not each.finish]
        if not following:
            return


def _draw(logits: Tensor, temperature: float, answers: list[_Answer]) -> list[int]:
    if temperature == 0:
        return [int(logits.argmax())] * len(answers)
    logits = logits.to("cpu", torch.float64)
    cumulative = ((logits - logits.max()) / temperature).exp().cumsum(0)
    points = torch.tensor([1 - answer.chance.random() for answer in answers], dtype=torch.float64)
    return torch.searchsorted(cumulative, points * cumulative[-1]).tolist()
