"""`unknot finetune`: from a course or a pairs file to an adapter that has had its trial."""

import shlex
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from unknot.core.cache import digest
from unknot.core.errors import InputError, SourceError
from unknot.core.writing import private_folder
from unknot.course.assignment import Assignment
from unknot.course.collected import collected
from unknot.course.folder import assignment_folders, load_assignment
from unknot.engine import models
from unknot.engine.gpus import visible_gpus
from unknot.engine.registry import AdapterRegistry
from unknot.engine.remote.supervisor import SupervisedEngine
from unknot.eval.programs import course_folder
from unknot.eval.store import open_store
from unknot.finetune import prompting, storing
from unknot.finetune.card import PLOT, AdapterCard, read_adapter_card, write_adapter_card
from unknot.finetune.job import (
    ADAPTER,
    JOB,
    OUTCOME,
    WHOLE_CARD,
    Exercise,
    TrainingRecord,
    TrainingSpec,
)
from unknot.finetune.launching import launch
from unknot.finetune.mining import mine
from unknot.finetune.options import TuningOptions
from unknot.finetune.pairs import (
    Pair,
    Split,
    check_pairs_output,
    data_hash,
    read_card,
    read_pairs,
    without_authors,
    write_pairs,
)
from unknot.finetune.recipes import load_recipe
from unknot.finetune.splitting import refused_authors
from unknot.finetune.trial import run_trial
from unknot.finetune.workspace import workspace, workspace_of
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress

Pause = Callable[[], AbstractContextManager[object]]
"""In its block, the vLLM that serves the model has left the GPU."""


@dataclass(frozen=True)
class Tuned:
    folder: Path
    card: AdapterCard
    course: Path | None = None
    """If the adapter is among a course's."""

    def summary(self) -> Iterator[str]:
        card, training = self.card, self.card.training
        yield (
            f"Trained on {card.pairs} pairs: {len(training.losses)} steps in "
            f"{training.seconds / 60:.1f} minutes."
        )
        if training.too_long:
            yield f"{training.too_long} examples were longer than max_tokens, and were left out."
        yield card.verdict
        if card.trial and len(card.trial.parts) > 1:
            yield from (f"  {name}: {part}" for name, part in card.trial.parts.items())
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
    job = job.model_copy(update={"exercises": tuple(_exercises(pairs, assignments, runtime))})
    if not job.exercises:
        raise InputError(f"{options.data} gives no pair to train on")
    registered_in = course if options.output is None else None
    if place is None:
        assert course
        place = AdapterRegistry(course).folder(f"tuned-{digest(job.model_dump_json())[:8]}")
        if (card := read_adapter_card(place)) and not workspace_of(place).exists():
            return Tuned(place, card, registered_in)
    if given is None:
        write_pairs(_pairs_file(place), _lasting(pairs, assignments), mined.card)
    given_to = (pairs, assignments, options.trial_size, runtime, progress, pause or nullcontext)
    return Tuned(place, _make(place, job, *given_to), registered_in)


@contextmanager
def _paused(engine: SupervisedEngine) -> Iterator[None]:
    with engine.paused() as was_running:
        yield
    if was_running:
        engine.start()


def _make(
    place: Path,
    job: TrainingSpec,
    pairs: Sequence[Pair],
    assignments: Mapping[str, Assignment],
    trial_size: int,
    runtime: Runtime,
    progress: Progress,
    pause: Pause,
) -> AdapterCard:
    """The adapter is in its place before the trial starts, so a trial that fails loses nothing."""
    taught = [pair for pair in pairs if pair.split is Split.TRAIN]
    authors = sorted({author for pair in taught for author in pair.authors})
    with workspace(place, job, {author for pair in pairs for author in pair.authors}) as folder:
        made = (folder / ADAPTER).exists() or place.exists()
        if not (made and (folder / OUTCOME).exists()):
            storing.check_vacant(place)
            with pause():
                launch(job.recipe, folder, progress)
        card = AdapterCard(
            base=job.base,
            created=datetime.now(UTC).replace(microsecond=0),
            tasks=tuple(sorted({pair.task for pair in taught})),
            data_hash=data_hash(taught),
            pairs=len(taught),
            assignments=tuple(sorted({pair.assignment for pair in taught})),
            authors=tuple(authors),
            recipe=job.recipe,
            training=storing.load(TrainingRecord, folder / OUTCOME),
        )
        if (folder / ADAPTER).exists():
            write_adapter_card(folder / ADAPTER, card)
            private_folder(folder / ADAPTER)  # its weights can repeat students' code
            storing.move(folder / ADAPTER, place)
        with open_store(folder / "trial") as store:
            trial = run_trial(place, pairs, trial_size, assignments, runtime, store, progress)
        if trial:
            write_adapter_card(place, card := card.model_copy(update={"trial": trial}))
    return card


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


def _exercises(
    pairs: Sequence[Pair], assignments: Mapping[str, Assignment], runtime: Runtime
) -> Iterator[Exercise]:
    for number, pair in enumerate(pairs, 1):
        try:
            if pair.split is Split.TRAIN:
                yield from prompting.exercises(pair, assignments.get(pair.assignment), runtime)
        except SourceError as error:
            raise InputError(f"pair {number}, of {pair.assignment}: {error}") from error
