"""`unknot refactor` and `unknot demo`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unknot.cli import options
from unknot.cli.authoring import Calls, Inputs, LevelName
from unknot.cli.options import choice, option, say_json

if TYPE_CHECKING:
    from unknot.course.assignment import Assignment


def refactor(
    files: options.Files,
    assignment: Annotated[
        Path | None, option("--assignment -a", "DIR", "An assignment, or a folder of tests.")
    ] = None,
    inputs: Inputs = None,
    calls: Calls = None,
    level: LevelName = None,
    write: Annotated[
        bool, typer.Option("--write", help="Save suggestions over the files, and keep FILE.orig.")
    ] = False,
    as_json: options.AsJson = False,
    *,
    flags: options.ClassmateFlags,
) -> None:
    """Suggest a simpler version of programs that pass their tests.

    With --input or --call in place of -a, each program is its own reference.
    """
    from unknot.authoring.own_reference import refactor_alone
    from unknot.cli.display import progress_line, save, show_first_steps, show_refactoring
    from unknot.cli.files import for_each
    from unknot.core.source import Source
    from unknot.course.submission import by_file
    from unknot.gate.verify import check_again
    from unknot.loop.runtime import Runtime
    from unknot.refactor import pipeline
    from unknot.refactor.results import Refactoring, Status, Step

    def work(file: Path) -> tuple[Source, Refactoring]:
        source = Source.read(file)
        label = f"{places[file]}/{len(files)} {file.name}" if len(files) > 1 else file.name
        told = lambda text: progress(f"{label}: {text}")  # noqa: E731
        early = show_early if len(files) == 1 and not as_json else None
        if assignment is None:
            return source, refactor_alone(source, task, runtime, told, early)
        answer = pipeline.refactor(source, tasks[file], runtime, progress=told, early=early)
        return source, pipeline.with_passing_parts(answer, source, tasks[file], runtime)

    def show_early(steps: tuple[Step, ...]) -> None:
        progress("")
        show_first_steps(files[0], steps)
        shown.extend(steps)

    def show(file: Path, result: tuple[Source, Refactoring]) -> bool:
        source, answer = result
        progress("")
        if as_json:
            say_json(answer, file=str(file))
        else:
            show_refactoring(file, answer, shown)
        if write and answer.steps:
            if tasks[file].files and (now := by_file(task, given)[file]) != tasks[file]:
                check_again(source.code, Source(answer.code).code, runtime.judge_for(now))
            save(file, source, answer.code)
        return answer.status is not Status.INPUT_FAILS

    settings, shown = flags.settings(), list[Step]()
    task = _task(assignment, inputs or [], calls or [], level)
    tasks = by_file(task, files) if assignment else dict.fromkeys(files, task)
    given, files = files, [*tasks] if any(map(Path.is_dir, files)) else files
    places = {file: place for place, file in enumerate(files, 1)}
    with Runtime(settings) as runtime, progress_line() as progress:
        for_each(files, work, show, pipeline.programs_in_flight(runtime))


def _task(
    folder: Path | None, inputs: list[Path], calls: list[str], level: str | None
) -> "Assignment":
    from dataclasses import replace

    from unknot.authoring.own_reference import without_tests
    from unknot.authoring.samples import read_samples
    from unknot.core.errors import InputError
    from unknot.course.folder import load_assignment
    from unknot.course.rules import Level

    if bool(folder) == bool(inputs or calls):
        raise InputError(
            "give either the tests, as -a DIR, or samples, as --input FILE or --call EXPR"
        )
    task = load_assignment(folder) if folder else without_tests(read_samples(inputs, calls))
    if level is None:
        return task
    return replace(
        task, settings=task.settings.model_copy(update={"level": choice(Level, level, "level")})
    )


def demo(as_json: options.AsJson = False, *, flags: options.ProposerFlags) -> None:
    """Refactor a bundled example. The first run fetches the model."""
    from unknot.core.shipped import EXAMPLES

    folder = EXAMPLES / "rainfall"
    shown = folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder
    program = shown / "submissions" / "student" / "01.py"
    refactor([program], folder, as_json=as_json, flags=options.ClassmateFlags(**vars(flags)))
