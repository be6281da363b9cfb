"""`unknot bundle`."""

from pathlib import Path
from typing import Annotated

import typer

from unknot.cli import options
from unknot.cli.options import say, say_json


def bundle(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="A new folder for the bundle.")
    ],
    adapters: Annotated[
        list[str] | None,
        typer.Option("--adapter", metavar="DIR", help="A LoRA adapter to take along. Repeatable."),
    ] = None,
    extras: Annotated[
        list[str] | None,
        typer.Option("--extra", metavar="NAME", help="postgres or cluster. Repeatable."),
    ] = None,
    as_json: options.AsJson = False,
    model: options.Model = None,
    profile: options.Profile = None,
    config: options.Config = None,
) -> None:
    """Gather wheels, model and adapters, with checksums, for a machine with no network."""
    from unknot.bundle.gather import make_bundle
    from unknot.cli.display import progress_line
    from unknot.core.limits import MIB
    from unknot.core.settings import load_settings

    engine = load_settings(profile, config, engine={"model": model}).engine
    with progress_line() as progress:
        made = make_bundle(output, engine, adapters or (), extras or (), progress)
    if as_json:
        return say_json(made)
    say(f"{made.folder}: {made.files} files, {made.bytes // MIB:,} MiB")
    say(f"SHA-256 of SHA256SUMS: {made.sha256}")
    say(f"Copy it to a {made.platform} machine, and run there:")
    return say(f"  python{made.python} {output.resolve().name}/install.py /opt/unknot")
