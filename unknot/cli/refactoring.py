"""`unknot refactor` and `unknot demo`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unknot.cli import options
from unknot.cli.options import model_flags, say_json

if TYPE_CHECKING:
    from unknot.core.source import Source
    from unknot.refactor.results import Refactoring


def refactor(
    files: options.Files,
    assignment: options.AssignmentFolder,
    write: Annotated[
        bool, typer.Option("--write", help="Save suggestions over the files.")
    ] = False,
    as_json: options.AsJson = False,
    sources: options.Sources = None,
    n: options.Samples = None,
    seed: options.Seed = None,
    model: options.Model = None,
    adapter: options.Adapter = None,
    engine_url: options.EngineUrl = None,
    profile: options.Profile = None,
    config: options.Config = None,
) -> None:
    """Suggest a simpler version of programs that pass their tests."""
    from unknot.cli.display import progress_line, show_refactoring
    from unknot.cli.files import for_each
    from unknot.core.settings import load_settings
    from unknot.core.source import Source
    from unknot.course.folder import load_assignment
    from unknot.loop.workshop import Workshop
    from unknot.refactor import pipeline
    from unknot.refactor.results import Status

    def work(file: Path) -> "tuple[Source, Refactoring]":
        source = Source.read(file)
        label = f"{places[file]}/{len(files)} " * (len(files) > 1) + file.name
        told = lambda text: progress(f"{label}: {text}")  # noqa: E731
        return source, pipeline.refactor(source, task, workshop, progress=told)

    def show(file: Path, result: "tuple[Source, Refactoring]") -> bool:
        source, answer = result
        progress("")
        if as_json:
            say_json(answer, file=str(file))
        else:
            show_refactoring(file, answer)
        if write and answer.status is Status.IMPROVED:
            source.replace(file, answer.code)
        return answer.status is not Status.INPUT_FAILS

    flags = model_flags(model, adapter, engine_url, n, seed, sources)
    settings = load_settings(profile, config, **flags)
    task = load_assignment(assignment)
    places = {file: place for place, file in enumerate(files, 1)}
    with Workshop(settings) as workshop, progress_line() as progress:
        for_each(files, work, show, pipeline.programs_in_flight(workshop))


def demo(
    as_json: options.AsJson = False,
    sources: options.Sources = None,
    n: options.Samples = None,
    seed: options.Seed = None,
    model: options.Model = None,
    adapter: options.Adapter = None,
    engine_url: options.EngineUrl = None,
    profile: options.Profile = None,
    config: options.Config = None,
) -> None:
    """Refactor a bundled example. The first run fetches the model."""
    from unknot.core.shipped import EXAMPLES

    folder = EXAMPLES / "rainfall"
    shown = folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder
    program = shown / "submissions" / "student" / "01.py"
    choices = (sources, n, seed, model, adapter, engine_url, profile, config)
    refactor([program], folder, False, as_json, *choices)
