"""The training loop. With several processes, accelerate keeps their shares of a batch in step."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import Any

import torch
import transformers
from accelerate import Accelerator  # type: ignore[import-untyped]

from unknot.core.errors import EngineError, InputError
from unknot.core.writing import replacing
from unknot.finetune import storing
from unknot.finetune.job import (
    ADAPTER,
    CHECKPOINT,
    OUTCOME,
    WHOLE_CARD,
    TrainingEvent,
    TrainingRecord,
    TrainingSpec,
)
from unknot.finetune.training import memory, network
from unknot.finetune.training.batches import TokenisedExample, batches, rows, tokenise

_WARM_UP = 0.05


def train(job: TrainingSpec, folder: Path, report: Callable[[TrainingEvent], None]) -> None:
    """Goes on from the checkpoint in `folder`, if there is one, and leaves the adapter there."""
    recipe = job.recipe
    if recipe.device == "cuda" and not torch.cuda.is_available():
        raise EngineError("torch finds no GPU; use --recipe cpu")
    half = network.weight_type(recipe.device) == torch.bfloat16
    accelerator = Accelerator(cpu=recipe.device == "cpu", mixed_precision="bf16" if half else "no")
    memory.check(job, accelerator.device, accelerator.num_processes, (folder / WHOLE_CARD).exists())
    if not job.exercises:
        return
    examples = _examples(job)
    size = recipe.batch_size * accelerator.num_processes
    steps = recipe.steps or math.ceil(recipe.epochs * len(examples) / size)
    run = _Run(job, accelerator, steps, folder / CHECKPOINT)
    for batch in islice(batches(examples, size, recipe.seed), len(run.losses), steps):
        run.step(batch)
        if accelerator.is_main_process:
            run.save_if_due()
            done = len(run.losses)
            report(TrainingEvent(step=done, steps=steps, loss=run.losses[-1], seconds=run.seconds))
    if accelerator.is_main_process:
        run.plain.save_pretrained(folder / ADAPTER, save_embedding_layers=False)
        counts = {"examples": len(examples), "too_long": len(job.exercises) - len(examples)}
        outcome = TrainingRecord(losses=tuple(run.losses), seconds=round(run.seconds, 1), **counts)
        storing.save(outcome, folder / OUTCOME)
    accelerator.end_training()


def _examples(job: TrainingSpec) -> list[TokenisedExample]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(job.folder, trust_remote_code=False)
    every = (tokenise(exercise, tokenizer) for exercise in job.exercises)
    if not (examples := [each for each in every if len(each) <= job.recipe.max_tokens]):
        raise InputError(f"every example is longer than max_tokens, {job.recipe.max_tokens}")
    return examples


class _Run:
    def __init__(self, job: TrainingSpec, accelerator: Accelerator, steps: int, file: Path) -> None:
        self._recipe, self._accelerator = job.recipe, accelerator
        self._steps, self._file, self._row_limit = steps, file, network.row_limit(job)
        self.plain = network.load(job, accelerator.device)
        self._weights = {n: p for n, p in self.plain.named_parameters() if p.requires_grad}
        self._optimiser = torch.optim.AdamW(self._weights.values(), weight_decay=0, fused=True)
        self.losses: list[float] = []
        self.seconds = 0.0
        if file.exists():
            self._restore(torch.load(file, accelerator.device, weights_only=True))
        self._model = accelerator.prepare_model(self.plain)
        self._saved = time.monotonic()

    def step(self, batch: Sequence[TokenisedExample]) -> None:
        started, accelerator = time.monotonic(), self._accelerator
        processes, total = accelerator.num_processes, torch.zeros((), device=accelerator.device)
        tokens = sum(len(example.answer) for example in batch)
        own = list(rows(batch[accelerator.process_index :: processes], self._row_limit))
        for row in own:
            with nullcontext() if row is own[-1] else accelerator.no_sync(self._model):
                loss = network.summed_loss(self._model, row, accelerator.device) / tokens
                accelerator.backward(loss * processes)  # processes' gradients are averaged
            total += loss.detach()
        if not math.isfinite(mean := float(accelerator.reduce(total, "sum"))):
            raise InputError("the loss is no longer a number; lower the learning rate")
        torch.nn.utils.clip_grad_norm_(self._weights.values(), 1)
        self._optimiser.param_groups[0]["lr"] = self._rate(len(self.losses))
        self._optimiser.step()
        self._optimiser.zero_grad()
        self.losses.append(round(mean, 5))
        self.seconds += time.monotonic() - started

    def save_if_due(self) -> None:
        if time.monotonic() - self._saved < self._recipe.checkpoint_seconds:
            return
        state = {
            "weights": {name: weight.detach() for name, weight in self._weights.items()},
            "optimiser": self._optimiser.state_dict(),
            "losses": self.losses,
            "seconds": self.seconds,
        }
        with replacing(self._file) as draft, draft.open("wb") as file:
            torch.save(state, file)
        self._saved = time.monotonic()

    def _restore(self, state: dict[str, Any]) -> None:
        for name, weight in self._weights.items():
            weight.data.copy_(state["weights"][name])
        self._optimiser.load_state_dict(state["optimiser"])
        self.losses, self.seconds = state["losses"], state["seconds"]

    def _rate(self, done: int) -> float:
        """It rises for the first few steps, and then falls in a line towards zero."""
        rising = (done + 1) / max(1, _WARM_UP * self._steps)
        return self._recipe.learning_rate * min(rising, 1 - done / self._steps)
