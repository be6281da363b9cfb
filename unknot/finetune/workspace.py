"""The hidden folder beside an adapter's place, in which it is made. A run resumes from it."""

import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from unknot.core.writing import locked, private_folder, write_file
from unknot.finetune import storing
from unknot.finetune.job import JOB, TrainingSpec
from unknot.peers.consent import among

_AUTHORS, _LOCK = "authors.txt", "lock"


def workspace_of(place: Path) -> Path:
    return place.with_name(f".{place.name}.run")


@contextmanager
def workspace(place: Path, job: TrainingSpec, authors: Iterable[str]) -> Iterator[Path]:
    """What another job left there is cleared. It is deleted once the work succeeds."""
    folder = private_folder(workspace_of(place))
    with locked(folder / _LOCK, f"another run is making {place}"):
        if not (folder / JOB).exists() or storing.load(TrainingSpec, folder / JOB) != job:
            for path in set(folder.iterdir()) - {folder / _LOCK}:
                (shutil.rmtree if path.is_dir() else Path.unlink)(path)
        write_file(folder / _AUTHORS, "\n".join(sorted(authors)), private=True)
        storing.save(job, folder / JOB)
        yield folder
        shutil.rmtree(folder)


def discard_runs(parent: Path, authors: Collection[str]) -> None:
    """Deletes the unfinished runs in `parent` that hold these authors' code."""
    for file in parent.glob(f".*.run/{_AUTHORS}"):
        if among(file.read_text("utf-8").splitlines(), authors):
            shutil.rmtree(file.parent)
