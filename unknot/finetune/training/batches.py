"""Examples as tokens, and several of them as one row that holds their common start once.

Every prompt opens with the same instruction, which is a large part of a short example. A mask
lets each example see that start and itself, and its positions go on from the start. The loss is
therefore the one that separate rows would give, with no padding and no repeated work.

A sliding window or a recurrent layer does not keep to such a mask. There a row is one example.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from os.path import commonprefix
from typing import Any

import torch
from torch import Tensor

from unknot.engine.local.answers import prompt_tokens
from unknot.finetune.job import Exercise


@dataclass(frozen=True)
class TokenisedExample:
    prompt: list[int]
    answer: list[int]

    def __len__(self) -> int:
        return len(self.prompt) + len(self.answer)


@dataclass(frozen=True)
class PackedRow:
    tokens: Tensor
    positions: Tensor
    visible: Tensor | None
    """None for one example, which the model masks in its own way."""
    asked: Tensor
    """The places whose next token is part of an answer. No other has a loss."""
    labels: Tensor


def tokenise(exercise: Exercise, tokenizer: Any) -> TokenisedExample:
    """The prompt goes through the engine's own function, so it is serving's to the token."""
    answer = tokenizer.encode(exercise.answer, add_special_tokens=False)
    return TokenisedExample(prompt_tokens(exercise.request, tokenizer), answer)


def batches(
    examples: Sequence[TokenisedExample], size: int, seed: int
) -> Iterator[list[TokenisedExample]]:
    """Without end, in a new order each epoch."""
    epochs = (random.Random(f"{seed}/{n}").sample(examples, len(examples)) for n in count())
    stream = (example for epoch in epochs for example in epoch)
    while True:
        yield list(islice(stream, size))


def rows(batch: Sequence[TokenisedExample], most: int) -> Iterator[PackedRow]:
    """As few as hold the batch with at most `most` tokens in each, or one example."""
    group: list[TokenisedExample] = []
    for example in batch:
        grown = [*group, example]
        if group and sum(map(len, grown)) - _shared(grown) * len(group) > most:
            yield _row(group)
            grown = [example]
        group = grown
    yield _row(group)


def _shared(group: Sequence[TokenisedExample]) -> int:
    return len(commonprefix([example.prompt[:-1] for example in group]))  # noqa: RUF071


def _row(group: Sequence[TokenisedExample]) -> PackedRow:
    shared = _shared(group)
    tokens, positions, owners = group[0].prompt[:shared], list(range(shared)), [-1] * shared
    asked: list[int] = []
    for number, example in enumerate(group):
        own = [*example.prompt[shared:], *example.answer[:-1]]
        tokens += own
        positions += range(shared, shared + len(own))
        owners += [number] * len(own)
        asked += range(len(tokens) - len(example.answer), len(tokens))
    owner = torch.tensor(owners)
    visible = ((owner[:, None] == owner) | (owner == -1)).tril() if len(group) > 1 else None
    labels = [token for example in group for token in example.answer]
    tensor = torch.tensor
    return PackedRow(tensor(tokens), tensor(positions), visible, tensor(asked), tensor(labels))
