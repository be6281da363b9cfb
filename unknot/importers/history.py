"""One author's attempts: merging new ones into those that the course already has.

The files in the course say what is there; the ledger only says when each was made. So an import
that was killed after writing the ledger, or a folder that was deleted, mends itself.
"""

import hashlib
import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from unknot.core.writing import private_folder
from unknot.importers.export import entries, natural
from unknot.importers.records import ImportedAttempt

Files = Mapping[str, bytes]

_NUMBERED = re.compile(r"[0-9]+(\.py)?")


class HistoryEntry(NamedTuple):
    when: float
    given: str
    """Fingerprint of the program as it was handed in."""
    stored: str
    """Fingerprint of the program with pseudonyms."""


@dataclass(frozen=True)
class Merged:
    entries: Sequence[HistoryEntry]
    programs: Sequence[Files]
    added: int


def fingerprint(files: Files) -> str:
    """The same for any line ends, byte order mark or, if there is one file, file name."""
    total = hashlib.sha256()
    for name, data in sorted(files.items()):
        text = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        total.update(ascii((name if len(files) > 1 else "", len(text))).encode() + text)
    return total.hexdigest()[:32]


def merge(
    folder: Path,
    ledger: Sequence[HistoryEntry],
    attempts: Sequence[ImportedAttempt],
    scrub: Callable[[ImportedAttempt], Files],
) -> Merged:
    there = [read_attempt(path) for path in _numbered(folder)]
    programs = {fingerprint(files): files for files in there}
    timeline = _with_strays([entry for entry in ledger if entry.stored in programs], [*programs])
    stored = {entry.given: entry.stored for entry in timeline}
    seen = {(entry.when, entry.given) for entry in timeline}
    latest = max((entry.when for entry in timeline), default=0.0)
    for attempt in attempts:
        given = fingerprint(attempt.files)
        if given in stored and (attempt.when is None or (attempt.when, given) in seen):
            continue
        if given not in stored:
            files = scrub(attempt)
            stored[given] = fingerprint(files)
            programs.setdefault(stored[given], files)
        entry = HistoryEntry(latest if attempt.when is None else attempt.when, given, stored[given])
        _place(entry, timeline)
        seen.add((entry.when, given))
        latest = max(latest, entry.when)
    timeline.sort(key=lambda entry: entry.when)
    added = max(0, len(timeline) - len(there))
    return Merged(timeline, [programs[entry.stored] for entry in timeline], added)


def is_an_earlier_one(attempt: ImportedAttempt, merged: Merged) -> bool:
    """With no date, nothing tells an old export from a student who went back to an old text."""
    known = [entry.given for entry in merged.entries if entry.given]
    return attempt.when is None and fingerprint(attempt.files) in set(known) - set(known[-1:])


def write(merged: Merged, old: Path, new: Path) -> None:
    """Writes the whole of the author's folder `old`, as it is to be, to `new`."""
    numbered = {path.name for path in _numbered(old)}
    if old.is_dir():
        shutil.copytree(old, new, True, lambda at, _: numbered if at == str(old) else ())
    private_folder(new.parent)
    new.mkdir(exist_ok=True)
    for number, files in enumerate(merged.programs, 1):
        for name, data in files.items():
            path = new / f"{number:02}.py"
            if len(files) > 1:
                path = new / f"{number:02}" / name
                path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
    for path in (new, *new.rglob("*")):
        if not path.is_symlink():
            path.chmod(path.stat().st_mode & 0o700)


def _with_strays(timeline: list[HistoryEntry], on_disk: list[str]) -> list[HistoryEntry]:
    """A file that the ledger does not know, edited or put there by hand, keeps its place."""
    known = {entry.stored: entry for entry in reversed(timeline)}
    before = None
    for stored in on_disk:
        if stored not in known:
            known[stored] = HistoryEntry(before.when if before else 0.0, "", stored)
            timeline.insert(timeline.index(before) + 1 if before else 0, known[stored])
        before = known[stored]
    return timeline


def _place(entry: HistoryEntry, timeline: list[HistoryEntry]) -> None:
    for index, other in enumerate(timeline):
        if not other.given and other.stored == entry.stored:  # its ledger was lost
            del timeline[index]
            break
    timeline.append(entry)


def _numbered(folder: Path) -> list[Path]:
    paths = (path for path in entries(folder) if _NUMBERED.fullmatch(path.name))
    return sorted(paths, key=natural)


def read_attempt(path: Path) -> Files:
    if path.is_file():
        return {path.name: path.read_bytes()}
    files = (file for file in path.rglob("*") if file.is_file() and "__pycache__" not in file.parts)
    return {str(file.relative_to(path)): file.read_bytes() for file in files}
