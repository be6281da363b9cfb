"""Reading a student's Git repository as data.

Git is shown only the repository's objects, from an empty repository of ours. It never sees the
student's configuration, hooks, attributes or remotes, so there is no program for it to run.
"""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from unknot.core.errors import InputError, LimitError
from unknot.core.limits import MIB
from unknot.core.source import read_bytes
from unknot.importers.export import exact

MAX_COMMITS = 5000
_MAX_OUTPUT_BYTES = 32 * MIB
_SECONDS = 60
_HASH = "[0-9a-f]{40}"
_LOG = (
    "log --first-parent -m --root --reverse --raw -z --no-abbrev --no-renames "
    f"--max-count={MAX_COMMITS + 1} --format=%H%x00%ct%x00%an%x00%ae"
).split()


@dataclass(frozen=True)
class Commit:
    id: str
    time: int
    author: str
    email: str
    changes: Mapping[str, str | None]
    """The new blob of each changed path; None where it is no longer a plain file."""


def git_folder(folder: Path) -> Path | None:
    """Where a clone or a bare repository keeps its history."""
    inner = exact(folder, ".git") or folder
    return inner if exact(inner, "HEAD") and exact(inner, "objects") else None


class Repository:
    def __init__(self, folder: Path, scratch: Path) -> None:
        if not shutil.which("git"):
            raise InputError("git is not installed")
        _check_objects(folder / "objects")
        self.head = _head(folder)
        self._own = scratch / "git"
        (self._own / "refs").mkdir(parents=True, exist_ok=True)
        (self._own / "HEAD").write_text("ref: refs/heads/none\n")
        shallow = exact(folder, "shallow")
        self._environment = {
            "PATH": os.environ.get("PATH", os.defpath),
            "GIT_DIR": str(self._own),
            "GIT_OBJECT_DIRECTORY": str(folder / "objects"),
            "GIT_SHALLOW_FILE": str(shallow or self._own / "shallow"),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ALLOC_LIMIT": str(4 * _MAX_OUTPUT_BYTES),
        }
        self.blob = lru_cache(maxsize=128)(self._blob)

    def commits(self) -> list[Commit]:
        """The commits of the main line that change Python files or notebooks, oldest first."""
        log = self._git(*_LOG, self.head, "--", ":(icase)*.py", ":(icase)*.ipynb")
        commits = list(_commits(log))
        if len(commits) > MAX_COMMITS:
            raise LimitError(f"more commits than the limit of {MAX_COMMITS}")
        return commits

    def _blob(self, name: str) -> bytes:
        return self._git("cat-file", "blob", name)

    def _git(self, *arguments: str) -> bytes:
        with tempfile.TemporaryFile() as output:
            try:
                done = subprocess.run(
                    ["git", *arguments],
                    cwd=self._own,
                    env=self._environment,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=subprocess.PIPE,
                    timeout=_SECONDS,
                )
            except subprocess.TimeoutExpired as error:
                raise LimitError(f"git took longer than the limit of {_SECONDS} s") from error
            if done.returncode:
                cause = done.stderr.decode(errors="replace").strip()[-200:]
                raise InputError(f"git cannot read it: {cause}")
            if output.tell() > _MAX_OUTPUT_BYTES:
                raise LimitError(f"larger than the limit of {_MAX_OUTPUT_BYTES // MIB} MiB")
            output.seek(0)
            return output.read()


def _check_objects(objects: Path) -> None:
    """Links and alternates would let a repository pass off the host's files as its own."""
    if os.path.lexists(objects / "info" / "alternates"):
        raise InputError("the repository borrows objects from another; clone it in full")
    for folder, folders, files in os.walk(objects):
        if not all(exact(Path(folder), name) for name in folders + files):
            raise InputError("the repository's objects hold a link or a special file")


def _head(folder: Path) -> str:
    head = _text(folder, "HEAD")
    if head.startswith("ref: "):
        branch = head.removeprefix("ref: ")
        packed = re.search(rf"^({_HASH}) {re.escape(branch)}$", _text(folder, "packed-refs"), re.M)
        head = _text(folder, *branch.split("/")) or (packed[1] if packed else "")
    if not re.fullmatch(_HASH, head):
        raise InputError("the repository has no commit on its current branch")
    return head


def _text(folder: Path, *names: str) -> str:
    path = exact(folder, *names)
    return read_bytes(path, _MAX_OUTPUT_BYTES).decode(errors="replace").strip() if path else ""


def _commits(log: bytes) -> Iterator[Commit]:
    fields = iter(log.decode(errors="surrogateescape").split("\0"))
    commit, changes = None, dict[str, str | None]()
    for field in fields:
        if field.lstrip().startswith(":"):
            _, mode, _, blob, _ = field.split()
            changes[next(fields)] = blob if mode.startswith("100") else None
        elif field.strip():
            if commit:
                yield commit
            changes = {}
            time = int(next(fields)[:18] or 0)
            commit = Commit(field.strip(), time, next(fields), next(fields), changes)
    if commit:
        yield commit
