"""The folder that `unknot feedback` writes. A file from an earlier run may hold advice that has
been withheld since, so none stays."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal
from urllib.parse import quote, unquote

from pydantic import BaseModel

from unknot.core.errors import InputError
from unknot.core.files import read_record
from unknot.core.limits import MIB
from unknot.core.writing import check_replaceable, locked, private_folder, write_file
from unknot.feedback.formats.packing import OutputFile

_LIST = ".unknot-feedback.json"
_RAW = "surrogateescape"


class _Written(BaseModel):
    version: Literal[1] = 1
    files: list[tuple[str, str]] = []
    """Each file's assignment and path, quoted as in a URL, since a name need not be text."""


def check_output(folder: Path, course: Path) -> None:
    if folder.resolve().is_relative_to(course):
        raise InputError("feedback holds real names, so write it outside the course")
    if folder.is_file():
        raise InputError(f"{folder} is a file; -o names a folder")

    def is_own(_: Path) -> bool:
        shown = (path for path in folder.iterdir() if not path.name.startswith("."))
        return (folder / _LIST).exists() or not any(shown)

    check_replaceable(folder, is_own)


def replace_output(folder: Path, files: Mapping[str, Sequence[OutputFile]]) -> None:
    """`files` are by assignment. Other assignments' files stay, as do those that a user added."""
    with locked(private_folder(folder) / ".lock"):
        earlier = _read(folder)
        new = {(name, path) for name, some in files.items() for path, _ in some}
        _write(folder, earlier | new)  # first, so that a killed run leaves no file unlisted
        stale = {entry for entry in earlier if entry[0] in files} - new
        for _, path in stale:
            _remove(folder, path)
        for path, content in (file for some in files.values() for file in some):
            write_file(folder / path, content, private=True)
        _write(folder, (earlier - stale) | new)


def _remove(folder: Path, name: str) -> None:
    path, root = (folder / name).resolve(), folder.resolve()
    if root not in path.parents:
        return
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot delete {path}: {error.strerror}") from error
    with suppress(OSError):
        for parent in path.parents[: path.parents.index(root)]:
            parent.rmdir()


def _read(folder: Path) -> set[tuple[str, str]]:
    if not (folder / _LIST).exists():
        return set()
    listed = read_record(_Written, folder / _LIST, 64 * MIB).files
    return {(unquote(name, errors=_RAW), unquote(path, errors=_RAW)) for name, path in listed}


def _write(folder: Path, files: set[tuple[str, str]]) -> None:
    listed = [(quote(name, errors=_RAW), quote(path, errors=_RAW)) for name, path in sorted(files)]
    write_file(folder / _LIST, _Written(files=listed).model_dump_json() + "\n", private=True)
