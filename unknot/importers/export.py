"""An export as a folder. Listings are streamed and links are never followed."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from unknot.core.errors import InputError
from unknot.importers.records import Event, Note, SkippedItem

_LITTER = frozenset({"__macosx", "__pycache__", "thumbs.db", "desktop.ini"})
_UNFIT = re.compile(r'^[.\s]+|[\x00-\x1f\x7f\ud800-\udfff/\\:*?"<>|]+')
_MAX_NAME_BYTES = 200


def is_litter(name: str) -> bool:
    """What an operating system or an editor leaves behind."""
    return name.startswith(".") or name.lower() in _LITTER


def entries(folder: Path | None, on_other: Callable[[Path], None] | None = None) -> Iterator[Path]:
    """Plain files and folders, in no order. Links, pipes and devices go to `on_other`."""
    if folder is None or not folder.is_dir():
        return
    with os.scandir(folder) as listing:
        for entry in listing:
            if is_litter(entry.name):
                continue
            if entry.is_file(follow_symlinks=False) or entry.is_dir(follow_symlinks=False):
                yield Path(entry.path)
            elif on_other:
                on_other(Path(entry.path))


def some_entries(folder: Path) -> list[Path]:
    """Enough to recognise a layout by, however large the folder is."""
    return list(islice(entries(folder), 200))


def exact(folder: Path | None, *names: str) -> Path | None:
    """The plain file or folder at `names` below `folder`, if no link leads there."""
    for name in names:
        if folder is None or name in ("", ".", "..") or "/" in name:
            return None
        folder = folder / name
        if os.path.islink(folder) or not (os.path.isdir(folder) or os.path.isfile(folder)):  # noqa: PTH112, PTH113, PTH114
            return None  # os.path, unlike pathlib, answers False for a name that is too long
    return folder


def find(folder: Path | None, *names: str) -> Path | None:
    """As `exact`, in any letter case."""
    for name in names:
        alike = (path for path in entries(folder) if path.name.lower() == name.lower())
        folder = exact(folder, name) or next(alike, None)
    return folder


def natural(name: object) -> str:
    """A sort key that puts 2 before 10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), str(name))


def folder_name(name: str) -> str:
    fit = _UNFIT.sub("_", name.strip())
    return fit.encode()[:_MAX_NAME_BYTES].decode(errors="ignore") or "assignment"


@dataclass(frozen=True)
class Export:
    root: Path
    name: str
    """The export's own name, which names the assignment when nothing else does."""
    report: Callable[[Event], None]
    scratch: Path
    assignment: str | None = None
    pattern: str | None = None
    """Which of a submission's files is the program."""

    @property
    def only_assignment(self) -> str:
        return self.assignment or folder_name(self.name)

    def choose(self, found: Collection[str]) -> dict[str, str]:
        """The course's name for each assignment to import, by its name in the export."""
        names = {name: folder_name(name or self.name) for name in sorted(found, key=natural)}
        if len(set(names.values())) < len(names):
            raise InputError("two assignments of the export would get the same folder name")
        if self.assignment is None or not names:
            return names
        chosen = [old for old, new in names.items() if new == self.assignment or len(names) == 1]
        if not chosen:
            some = ", ".join(list(names.values())[:10])
            raise InputError(
                f"the export holds {len(names)} assignments, and none is {self.assignment}; "
                f"leave out --assignment, or name one, such as: {some}"
            )
        return {chosen[0]: self.assignment}

    def entries(self, folder: Path | None) -> Iterator[Path]:
        return entries(folder, lambda path: self.skip(path, "a link or a special file"))

    def label(self, where: Path | str) -> str:
        if isinstance(where, Path) and where.is_relative_to(self.root):
            return self.name if where == self.root else str(where.relative_to(self.root))
        return str(where)

    def skip(self, where: Path | str, reason: object) -> None:
        self.report(SkippedItem(self.label(where), str(reason).replace(f"{self.root}/", "")))

    def note(self, where: Path | str, message: str) -> None:
        self.report(Note(self.label(where), message))
