"""How surprising the rules' steps for some programs are to a model.

Two briefly trained adapters improve too few programs to be told apart. This measure is finer.
"""

from pathlib import Path

import torch
import transformers

from benchmarks.support.programs import Program
from unknot.engine import models
from unknot.finetune.job import TrainingSpec
from unknot.finetune.pairs import Pair
from unknot.finetune.prompting import exercises
from unknot.finetune.recipes import Recipe
from unknot.finetune.targets import Miner
from unknot.finetune.training import network
from unknot.finetune.training.batches import rows, tokenise
from unknot.loop.runtime import Runtime
from unknot.peers import Classmates, Peer


def losses(programs: list[Program], model: str, adapter: Path, runtime: Runtime) -> list[dict]:
    """For each program that the rules change: the summed loss of its examples, and their size."""
    job = TrainingSpec(base=model, folder=models.fetch(model), recipe=Recipe(), start=adapter)
    tuned = network.load(job, cpu := torch.device("cpu"))
    tokenizer, found = transformers.AutoTokenizer.from_pretrained(job.folder), []
    for file, source, assignment in programs:
        miner = Miner(runtime, assignment, frozenset(), Classmates(), lambda _: None)
        if not (target := miner.target(Peer("", source.code), [])).code:
            continue
        pair = Pair(
            assignment=assignment.name,
            before=source.code,
            after=target.code,
            between=target.between,
        )
        taught = exercises(pair, assignment, runtime)
        if examples := [tokenise(each, tokenizer) for each in taught]:
            with torch.no_grad():
                loss = sum(float(network.summed_loss(tuned, row, cpu)) for row in rows(examples, 0))
            tokens = sum(len(each.answer) for each in examples)
            found.append({"file": str(file), "loss": loss, "tokens": tokens})
    return found
