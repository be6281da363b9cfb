"""Commands that a server runs, for `unknot --server` and for `unknot-client`.

Each returns the exit status: 0 done, 1 the answer is no, 2 bad input, 3 no working server.
"""

import getpass
import json
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from . import answers, modules, texts
from .answers import Job, Json
from .client import Client
from .connection import ClientError, base_url
from .keys import key_for, keys_file, save_key
from .programs import ProgramFile, is_notebook

CHOICES = ("n", "seed", "sources", "level", "reveal")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_ONE_FILES_FAULT = (400, 413, 422)
_STATUS_WIDTH = 60


@dataclass(frozen=True)
class _Kind:
    answer: type
    text: Callable[[Any], str]
    is_yes: Callable[[Any], bool]


_KINDS = {
    "refactor": _Kind(answers.Refactoring, texts.refactoring, lambda a: a.status != "input_fails"),
    "repair": _Kind(answers.Repair, texts.repair, lambda a: a.status != "failed"),
    "judge": _Kind(answers.Judgement, texts.judgement, lambda a: a.verdict == "accepted"),
    "verify": _Kind(answers.Verification, texts.verification, lambda a: a.same),
}


@dataclass(frozen=True)
class Command:
    """One command. For `verify`, `files` holds the two versions."""

    kind: str
    files: Sequence[Path]
    body: Mapping[str, object]
    """All of the request but the code."""
    as_json: bool = False
    write: bool = False
    allow_rewrite: bool = False


def connect(url: str) -> Client:
    return Client(url, key_for(url))


def login(url: str) -> int:
    url = base_url(url)
    try:
        key = getpass.getpass("Your key: ") if sys.stdin.isatty() else input()
    except EOFError:
        key = ""
    user = Client(url, key).user()
    save_key(url, key.strip())
    say(f"Signed in to {url} as {user}. The key is saved in {keys_file()}.")
    return 0


def list_assignments(client: Client) -> int:
    for each in client.assignments():
        say(f"{each.course}/{each.name}  {each.title}".rstrip())
    return 0


def assignment_named(name: str) -> dict[str, object]:
    """From NAME or COURSE/NAME."""
    course, _, assignment = name.strip("/").rpartition("/")
    return {"assignment": assignment} | ({"course": course} if course else {})


def choices(options: Mapping[str, Any]) -> dict[str, object]:
    """Those of a command's options that belong in the request."""
    given = {name: options[name] for name in CHOICES if options.get(name) is not None}
    if "sources" in given:
        given["sources"] = given["sources"].lower().replace(",", " ").split()
    return given


def run_command(client: Client, command: Command) -> int:
    """One bad file is named and stops no other."""
    if command.kind == "verify":
        before, after = (_read(file).program(client) for file in command.files)
        beside = modules.beside(command.files[0])
        return _show(command, _run(client, command, before=before, after=after, **beside), {})
    status = 0
    for file in command.files:
        try:
            status = max(status, _one_program(client, command, file))
        except ClientError as error:
            if error.status not in _ONE_FILES_FAULT:
                raise
            status = max(status, complain(error, f"{file}: "))
    return status


def complain(error: ClientError, about: str = "") -> int:
    cure = "; save yours with the `login` command, or set UNKNOT_KEY" if error.status == 401 else ""
    say(f"unknot: {about}{error}{cure}", sys.stderr)
    return 2 if 300 <= error.status < 500 and error.status != 429 else 3


def say(text: str, file: TextIO | None = None) -> None:
    """Students' text must not steer the terminal."""
    print(_CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text), file=file, flush=True)


def _read(file: Path) -> ProgramFile:
    try:
        return ProgramFile.read(file)
    except ClientError as error:
        raise ClientError(error.status, f"{file}: {error}") from error


def _one_program(client: Client, command: Command, path: Path) -> int:
    """A folder's modules are read again for each, since the one before may have been saved."""
    if not path.is_dir():
        return _one_file(client, command, path, modules.beside(path))
    names = [*modules.in_folder(path)][: 1 if command.kind == "judge" else None]
    return max(
        _one_file(client, command, path / name, modules.among(name, modules.in_folder(path)))
        for name in names
    )


def _one_file(client: Client, command: Command, file: Path, beside: Mapping[str, object]) -> int:
    program = ProgramFile.read(file)
    result = _run(client, command, code=program.program(client), **beside)
    status = _show(command, result, {"file": str(file)})
    if not (command.write and (result["status"] == "repaired" or result.get("steps"))):
        return status
    if not result["code"]:
        say(f"{file} is left as it is: the course gives hints, and not the fix.", sys.stderr)
        return status
    if result.get("rewrite") and not command.allow_rewrite:
        why = "the fix is mostly new code. To save it anyway, add --allow-rewrite."
        say(f"{file} is left as it is: {why}", sys.stderr)
        return 1
    code = result["code"]
    copy = program.replace(client.as_notebook(program.code, code) if is_notebook(file) else code)
    say(f"Saved {file}. Your program is kept as {copy}.", sys.stderr)
    return status


def _run(client: Client, command: Command, **codes: object) -> Json:
    def watch(job: Job | None) -> None:
        if sys.stderr.isatty():  # with no escape codes, which an old Windows console prints
            text = _CONTROLS.sub("", texts.progress(job))[:_STATUS_WIDTH] if job else ""
            print(text.ljust(_STATUS_WIDTH), end="\r", file=sys.stderr, flush=True)

    try:
        return client.run(command.kind, {**command.body, **codes}, watch)
    finally:
        watch(None)


def _show(command: Command, result: Json, about: dict[str, str]) -> int:
    kind = _KINDS[command.kind]
    answer: object = answers.decode(kind.answer, result)
    text = ": ".join([*about.values(), kind.text(answer)])
    say(json.dumps(about | result) if command.as_json else text)
    if result.get("practice") and not command.as_json:
        say("Try it yourself first. For the answer, run unknot-client with --reveal.")
    return 0 if kind.is_yes(answer) else 1
