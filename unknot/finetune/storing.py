"""Reading and writing the files of a training run."""

import os
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from unknot.core.errors import InputError
from unknot.core.files import invalid, read_text
from unknot.core.limits import MIB

MAX_FILE_BYTES = 1024 * MIB


class Record(BaseModel):
    """Keys that it does not know are ignored, so a later version may add some."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


R = TypeVar("R", bound=Record)


def load(kind: type[R], path: Path) -> R:
    try:
        return kind.model_validate_json(read_text(path, MAX_FILE_BYTES))
    except ValidationError as error:
        raise invalid(path, error) from error


def save(record: Record, path: Path) -> None:
    write(path, record.model_dump_json(indent=2) + "\n")


def write(path: Path, text: str) -> None:
    """All at once, so that a kill leaves the old file or the new one."""
    draft = path.parent / f".{path.name}.{os.getpid()}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(text, "utf-8")
        draft.replace(path)
    except OSError as error:
        if draft.is_file():
            draft.unlink()
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def move(folder: Path, place: Path) -> None:
    try:
        folder.rename(place)
    except OSError as error:
        raise InputError(f"cannot write {place}: {error.strerror}") from error


def check_vacant(folder: Path) -> None:
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} exists already; choose another name, or delete it")


def check_writable(file: Path) -> None:
    """Before the long work whose result it is to hold."""
    nearest = next(folder for folder in file.absolute().parents if folder.exists())
    if file.is_dir() or not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"cannot write a file at {file}")
