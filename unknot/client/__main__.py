"""`unknot-client`: the commands that a student needs, on any system with Python."""

import argparse
import sys
from pathlib import Path

from . import terminal
from .connection import ClientError
from .keys import saved_keys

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
            add("-n", type=int, help="Samples a prompt.")
            add("--seed", metavar="N", type=int, help="The sampling seed.")
        if name == "repair":
            add("--level", choices=["test", "where", "kind", "patch"], help="Show no more.")
            add("--allow-rewrite", action="store_true", help="Let --write save mostly new code.")
    return parser


def _run(given: argparse.Namespace) -> int:
    url = given.server or next(reversed(saved_keys()), None)
    if not url:
        raise ClientError(400, "run `unknot-client login URL` first, or give --server URL")
    if given.command == "login":
        return terminal.login(url)
    client = terminal.connect(url)
    if given.command == "assignments":
        return terminal.list_assignments(client)
    body = terminal.assignment_named(given.assignment) | terminal.choices(vars(given))
    flags = given.json, given.write, given.allow_rewrite
    return terminal.run_command(client, terminal.Command(given.command, given.files, body, *flags))


def main() -> int:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        return _run(_parser().parse_args())
    except ClientError as error:
        return terminal.complain(error)
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
