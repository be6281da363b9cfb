"""The hidden folder beside an adapter's place, in which it is made. A run resumes from it."""

import fcntl
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from unknot.core.errors import InputError
from unknot.finetune import storing
from unknot.finetune.job import JOB, TrainingJob
from unknot.peers.consent import among

_AUTHORS, _LOCK = "authors.txt", "lock"


def workspace_of(place: Path) -> Path:
    return place.with_name(f".{place.name}.run")


@contextmanager
def workspace(place: Path, job: TrainingJob, authors: Iterable[str]) -> Iterator[Path]:
    """What another job left there is cleared. It is deleted once the work succeeds."""
    folder = workspace_of(place)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds students' code
        lock = (folder / _LOCK).open("w")
    except OSError as error:
        raise InputError(f"cannot write {folder}: {error.strerror}") from error
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another run is making {place}") from None
        if not (folder / JOB).exists() or storing.load(TrainingJob, folder / JOB) != job:
            for path in set(folder.iterdir()) - {folder / _LOCK}:
                (shutil.rmtree if path.is_dir() else Path.unlink)(path)
        storing.write(folder / _AUTHORS, "\n".join(authors))
        storing.save(job, folder / JOB)
        yield folder
        shutil.rmtree(folder)


def discard_runs(parent: Path, author: str) -> None:
    """Deletes the unfinished runs in `parent` that hold this author's code."""
    for file in parent.glob(f".*.run/{_AUTHORS}"):
        if among(file.read_text("utf-8").splitlines(), [author]):
            shutil.rmtree(file.parent)
