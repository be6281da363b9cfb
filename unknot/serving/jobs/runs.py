"""Evaluations and training runs. Each goes on where it was when it is given out again."""

import glob
from dataclasses import asdict
from functools import partial
from pathlib import Path

from pydantic import SecretStr

from unknot.core.settings import Settings
from unknot.engine.remote.supervisor import SupervisedEngine
from unknot.loop.sampling import Progress
from unknot.loop.workshop import Workshop
from unknot.serving.courses.catalog import Course
from unknot.serving.jobs.child import in_child
from unknot.serving.jobs.kinds import EvaluationJob
from unknot.serving.jobs.records import Json

_SHOWN = (".html", ".json", ".jsonl", ".csv", ".md", ".png", ".svg")


def run(
    body: EvaluationJob, course: Course, folder: Path, workshop: Workshop, progress: Progress
) -> Json:
    folder.mkdir(parents=True, exist_ok=True)
    settings = workshop.settings.model_copy(
        update={"refactor": body.settings(workshop.settings.refactor)}
    )
    work = partial(_evaluate, body, course, folder, _sharing_vllm(settings, workshop))
    result = in_child(work, progress)
    return result | {"files": sorted(p.name for p in folder.iterdir() if p.suffix in _SHOWN)}


def _sharing_vllm(settings: Settings, workshop: Workshop) -> Settings:
    """A second vLLM would not fit on the GPU."""
    if "model" in settings.refactor.sources and isinstance(workshop.engine, SupervisedEngine):
        server = workshop.engine.ready().server
        engine = settings.engine.model_copy(
            update={"url": server.url, "api_key": SecretStr(server.key)}
        )
        return settings.model_copy(update={"engine": engine})
    return settings


def _evaluate(
    body: EvaluationJob, course: Course, folder: Path, settings: Settings, progress: Progress
) -> Json:
    from unknot.eval import run, tables  # plots and statistics stay out of the server
    from unknot.eval.options import Options

    only = tuple(map(glob.escape, body.assignments))
    summary = run.evaluate(Options(course.folder, folder, only, body.sample), settings, progress)
    return {"summary": asdict(summary), "headline": tables.verdict(summary)}
