"""`unknot-client`: the commands that a student needs, on any system with Python."""

import argparse
import sys
from pathlib import Path

from . import gradescope, terminal
from .client import Client
from .connection import ClientError
from .keys import key_for, saved_keys

_COMMANDS = {
    "refactor": "Suggest a simpler version of programs that pass their tests.",
    "repair": "Give hints towards a fix for programs that fail.",
    "judge": "Run programs on an assignment's tests.",
    "verify": "Look for an input on which two programs behave differently.",
}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="unknot-client",
        description="Talks to your course's Unknot server.",
        epilog="Exit status: 0 done, 1 the answer is no, 2 bad input, 3 no working server.",
    )
    parser.set_defaults(
        write=False, allow_rewrite=False, n=None, seed=None, sources=None, level=None
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    server = argparse.ArgumentParser(add_help=False)
    server.add_argument("--server", metavar="URL", help="That of the last login by default.")
    commands.add_parser("login", help="Save your key.").add_argument("server", metavar="URL")
    commands.add_parser("assignments", parents=[server], help="List your assignments.")
    for name, about in _COMMANDS.items():
        add = commands.add_parser(name, parents=[server], help=about).add_argument
        add("files", metavar="FILE", type=Path, nargs=2 if name == "verify" else "+")
        add("-a", "--assignment", metavar="NAME", required=True, help="NAME or COURSE/NAME.")
        add("--json", action="store_true", help="Print one JSON object a line.")
        if name in ("refactor", "repair"):
            add("--write", action="store_true", help="Save over FILE, and keep FILE.orig.")
            add("--sources", metavar="LIST", help="Some of model,rules,peers.")
            add("--reveal", action="store_true", default=None, help="Show what practice hides.")
            add("-n", type=int, help="Samples a prompt.")
            add("--seed", metavar="N", type=int, help="The sampling seed.")
        if name == "repair":
            add("--level", choices=["test", "where", "kind", "patch"], help="Show no more.")
            add("--allow-rewrite", action="store_true", help="Let --write save mostly new code.")
    about = "Add advice to a Gradescope autograder's results, with no effect on the score."
    add = commands.add_parser("gradescope", parents=[server], help=about).add_argument
    add("files", metavar="FILE", type=Path, nargs="*", help="The student's programs.")
    add("-a", "--assignment", metavar="NAME", help="NAME or COURSE/NAME.")
    add("--advice", metavar="FILE", type=Path, help="From `unknot feedback`, in place of a server.")
    add("--results", metavar="FILE", type=Path, default=gradescope.RESULTS, help="%(default)s")
    add("--sources", metavar="LIST", help="Some of model,rules,peers.")
    add("--timeout", metavar="SECONDS", type=float, default=120, help="120 by default.")
    return parser


def _server(given: argparse.Namespace) -> str:
    if not (url := given.server or next(reversed(saved_keys()), None)):
        raise ClientError(400, "run `unknot-client login URL` first, or give --server URL")
    return str(url)


def _body(given: argparse.Namespace) -> dict[str, object]:
    return terminal.assignment_named(given.assignment) | terminal.choices(vars(given))


def _gradescope(given: argparse.Namespace) -> int:
    """Whatever goes wrong, the autograder's results stay as they are."""
    if bool(given.advice) == bool(given.files) or (given.files and not given.assignment):
        raise ClientError(400, "give either the student's files and -a, or --advice")
    results = gradescope.read_results(given.results)
    if given.advice:
        advice = gradescope.prepared_advice(given.advice)
    else:
        client = Client(url := _server(given), key_for(url), given.timeout)
        advice = gradescope.served_advice(client, given.files, _body(given), given.timeout)
    gradescope.add_advice(given.results, results, advice)
    return 0


def _run(given: argparse.Namespace) -> int:
    if given.command == "gradescope":
        return _gradescope(given)
    if given.command == "login":
        return terminal.login(_server(given))
    client = terminal.connect(_server(given))
    if given.command == "assignments":
        return terminal.list_assignments(client)
    body = _body(given)
    flags = given.json, given.write, given.allow_rewrite
    return terminal.run_command(client, terminal.Command(given.command, given.files, body, *flags))


def main(arguments: list[str] | None = None) -> int:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        return _run(_parser().parse_args(arguments))
    except ClientError as error:
        return terminal.complain(error)
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
