"""`unknot bundle`."""

from pathlib import Path
from typing import Annotated

from unknot.cli import options
from unknot.cli.options import option, say, say_json


def bundle(
    output: Annotated[Path, option("--output -o", "DIR", "A new folder for the bundle.")],
    adapters: Annotated[
        list[str] | None, option("--adapter", "DIR", "A LoRA adapter to take along. Repeatable.")
    ] = None,
    extras: Annotated[
        list[str] | None, option("--extra", "NAME", "postgres or cluster. Repeatable.")
    ] = None,
    courses: Annotated[
        list[Path] | None,
        option("--packages", "DIR", "A course whose packages to take. Repeatable."),
    ] = None,
    as_json: options.AsJson = False,
    *,
    flags: options.ModelFlags,
) -> None:
    """Gather wheels, model and adapters, with checksums, for a machine with no network."""
    from unknot.bundle.gather import make_bundle
    from unknot.cli.display import progress_line
    from unknot.core.limits import MIB

    engine = flags.settings().engine
    with progress_line() as progress:
        made = make_bundle(output, engine, adapters or (), extras or (), progress, courses or ())
    if as_json:
        return say_json(made)
    say(f"{made.folder}: {made.files} files, {made.bytes // MIB:,} MiB")
    say(f"SHA-256 of SHA256SUMS: {made.sha256}")
    say(f"Copy it to a {made.platform} machine, and run there:")
    return say(f"  python{made.python} {output.resolve().name}/install.py /opt/unknot")
