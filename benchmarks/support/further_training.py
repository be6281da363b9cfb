"""One round of self-training, from an adapter that finetuning.py has made."""

import shutil
from functools import partial
from pathlib import Path

from benchmarks.support.tuning_data import TuningData
from unknot.course.folder import load_assignment
from unknot.engine import models
from unknot.engine.tuning import tuning_of
from unknot.eval.store import open_store
from unknot.finetune.card import read_adapter_card
from unknot.finetune.job import ADAPTER, TrainingSpec
from unknot.finetune.launching import launch
from unknot.finetune.pairs import Split
from unknot.finetune.prompting import all_exercises
from unknot.finetune.self_training import RoundRecord, SelfTraining
from unknot.finetune.trial import Trial, held_out, taught_in
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress
from unknot.refactor.units import units

ROUND_SIZE, FOR_CHOOSING = 60, 40


def one_round(data: TuningData, adapter: Path, runtime: Runtime, progress: Progress) -> RoundRecord:
    """Programs of held-out assignments decide whether it is kept."""
    pairs, card, folder = data.pairs(), read_adapter_card(adapter), data.out / "self-training"
    tasks = {name: load_assignment(data.joined() / name) for name in {p.assignment for p in pairs}}
    taught = [pair for pair in pairs if pair.split is Split.TRAIN]
    job = TrainingSpec(
        base=card.base,
        folder=models.fetch(card.base),
        recipe=card.recipe,
        exercises=all_exercises(taught, tasks, runtime),
    )
    new = (pair for pair in held_out(pairs) if pair.assignment not in taught_in(pairs))
    choosing = [pair for pair in new if units(pair.before)][:FOR_CHOOSING]
    shutil.copytree(adapter, folder / ADAPTER, dirs_exist_ok=True)
    with open_store(folder / "trial") as store:
        trial = Trial(pairs, tasks, runtime, store, progress)
        train = partial(launch, card.recipe, progress=progress)
        rounds = SelfTraining(job, tuning_of(adapter), trial, choosing, train)
        return rounds.run(folder, 1, ROUND_SIZE)[1][0]
