"""`unknot lsp`."""

from typing import Annotated

import typer

from unknot.cli.options import ProposerFlags, option
from unknot.core.errors import InputError


def lsp(
    server: Annotated[
        str | None, option("--server", "URL", 'Send "simplify" and "hint" to this Unknot server.')
    ] = None,
    stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = True,
    *,
    flags: ProposerFlags,
) -> None:
    """Run the language server, for an editor, on standard input and output."""
    from unknot.client import Client, ClientError
    from unknot.lsp.server import serve
    from unknot.lsp.tutors import LocalTutor, RemoteTutor

    if server:
        try:
            Client(server)
        except ClientError as error:
            raise InputError(str(error)) from error
        return serve(RemoteTutor(server))
    return serve(LocalTutor(flags.settings(repair=flags.table("refactor"))))
