"""From a training job to an adapter in its place: training, self-training, and the trial."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from unknot.core.errors import InputError
from unknot.core.writing import private_folder
from unknot.course.assignment import Assignment
from unknot.engine.tuning import Tuning
from unknot.eval.store import open_store
from unknot.finetune import storing
from unknot.finetune.card import AdapterCard, read_adapter_card, write_adapter_card
from unknot.finetune.job import ADAPTER, OUTCOME, TrainingRecord, TrainingSpec
from unknot.finetune.launching import launch
from unknot.finetune.options import TuningOptions
from unknot.finetune.pairs import Pair, Split, data_hash
from unknot.finetune.self_training import SelfTraining, divided
from unknot.finetune.trial import Trial, held_out, taught_in
from unknot.finetune.workspace import workspace
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress

Pause = Callable[[], AbstractContextManager[object]]
"""In its block, the vLLM that serves the model has left the GPU."""

_MOST_FOR_CHOOSING = 50


@dataclass(frozen=True)
class AdapterMaker:
    job: TrainingSpec
    pairs: Sequence[Pair]
    assignments: Mapping[str, Assignment]
    options: TuningOptions
    runtime: Runtime
    progress: Progress
    pause: Pause

    def make(self, place: Path) -> AdapterCard:
        """The adapter is in its place before the trial starts, so a failed trial loses nothing."""
        tried, choosing = self._held_out()
        authors = {author for pair in self.pairs for author in pair.authors}
        with workspace(place, self.job, authors) as folder, open_store(folder / "trial") as store:
            trial = Trial(self.pairs, self.assignments, self.runtime, store, self.progress)
            if not ((folder / OUTCOME).exists() and (card := read_adapter_card(place))):
                storing.check_vacant(place)
                best, card = self._trained(folder, trial, choosing)
                card = card.model_copy(update={"serves": () if tried else None})
                write_adapter_card(best, card)
                private_folder(best)  # its weights can repeat students' code
                storing.move(best, place)
            result = trial.run(place, tried) if tried else None
            card = card.model_copy(update={"trial": result, "serves": result and result.supported})
            write_adapter_card(place, card)
        return card

    def _held_out(self) -> tuple[list[Pair], list[Pair]]:
        """For the trial, and for choosing among rounds. Only a program with tests will do."""
        tried = [pair for pair in held_out(self.pairs) if pair.assignment in self.assignments]
        tried, choosing = divided(tried) if self.options.rounds else (tried, [])
        if self.options.rounds and not choosing:
            raise InputError(
                "self-training needs held-out programs and their tests, to tell which rounds help; "
                "give --course with a pairs file, raise --test-share, or leave out --self-train"
            )
        return tried[: self.options.trial_size], choosing[:_MOST_FOR_CHOOSING]

    def _trained(
        self, folder: Path, trial: Trial, choosing: list[Pair]
    ) -> tuple[Path, AdapterCard]:
        if not ((folder / OUTCOME).exists() and (folder / ADAPTER).exists()):
            self._train(folder)
        taught = [pair for pair in self.pairs if pair.split is Split.TRAIN]
        card = AdapterCard(
            base=self.job.base,
            created=datetime.now(UTC).replace(microsecond=0),
            tasks=tuple(sorted({pair.task for pair in taught})),
            data_hash=data_hash(taught),
            pairs=len(taught),
            assignments=tuple(sorted(taught_in(taught))),
            authors=tuple(sorted({author for pair in taught for author in pair.authors})),
            recipe=self.job.recipe,
            training=storing.load(TrainingRecord, folder / OUTCOME),
        )
        tuning = Tuning(tasks=card.tasks)
        rounds = SelfTraining(self.job, tuning, trial, choosing, self._train)
        best, records = rounds.run(folder, self.options.rounds, self.options.round_size)
        return best, card.model_copy(update={"rounds": tuple(records)})

    def _train(self, folder: Path) -> None:
        with self.pause():
            launch(self.job.recipe, folder, self.progress)
