"""`--server` and `unknot login`: a server does the work, so no jail or model is needed here."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from unknot.cli.options import option
from unknot.core.errors import InputError

if TYPE_CHECKING:
    from unknot.client import Client

Server = Annotated[
    str | None,
    option(
        "--server", "URL", "Let this Unknot server do it. -a may then name one of its assignments."
    ),
]
_USED_HERE = ("files", "before", "after", "assignment", "as_json", "write", "allow_rewrite")
_LIMITS = ["time_limit", "memory_limit"]
_NOT_SENT = {"title", "hidden", "release", "before_release", "hint_level", "show_rewrites"}
_NOT_SENT |= {"review", "practice"}


def login(url: Annotated[str, typer.Argument(metavar="URL", help="An Unknot server.")]) -> None:
    """Ask for your key, and save it for --server."""
    from unknot.client import terminal

    with _errors_as_statuses():
        terminal.login(url)


def or_on_a_server(command: Callable[..., None]) -> Callable[..., None]:
    """`command` with the option --server. Its name is a kind of job."""
    signature = inspect.signature(command)

    @wraps(command)
    def either(*, server: str | None = None, **given: Any) -> None:
        if server is None:
            return command(**given)
        changed = {k: v for k, v in given.items() if v != signature.parameters[k].default}
        with _errors_as_statuses():
            raise typer.Exit(_on_server(server, command.__name__, changed))

    added = inspect.Parameter(
        "server", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Server
    )
    either.__signature__ = signature.replace(parameters=[*signature.parameters.values(), added])  # type: ignore[attr-defined]
    either.__annotations__ = {**command.__annotations__, "server": Server}
    return either


def _on_server(url: str, kind: str, given: Mapping[str, Any]) -> int:
    from unknot.client import terminal

    usable = {*_USED_HERE, *terminal.CHOICES}
    if kind != "repair":  # elsewhere, --level is the course's level of Python
        usable.remove("level")
    for name, value in given.items():
        if value and name not in usable:
            raise InputError(f"the option for {name.replace('_', ' ')} does not go with --server")
    if "assignment" not in given:
        raise InputError("--server needs an assignment; give -a")
    client = terminal.connect(url)
    body = _task(client, given["assignment"]) | terminal.choices(given)
    files = given.get("files") or [given["before"], given["after"]]
    flags = (name in given for name in ("as_json", "write", "allow_rewrite"))
    return terminal.run_command(client, terminal.Command(kind, files, body, *flags))


def _task(client: "Client", named: Path) -> dict[str, object]:
    """The server's assignment wins over a folder of its name, which is where students work."""
    from unknot.client.terminal import assignment_named

    name = named.as_posix()
    offered = ((each.name, f"{each.course}/{each.name}") for each in client.assignments())
    if named.is_dir() and not any(name in names for names in offered):
        return _own_tests(named)
    return assignment_named(name)


def _own_tests(folder: Path) -> dict[str, object]:
    """Every setting that can change an answer is sent, and the server names one that it lacks."""
    from unknot.course.folder import load_assignment

    found = load_assignment(folder)
    if not found.is_plain or found.starter:
        raise InputError(f"{folder} is more than plain tests; upload it to the server instead")
    rules = found.settings.model_dump(mode="json", exclude=_NOT_SENT, exclude_defaults=True)
    limits = {name: rules.pop(name) for name in _LIMITS if name in rules}
    tests = [{test.kind.value: test.given, "output": test.expected} for test in found.tests]
    return {"tests": tests, "rules": rules, **limits}


@contextmanager
def _errors_as_statuses() -> Iterator[None]:
    from unknot.client import ClientError, terminal

    try:
        yield
    except ClientError as error:
        raise typer.Exit(terminal.complain(error)) from error
