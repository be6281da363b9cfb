"""`unknot serve`, `unknot doctor` and `unknot selftest`."""

from pathlib import Path
from textwrap import indent
from typing import Annotated

import typer

from unknot.cli import options
from unknot.cli.administering import course_flags
from unknot.cli.options import Exit, option, say, say_json
from unknot.core.check import Check


def serve(
    host: Annotated[str | None, option("--host", "ADDRESS", "127.0.0.1 by default.")] = None,
    port: Annotated[int | None, option("--port", "N", "8080 by default.")] = None,
    course: Annotated[
        list[Path] | None, option("--course", "DIR", "A course to offer. Repeatable.")
    ] = None,
    *,
    flags: options.ClassmateFlags,
) -> None:
    """Serve the web page and the HTTP API. With the gpu profile, also start and watch vLLM."""
    from unknot.serving.server import serve

    server = {"host": host, "port": port, **course_flags(course)}
    serve(flags.settings(server=server, repair={"sources": flags.sources}))


def doctor(as_json: options.AsJson = False, *, flags: options.EngineFlags) -> None:
    """Check the jail, the model, the GPU and memory, and name the cure for each failure."""
    from unknot.engine.checks import check_engine
    from unknot.sandbox.checks import check_sandbox

    settings = flags.settings()
    checks = [*check_sandbox(settings.sandbox), *check_engine(settings.engine)]
    passed = [_show(check, as_json) for check in checks]
    raise typer.Exit(Exit.DONE if all(passed) else Exit.BROKEN)


def selftest(
    programs: Annotated[
        int | None, option("--programs", "N", "To refactor: one full load by default.", min=1)
    ] = None,
    recipe: options.RecipeName = None,
    as_json: options.AsJson = False,
    *,
    flags: options.ModelFlags,
) -> None:
    """Serve, refactor, train a few steps and serve the adapter, and give the speed of each."""
    from unknot.cli.display import progress_line
    from unknot.selftest import selftest

    passed = []
    with progress_line() as progress:
        for check in selftest(flags.settings(), programs, recipe, progress):
            progress("")
            passed.append(_show(check, as_json))
    raise typer.Exit(Exit.DONE if all(passed) else Exit.BROKEN)


def _show(check: Check, as_json: bool) -> bool:
    if as_json:
        say_json(check)
    else:
        text = f"{check.name}: {check.detail}\n{check.cure}".strip()
        say(("ok    " if check.ok else "FAIL  ") + indent(text, " " * 6).lstrip())
    return check.ok
