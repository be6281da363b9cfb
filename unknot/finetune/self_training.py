"""Rounds in which the adapter learns from those of its own samples that pass the gate."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from unknot.core.parallel import in_order
from unknot.course.folder import as_submitted
from unknot.engine.tuning import CARD, Tuning
from unknot.finetune import storing
from unknot.finetune.job import ADAPTER, JOB, OUTCOME, Exercise, TrainingSpec
from unknot.finetune.options import TargetSource
from unknot.finetune.pairs import Origin, Pair, Split, Task
from unknot.finetune.prompting import all_exercises
from unknot.finetune.storing import Record
from unknot.finetune.targets import Miner
from unknot.finetune.trial import Trial
from unknot.peers import Classmates, Peer
from unknot.refactor.units import units

_FOR_CHOOSING = 3  # one held-out program in so many
_REVISED = 2  # earlier examples for each new one, so that the adapter keeps what it knows
_GENTLER = 0.5  # times the recipe's learning rate


class RoundRecord(Record):
    programs: int
    winners: int
    """Programs that a sample made simpler than the rules and their target had left them."""
    cc_before: int
    cc_after: int | None
    """The summed CC of the answers to held-out programs. None if there was nothing to learn."""

    @property
    def kept(self) -> bool:
        return self.cc_after is not None and self.cc_after < self.cc_before

    def __str__(self) -> str:
        found = f"the model improved {self.winners} of {self.programs} programs"
        if self.cc_after is None:
            return f"{found}, so there was nothing to learn."
        outcome = "kept" if self.kept else "dropped"
        change = f"held-out CC went from {self.cc_before} to {self.cc_after}"
        return f"{found}; {change}, so it is {outcome}."


def divided(held_out: Sequence[Pair]) -> tuple[list[Pair], list[Pair]]:
    """Programs for the trial, and others that decide which rounds are kept."""
    choosing = [pair for pair in held_out if pair.task is Task.REFACTOR][::_FOR_CHOOSING]
    return [pair for pair in held_out if pair not in choosing], choosing


@dataclass(frozen=True)
class SelfTraining:
    job: TrainingSpec
    """The first training's."""
    tuning: Tuning
    trial: Trial
    choosing: Sequence[Pair]
    train: Callable[[Path], None]
    """Runs the job in that folder."""

    def run(self, folder: Path, rounds: int, size: int) -> tuple[Path, list[RoundRecord]]:
        """The best adapter's folder. The first is in `folder`, and each round gets one inside."""
        best, records = folder / ADAPTER, []
        for number in range(1, rounds + 1):
            before, here = self._summed_cc(best), folder / f"round-{number}"
            programs = self._programs(number, size)
            winners = list(self._winners(best, programs, number))
            after = None
            if winners and (exercises := self._exercises(winners, number)):
                if not (here / OUTCOME).exists():
                    self._prepare(here, best, exercises)
                    self.train(here)
                after = self._summed_cc(here / ADAPTER)
            counts = {"programs": len(programs), "winners": len(winners)}
            records.append(RoundRecord(**counts, cc_before=before, cc_after=after))
            best = here / ADAPTER if records[-1].kept else best
        return best, records

    def _programs(self, number: int, size: int) -> list[Pair]:
        """Targets that still have decisions: what the model meets once the rules have run."""
        known = self.trial.assignments
        own = (p for p in self.trial.pairs if p.split is Split.TRAIN and p.task is Task.REFACTOR)
        targets = {pair.after: pair for pair in own if pair.assignment in known}
        hopeful = [pair for code, pair in targets.items() if units(code)]
        return self._chance(number).sample(hopeful, min(size, len(hopeful)))

    def _winners(self, adapter: Path, programs: Sequence[Pair], number: int) -> Iterator[Pair]:
        runtime = self.trial.runtime.with_adapter(str(adapter))
        settings = runtime.settings.refactor
        fresh = settings.model_copy(update={"seed": settings.seed + number * settings.n})
        runtime.settings = runtime.settings.model_copy(update={"refactor": fresh})

        def work(pair: Pair) -> Pair | None:
            own = as_submitted(self.trial.assignments[pair.assignment], pair.author, pair.before)
            sources = frozenset({TargetSource.MODEL})
            miner = Miner(runtime, own, sources, Classmates(), lambda _: runtime.check_open())
            found = miner.target(Peer(pair.author, pair.after), [])
            changes = {"before": pair.after, "after": found.code, "between": found.between}
            return pair.model_copy(update=changes) if found.source is Origin.MODEL else None

        for done, winner in enumerate(in_order(work, programs, runtime.engine.concurrency), 1):
            self.trial.progress(f"round {number}, sampling {done} of {len(programs)}")
            if winner:
                yield winner

    def _exercises(self, winners: Sequence[Pair], number: int) -> tuple[Exercise, ...]:
        trial, known = self.trial, self.job.exercises
        new = all_exercises(winners, trial.assignments, trial.runtime)
        return (*new, *self._chance(number).sample(known, min(len(known), _REVISED * len(new))))

    def _prepare(self, folder: Path, start: Path, exercises: tuple[Exercise, ...]) -> None:
        """A round that was stopped keeps its job, which its checkpoint belongs to."""
        if not (folder / JOB).exists():
            rate = _GENTLER * self.job.recipe.learning_rate
            changes = {"learning_rate": rate, "epochs": 1, "steps": None}
            recipe = self.job.recipe.model_copy(update=changes)
            job = {"recipe": recipe, "start": start, "exercises": exercises}
            folder.mkdir(exist_ok=True)
            storing.save(self.job.model_copy(update=job), folder / JOB)

    def _summed_cc(self, adapter: Path) -> int:
        if not (adapter / CARD).exists():  # without one, it would be prompted as an untuned model
            (adapter / CARD).write_text(self.tuning.model_dump_json())
        return sum(each.cc_after for each in self.trial.attempts(str(adapter), self.choosing))

    def _chance(self, number: int) -> Random:
        return Random(f"{self.job.recipe.seed}/{number}")
