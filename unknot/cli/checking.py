"""`unknot metrics`, `judge` and `verify`: the commands that need no model."""

from pathlib import Path
from typing import Annotated

import typer

from unknot.cli import options
from unknot.cli.options import Exit, open_runtime, say, say_json


def metrics(files: options.Files, as_json: options.AsJson = False) -> None:
    """Measure programs' complexity and size."""
    from unknot.cli.files import for_each
    from unknot.core.source import Source
    from unknot.program.metrics import Metrics, measure

    def show(file: Path, found: Metrics) -> bool:
        if as_json:
            say_json(found, file=str(file))
        else:
            say("".join(f"{value:>10}" for value in vars(found).values()) + f"  {file}")
        return True

    if not as_json:
        say(
            "".join(f"{h:>10}" for h in ("CC", "cognitive", "lines", "tokens", "chars", "comments"))
        )
    for_each(files, lambda file: measure(Source.read(file).code), show, threads=1)


def judge(
    files: options.Files,
    assignment: options.AssignmentFolder,
    every: Annotated[
        bool, typer.Option("--all", help="Report every test, as is done for test files anyway.")
    ] = False,
    as_json: options.AsJson = False,
    profile: options.Profile = None,
    config: options.Config = None,
) -> None:
    """Run programs, each a file or a folder of modules, on an assignment's tests, in the jail."""
    from unknot.cli.files import for_each
    from unknot.cli.reports import judgement_text
    from unknot.core.errors import SourceError
    from unknot.core.source import Source
    from unknot.course.folder import load_assignment
    from unknot.course.submission import programs
    from unknot.sandbox.judge import Judgement, Verdict

    def work(file: Path) -> Judgement:
        try:
            program = programs(task, file)[0]
            referee = runtime.judge_for(program.assignment)
            run = referee.report if every or task.has_suites else referee.judge
            return run(Source.read(program.file).code)
        except SourceError as error:
            return Judgement(Verdict.SYNTAX_ERROR, str(error))

    def show(file: Path, judgement: Judgement) -> bool:
        if as_json:
            say_json(judgement, file=str(file))
        else:
            say(f"{file}: {judgement_text(judgement)}")
        return judgement.accepted

    with open_runtime(profile, config) as runtime:
        task = load_assignment(assignment)
        runtime.judge_for(task)  # a jail that cannot be had is said once
        for_each(files, work, show, threads=2 * runtime.settings.sandbox.workers)


def verify(
    before: Annotated[Path, typer.Argument(metavar="BEFORE", help="The original program.")],
    after: Annotated[Path, typer.Argument(metavar="AFTER", help="Its new version.")],
    assignment: options.AssignmentFolder,
    as_json: options.AsJson = False,
    profile: options.Profile = None,
    config: options.Config = None,
) -> None:
    """Look for an input on which two programs behave differently."""
    from unknot.cli.reports import verification_text
    from unknot.core.source import Source
    from unknot.course.folder import load_assignment
    from unknot.course.submission import changed
    from unknot.gate.verify import verify

    program, version = changed(load_assignment(assignment), before, after)
    codes = Source.read(program.file).code, Source.read(version).code
    with open_runtime(profile, config) as runtime:
        found = verify(*codes, runtime.judge_for(program.assignment))
    if as_json:
        say_json(found)
    else:
        say(verification_text(found))
    raise typer.Exit(Exit.DONE if found.same else Exit.NO)
