"""`unknot packages`."""

from pathlib import Path
from typing import Annotated

import typer

from unknot.cli import options
from unknot.cli.options import Exit, option, say, say_json


def packages(
    course: Annotated[Path, typer.Argument(metavar="DIR", help="A course, or one assignment.")],
    more: Annotated[
        list[str] | None, option("--add", "NAME", "A further package, as pip names it. Repeatable.")
    ] = None,
    wheels: Annotated[
        Path | None, option("--wheels", "DIR", "Install from these files, with no network.")
    ] = None,
    as_json: options.AsJson = False,
    profile: options.Profile = None,
    config: options.Config = None,
) -> None:
    """Give the jail the packages that a course lists or imports, for all its assignments."""
    from unknot.authoring.installing import install_packages
    from unknot.core.settings import load_settings

    done = install_packages(course, load_settings(profile, config).sandbox, more or (), wheels)
    lines = {
        f"Installed for {course}": done.packages,
        "This Python has no wheels of these versions, so it got the newest": done.unpinned,
        "These lists of packages are not valid, and were not used": done.unread,
        "pip could not get": done.failed,
        "Also imported, and installed only with --add NAME": done.unknown,
    }
    if as_json:
        say_json(done)
    else:
        said = [f"{title}: {', '.join(names)}" for title, names in lines.items() if names]
        say("\n".join(said) or f"{course} needs no package.")
    raise typer.Exit(Exit.NO if done.failed or done.unread else Exit.DONE)
