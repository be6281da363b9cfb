"""Prints docs/commands.md."""

import typer
from typer.main import get_command

from unknot.cli import app

HEAD = """\
# Commands

`--json` prints one JSON object a line, and nothing else, on standard output. Progress and errors go
to standard error. A file that cannot be used is named, and stops no other."""


def section(command, name: str, parent: typer.Context | None) -> str:
    context = typer.Context(command, parent, name, terminal_width=100, max_content_width=100)
    own = f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```"
    children = getattr(command, "commands", {}).items()
    return "\n\n".join([own, *(section(child, key, context) for key, child in children)])


print(HEAD, section(get_command(app), "unknot", None), sep="\n\n")
