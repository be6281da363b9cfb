"""Reading classmates' work from an assignment's folder."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from unknot.core.errors import InputError
from unknot.core.settings import PeersSettings
from unknot.core.source import Source
from unknot.course.assignment import Assignment
from unknot.course.collected import collected
from unknot.course.folder import module_submissions, submissions
from unknot.peers.classmates import Classmates, Peer
from unknot.peers.consent import among, opt_out_problem, opted_out

_LOADING = threading.Lock()


def classmates_for(assignment: Assignment, settings: PeersSettings) -> Classmates:
    """From the folder in the settings, which may be a whole course, or else the assignment's."""
    module = Path(assignment.program_path).name
    if settings.folder is None:
        return load_classmates(assignment.folder, (), module) if assignment.folder else Classmates()
    if not assignment.name:  # a request's own tests belong to no course
        return Classmates()
    folder = settings.folder.expanduser()
    folder = folder / assignment.name if (folder / assignment.name).is_dir() else folder
    if not (any(submissions(folder)) or any(module_submissions(folder, module))):
        raise InputError(f"{folder} holds no submissions/AUTHOR/01.py of {assignment.name}")
    return load_classmates(
        folder, opted_out(assignment.folder.parent) if assignment.folder else (), module
    )


def load_classmates(
    folder: Path, without: Iterable[str] = (), module: str = "main.py"
) -> Classmates:
    """All attempts, but for those of authors who opted out. Read again once a file changes.

    Of an attempt of several files, only `module` counts.
    """
    paths = [*submissions(folder), *module_submissions(folder, module)]
    if (sent := collected(folder)) and not opt_out_problem(folder.resolve().parent):
        paths += sent
    refused = [*without, *opted_out(folder.resolve().parent)]
    with _LOADING:
        everyone = _indexed(tuple(_stamps(paths)))
    return everyone.without(among(map(_author, paths), refused))


def read_peers(paths: Iterable[Path]) -> Iterator[Peer]:
    """One classmate's unreadable file stops nobody else."""
    for path in paths:
        with suppress(InputError):
            yield Peer(_author(path), Source.read(path).code)


def _author(path: Path) -> str:
    """A lone file lies in its author's folder. A module lies deeper."""
    homes = (each for each in path.parents if each.parent.name.lower() == "submissions")
    return next(homes, path.parent).name


def _stamps(paths: list[Path]) -> Iterator[tuple[Path, int, int]]:
    for path in paths:
        with suppress(OSError):
            status = path.stat()
            yield path, status.st_mtime_ns, status.st_size


@lru_cache(maxsize=16)
def _indexed(stamps: tuple[tuple[Path, int, int], ...]) -> Classmates:
    return Classmates(read_peers(path for path, _, _ in stamps))
