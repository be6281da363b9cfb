"""One batched call of transformers' `generate`, for models that the sampler does not cover."""

from contextlib import suppress
from typing import Any

import torch
from torch import Tensor
from transformers import GenerationConfig

from unknot.core.errors import SamplingStoppedError
from unknot.engine.base import Sample, Tick
from unknot.engine.local.answers import TokenisedRequest


def generate(model: Any, job: TokenisedRequest, tick: Tick) -> list[Sample]:
    request = job.request
    rows = request.n if request.temperature else 1
    ended: dict[int, Sample] = {}

    def stopping(tokens: Tensor, scores: object, **_: object) -> Tensor:
        for row, answer in enumerate(tokens[:, len(job.prompt) :].tolist()):
            if row not in ended and (finish := job.finish(answer)):
                ended[row] = job.sample(answer, finish)
        tick(len(ended) * request.n // rows)
        return torch.tensor([row in ended for row in range(rows)], device=tokens.device)

    # The model's own defaults (top-k, top-p, penalties) would change the distribution.
    model.generation_config = GenerationConfig()  # type: ignore[no-untyped-call]
    sampling = {"do_sample": True, "temperature": float(request.temperature), "top_k": 0}
    prompts = torch.tensor([job.prompt] * rows, device=model.device)
    with torch.random.fork_rng(), suppress(SamplingStoppedError):
        torch.manual_seed(request.seed)
        model.generate(
            input_ids=prompts,
            attention_mask=torch.ones_like(prompts),
            max_new_tokens=job.max_tokens,
            stopping_criteria=[stopping],
            **(sampling if request.temperature else {}),
        )
    return [ended[index % rows] for index in range(request.n) if index % rows in ended]
