"""Runs over a course. Each goes on where it was when it is given out again."""

import glob
import shutil
from dataclasses import asdict
from functools import partial
from pathlib import Path

from unknot.core.settings import Settings
from unknot.engine.remote.supervisor import SupervisedEngine
from unknot.finetune.options import MiningOptions, TuningOptions
from unknot.loop.runtime import Runtime
from unknot.loop.sampling import Progress
from unknot.serving.courses.catalog import Course
from unknot.serving.jobs.child import Parent, in_child
from unknot.serving.jobs.kinds import EvaluationJob, FeedbackJob, TrainingJob
from unknot.serving.jobs.records import Json

_SHOWN = (".html", ".json", ".jsonl", ".csv", ".md", ".png", ".svg")


def run(
    body: EvaluationJob | FeedbackJob | TrainingJob,
    course: Course,
    folder: Path,
    runtime: Runtime,
    progress: Progress,
) -> Json:
    folder.mkdir(parents=True, exist_ok=True)
    settings, vllm = runtime.settings, _own_vllm(runtime)
    if vllm:  # a second would not fit on the GPU
        shared = vllm.ready(lambda _: progress("waiting for the model")).settings
        settings = settings.model_copy(update={"engine": shared})
    if isinstance(body, EvaluationJob):
        settings = settings.model_copy(update={"refactor": body.settings(settings)})
        result = in_child(partial(_evaluate, body, course, folder, settings), progress)
    elif isinstance(body, FeedbackJob):
        result = in_child(partial(_prepare, body, course, settings), progress)
    else:
        result = in_child(partial(_train, body, course, folder, settings), progress, vllm)
    return result | {"files": sorted(p.name for p in folder.iterdir() if p.suffix in _SHOWN)}


def _own_vllm(runtime: Runtime) -> SupervisedEngine | None:
    engine = runtime.engine if "model" in runtime.settings.refactor.sources else None
    return engine if isinstance(engine, SupervisedEngine) else None


def _evaluate(
    body: EvaluationJob, course: Course, folder: Path, settings: Settings, progress: Progress
) -> Json:
    from unknot.eval import run, tables  # plots and statistics stay out of the server
    from unknot.eval.options import Options

    only = tuple(map(glob.escape, body.assignments))
    summary = run.evaluate(Options(course.folder, folder, only, body.sample), settings, progress)
    return {"summary": asdict(summary), "headline": tables.verdict(summary)}


def _prepare(body: FeedbackJob, course: Course, settings: Settings, progress: Progress) -> Json:
    from unknot.feedback.preparing import prepare

    refactor = body.settings(settings)
    sources = settings.repair.sources & (refactor.sources | {"rules", "peers"})
    repair = settings.repair.model_copy(update={"sources": sources or frozenset({"rules"})})
    settings = settings.model_copy(update={"refactor": refactor, "repair": repair})
    only = tuple(map(glob.escape, body.assignments))
    done = prepare(course.folder, settings, only, progress=progress)
    # Why a program was skipped names its author, and a job outlasts their deletion.
    counts = {"ready": done.made + done.reused + done.kept, "skipped": len(done.skipped)}
    closed = [f"{name}: {why}." for name, why in done.skipped.items() if "/" not in name]
    headline = "Programs with advice: {ready}. Skipped: {skipped}.".format(**counts)
    return counts | {"headline": " ".join([headline, *closed])}


def _train(
    body: TrainingJob, course: Course, folder: Path, settings: Settings, parent: Parent
) -> Json:
    """The adapter joins the course's. An instructor reads its trial, and chooses it or not."""
    from unknot.finetune.card import PLOT
    from unknot.finetune.run import finetune

    mining = MiningOptions(only=tuple(map(glob.escape, body.assignments)), repairs=body.repairs)
    order = TuningOptions(
        course.folder, changes={"steps": body.steps}, mining=mining, trial_size=body.trial
    )
    with Runtime(settings) as runtime:
        pause = parent.engine_paused if settings.engine.vllm.launch else None
        tuned = finetune(order, runtime, parent, pause)
    for name in (PLOT, "README.md"):
        shutil.copy(tuned.folder / name, folder)
    card = tuned.card
    return {
        "adapter": tuned.folder.name,
        "better": card.trial.better if card.trial else None,
        "headline": f"Trained {tuned.folder.name} on {card.pairs} pairs. {card.verdict}",
    }
