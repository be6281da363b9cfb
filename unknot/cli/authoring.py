"""`unknot init`, `record`, `check` and `level`: an instructor's commands."""

from pathlib import Path
from typing import Annotated, NoReturn

import typer

from unknot.cli.options import (
    AsJson,
    Config,
    Exit,
    Profile,
    choice,
    open_runtime,
    option,
    say,
    say_json,
)

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="An assignment.")]
Folders = Annotated[list[Path], typer.Argument(metavar="DIR...", help="Assignments.")]
Inputs = Annotated[
    list[Path] | None, option("--input", "FILE", "A sample of standard input. May be repeated.")
]
Calls = Annotated[
    list[str] | None, option("--call", "EXPR", "A sample call, as 'f([1, 2])'. May be repeated.")
]
LevelName = Annotated[
    str | None, option("--level", "NAME", "loops-and-ifs, built-ins, comprehensions or anything.")
]


def init(
    folder: Folder,
    reference: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your solution, to copy in.")
    ] = None,
    starter: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The code that students start from.")
    ] = None,
    level: LevelName = None,
    as_json: AsJson = False,
    profile: Profile = None,
    config: Config = None,
) -> None:
    """Start an assignment, or add settings to a folder of tests. Nothing is overwritten.

    In a course's repository it writes nothing, and says which exercises are ready.
    """
    from shlex import quote

    from unknot.authoring.starting import start
    from unknot.authoring.surveying import exercises
    from unknot.course.rules import Level

    found = [*exercises(folder)] if folder.is_dir() and not (reference or starter or level) else []
    if found and found != [folder]:
        _survey(found, as_json, profile, config)
    started = start(folder, reference, starter, choice(Level, level, "level") if level else None)
    if as_json:
        say_json(started, assignment=str(folder))
        return
    for name in started.created:
        say(f"created {folder / name}")
    name = quote(str(folder))
    if started.has_tests:
        say(f"Next: unknot check {name}")
    else:
        first = (
            "" if started.has_reference else f"save your solution as {folder / 'reference.py'}; "
        )
        say(f"Next: {first}unknot record {name} --input FILE   (or --call 'f(1, 2)')")


def _survey(
    folders: list[Path], as_json: bool, profile: str | None, config: Path | None
) -> NoReturn:
    from textwrap import indent

    from unknot.authoring.surveying import readiness
    from unknot.core.parallel import in_order

    ready = 0
    with open_runtime(profile, config) as runtime:
        for found in in_order(
            lambda each: readiness(each, runtime), folders, runtime.settings.sandbox.workers
        ):
            ready += found.ready
            if as_json:
                say_json(found)
                continue
            program = f" ({found.program})" if found.program else ""
            say(f"{'ready    ' if found.ready else 'not ready'}  {found.exercise}{program}")
            details = [found.reason, *(f"Not run: {each}" for each in found.left_out)]
            for line in filter(None, details):
                say(indent(line, " " * 11))
    if not as_json:
        say(f"{ready} of {len(folders)} exercises are ready.")
    raise typer.Exit(Exit.DONE if ready == len(folders) else Exit.NO)


def record(
    folder: Folder,
    inputs: Inputs = None,
    calls: Calls = None,
    most: Annotated[
        int, typer.Option(metavar="N", min=0, max=200, help="Generated tests to add at most.")
    ] = 20,
    update: Annotated[
        bool, typer.Option("--update", help="Also replace results that the reference contradicts.")
    ] = False,
    as_json: AsJson = False,
    profile: Profile = None,
    config: Config = None,
) -> None:
    """Write tests from reference.py and sample inputs, and add inputs that raise coverage.

    A file such as tests/01.in that has no 01.out yet is a sample too.
    """
    from unknot.authoring import recording
    from unknot.authoring.samples import read_samples

    samples = read_samples(inputs or [], calls or [])
    with open_runtime(profile, config) as runtime:
        done = recording.record(folder, samples, runtime, most, update)
    if as_json:
        say_json(done, assignment=str(folder))
        return
    for test in done.written:
        say(f"{test.name:<14}{_brief(test.input)} -> {_brief(test.output)}")
    say(f"Tests written: {len(done.written)}.")
    say("Not covered in reference.py:" if done.uncovered else "They cover all of reference.py.")
    for line in [*(f"  {gap}" for gap in done.uncovered), *done.notes]:
        say(line)


def _brief(text: str) -> str:
    line = text.removesuffix("\n").replace("\n", "\\n") or "(nothing)"
    return line if len(line) <= 48 else f"{line[:45]}..."


def check(
    folders: Folders, as_json: AsJson = False, profile: Profile = None, config: Config = None
) -> None:
    """Find what is wrong with assignments before students meet them. Exits with 1 on an error."""
    from textwrap import indent

    from unknot.authoring import checking
    from unknot.authoring.findings import Severity
    from unknot.cli.files import for_each

    def show(folder: Path, review: checking.Review) -> bool:
        if as_json:
            say_json(review, assignment=str(folder))
            return review.ok
        errors = sum(finding.severity is Severity.ERROR for finding in review.findings)
        counts = {"test": review.tests, "error": errors, "warning": len(review.findings) - errors}
        say(
            f"{folder}: "
            + ", ".join(f"{n} {word}{'' if n == 1 else 's'}" for word, n in counts.items())
        )
        for finding in review.findings:
            cure = indent(finding.cure, "    ")
            say(f"  {finding.severity}: {indent(finding.problem, '    ').lstrip()}\n{cure}")
        return review.ok

    with open_runtime(profile, config) as runtime:
        for_each(folders, lambda folder: checking.check(folder, runtime), show, threads=1)


def level(
    folders: Folders,
    write: Annotated[
        bool, typer.Option("--write", help="Add it to the first assignment's settings.")
    ] = False,
    as_json: AsJson = False,
    profile: Profile = None,
    config: Config = None,
) -> None:
    """Infer what a class has been taught from its accepted programs."""
    import tomlkit

    from unknot.authoring.inferring import infer_level
    from unknot.authoring.starting import add_keys

    with open_runtime(profile, config) as runtime:
        found = infer_level(folders, runtime)
    if as_json:
        say_json(found, assignment=str(folders[0]))
    else:
        say(f"# From the accepted programs of {found.students} students")
        say(tomlkit.dumps(found.as_settings()).rstrip())
    if write:
        path = add_keys(folders[0], found.as_settings())
        typer.echo(f"saved in {path}", err=True)
