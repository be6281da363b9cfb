"""Reading and writing the files of a training run."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict

from unknot.core.errors import InputError
from unknot.core.files import read_record
from unknot.core.limits import MIB
from unknot.core.writing import write_file

MAX_FILE_BYTES = 1024 * MIB


class Record(BaseModel):
    """Keys that it does not know are ignored, so a later version may add some."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


R = TypeVar("R", bound=Record)


def load(kind: type[R], path: Path) -> R:
    return read_record(kind, path, MAX_FILE_BYTES)


def save(record: Record, path: Path) -> None:
    """Records hold students' code or names, so only their owner may read them."""
    write_file(path, record.model_dump_json(indent=2) + "\n", private=True)


def move(folder: Path, place: Path) -> None:
    try:
        folder.rename(place)
    except OSError as error:
        raise InputError(f"cannot write {place}: {error.strerror}") from error


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """Gives the path of a draft to make, which becomes `folder` if the block succeeds."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".unknot-") as scratch:
            yield (draft := Path(scratch, "draft"))
            draft.rename(folder.resolve())
    except OSError as error:
        raise InputError(f"cannot write {folder}: {error}") from error


def check_vacant(folder: Path) -> None:
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} exists already; choose another name, or delete it")
