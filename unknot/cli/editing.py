"""`unknot lsp`."""

from typing import Annotated

import typer

from unknot.cli import options
from unknot.core.errors import InputError


def lsp(
    server: Annotated[
        str | None,
        typer.Option(metavar="URL", help='Send "simplify" and "hint" to this Unknot server.'),
    ] = None,
    stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = True,
    sources: options.Sources = None,
    n: options.Samples = None,
    seed: options.Seed = None,
    model: options.Model = None,
    adapter: options.Adapter = None,
    engine_url: options.EngineUrl = None,
    profile: options.Profile = None,
    config: options.Config = None,
) -> None:
    """Run the language server, for an editor, on standard input and output."""
    from unknot.client import Client, ClientError
    from unknot.core.settings import load_settings
    from unknot.lsp.server import serve
    from unknot.lsp.tutors import LocalTutor, RemoteTutor

    if server:
        try:
            Client(server)
        except ClientError as error:
            raise InputError(str(error)) from error
        return serve(RemoteTutor(server))
    flags = options.model_flags(model, adapter, engine_url, n, seed, sources)
    flags["repair"] = flags["refactor"]
    return serve(LocalTutor(load_settings(profile, config, **flags)))
