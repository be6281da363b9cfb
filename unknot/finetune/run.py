"""`unknot finetune`: from a course or a pairs file to an adapter that has had its trial."""

import shlex
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from unknot.core.cache import digest
from unknot.core.errors import InputError
from unknot.course.assignment import Assignment
from unknot.course.collected import collected
from unknot.course.folder import assignment_folders, load_assignment
from unknot.engine import models
from unknot.engine.gpus import visible_gpus
from unknot.engine.registry import AdapterRegistry
from unknot.engine.remote.supervisor import SupervisedEngine
from unknot.eval.programs import course_folder
from unknot.finetune import storing
from unknot.finetune.card import PLOT, AdapterCard, read_adapter_card
from unknot.finetune.job import (
    JOB,
    OUTCOME,
    WHOLE_CARD,
    TrainingSpec,
)
from unknot.finetune.launching import launch
from unknot.finetune.making import AdapterMaker, Pause
from unknot.finetune.mining import mine
from unknot.finetune.options import TuningOptions
from unknot.finetune.pairs import (
    Pair,
    Split,
    check_pairs_output,
    read_card,
    read_pairs,
    without_authors,
    write_pairs,
)
from unknot.finetune.prompting import all_exercises
from unknot.finetune.recipes import load_recipe
from unknot.finetune.splitting import refused_authors
from unknot.finetune.workspace import workspace_of
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress


@dataclass(frozen=True)
class Tuned:
    folder: Path
    card: AdapterCard
    course: Path | None = None
    """If the adapter is among a course's."""

    def summary(self) -> Iterator[str]:
        card, training = self.card, self.card.training
        yield (
            f"Trained on {training.examples} examples from {card.pairs} pairs: "
            f"{len(training.losses)} steps in {training.seconds / 60:.1f} minutes."
        )
        if training.too_long:
            yield f"{training.too_long} examples were longer than max_tokens, and were left out."
        yield from (f"Round {number}: {each}" for number, each in enumerate(card.rounds, 1))
        yield card.verdict
        yield from (f"  {line}" for line in (card.trial.details() if card.trial else ()))
        yield f"The adapter, its card and {PLOT} are in {self.folder}"
        if self.course and (card.trial is None or card.trial.better):
            words = ["use", str(self.course), self.folder.name, "--model", card.base]
            yield f"To serve it: unknot adapters {shlex.join(words)}"


def finetune(
    options: TuningOptions,
    runtime: Runtime,
    progress: Progress = lambda _: None,
    pause: Pause | None = None,
) -> Tuned:
    """Checks memory, mines, trains and holds the trial. The same call resumes a stopped run.

    `pause` is for a vLLM that another process of Unknot's has started.
    """
    if isinstance(runtime.engine, SupervisedEngine):
        pause = partial(_paused, runtime.engine)
    usual = "gpu" if runtime.settings.engine.vllm.launch and visible_gpus() else "cpu"
    recipe, course = load_recipe(options.recipe or usual, options.changes), _course(options)
    place = _asked_place(options, course)
    model = runtime.settings.engine.model
    given = read_pairs(options.data) if options.data.is_file() else None
    folder = models.fetch(model)
    job = TrainingSpec(base=models.hub_name(model) or str(folder), folder=folder, recipe=recipe)
    if given is None:
        _check_memory(job, progress, whole_card=pause is not None)
        mined = mine(options.data, runtime, replace(options.mining, test_targets=False), progress)
    known = {author for pair in given or () for author in pair.authors}
    refused = refused_authors(course, options.mining.without, known)  # mining can take an hour
    pairs = without_authors(mined.pairs if given is None else given, refused)
    assignments = _assignments(course, pairs)
    taught = [pair for pair in pairs if pair.split is Split.TRAIN]
    exercises = all_exercises(taught, assignments, runtime)
    job = job.model_copy(update={"exercises": exercises})
    if not job.exercises:
        raise InputError(f"{options.data} gives no pair to train on")
    registered_in = course if options.output is None else None
    if place is None:
        assert course
        made_from = digest(job.model_dump_json(), options.rounds, options.round_size)
        place = AdapterRegistry(course).folder(f"tuned-{made_from[:8]}")
        if (card := read_adapter_card(place)) and not workspace_of(place).exists():
            return Tuned(place, card, registered_in)
    if given is None:
        write_pairs(_pairs_file(place), _lasting(pairs, assignments), mined.card)
    pause = pause or nullcontext
    maker = AdapterMaker(job, pairs, assignments, options, runtime, progress, pause)
    return Tuned(place, maker.make(place), registered_in)


@contextmanager
def _paused(engine: SupervisedEngine) -> Iterator[None]:
    with engine.paused() as was_running:
        yield
    if was_running:
        engine.start()


def _course(options: TuningOptions) -> Path | None:
    if options.data.is_dir():
        return course_folder(options.data)
    if not options.data.is_file():
        raise InputError(f"there is no course or pairs file at {options.data}")
    if options.course:
        assignment_folders(options.course)  # it says why a folder cannot be read
        return course_folder(options.course)
    card = read_card(options.data)
    return course_folder(card.course) if card and card.course.is_dir() else None


def _asked_place(options: TuningOptions, course: Path | None) -> Path | None:
    """None leaves the name to be made from the data and the recipe."""
    if options.output and options.name:
        raise InputError("give --output or --name, and not both")
    if options.output:
        place = options.output.resolve()
    elif course is None:
        raise InputError(
            f"it is not known which course {options.data} is from; give -o or --course"
        )
    elif options.name:
        place = AdapterRegistry(course).folder(options.name)
    else:
        return None
    if not (workspace_of(place) / OUTCOME).exists():  # or else its trial was stopped
        storing.check_vacant(place)
    if options.data.is_dir():
        check_pairs_output(_pairs_file(place))
    return place


def _lasting(pairs: Sequence[Pair], assignments: Mapping[str, Assignment]) -> list[Pair]:
    """A pairs file stays, so it holds none that may be from collected work, which expires."""
    folders = {name: each.in_course for name, each in assignments.items() if each.in_course}
    sent = {(name, file.parent.name) for name in folders for file in collected(folders[name])}
    return [p for p in pairs if not any((p.assignment, author) in sent for author in p.authors)]


def _pairs_file(place: Path) -> Path:
    return place.with_name(f"{place.name}.pairs.jsonl")


def _check_memory(job: TrainingSpec, progress: Progress, whole_card: bool) -> None:
    """Mining can take an hour, so a run that cannot fit is refused before it."""
    with tempfile.TemporaryDirectory() as folder:
        storing.save(job, Path(folder) / JOB)
        if whole_card:
            (Path(folder) / WHOLE_CARD).touch()
        launch(job.recipe, Path(folder), lambda _: progress("checking memory"))


def _assignments(course: Path | None, pairs: Sequence[Pair]) -> dict[str, Assignment]:
    names = {pair.assignment for pair in pairs}
    folders = assignment_folders(course) if course else []
    return {folder.name: load_assignment(folder) for folder in folders if folder.name in names}
