"""Reads commits with git's plumbing, which runs no hook, filter or diff driver."""

import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from unknot.core.errors import InputError, LimitError
from unknot.explain.languages import language_of

MAX_COMMITS = 5000
_SECONDS = 60


@dataclass(frozen=True)
class Commit:
    id: str
    parent: str
    """Empty for a first commit."""
    author: str
    email: str
    subject: str


@dataclass(frozen=True)
class Blob:
    id: str
    size: int


@dataclass(frozen=True)
class Repository:
    folder: Path

    def commits(self, revisions: str) -> list[Commit]:
        """Oldest first. Merges are left out, as their work is in the commits that they merge."""
        options = ["--no-merges", "--reverse", "--topo-order", f"--max-count={MAX_COMMITS + 1}"]
        shape = "--format=%H%x00%P%x00%aN%x00%aE%x00%s"
        log = self._git("rev-list", *options, shape, "--end-of-options", revisions, "--")
        rows = [row.split("\0") for row in log.decode(errors="replace").split("\n") if "\0" in row]
        if len(rows) > MAX_COMMITS:
            raise LimitError(f"{revisions} has more commits than the limit of {MAX_COMMITS}")
        return [Commit(*row) for row in rows]

    def sources(self, commit: str) -> dict[str, Blob]:
        """Its Python and C++ files, below the folder that was given."""
        found = {}
        listed = self._git("ls-tree", "-r", "-l", "-z", commit) if commit else b""
        for row in listed.decode(errors="backslashreplace").split("\0")[:-1]:
            head, _, path = row.partition("\t")
            mode, _, blob, size = head.split()
            if mode.startswith("100") and language_of(path):
                if not size.isdigit():
                    raise InputError(f"the repository lacks {path}; clone it in full")
                found[path] = Blob(blob, int(size))
        return found

    def read(self, blobs: Sequence[Blob]) -> list[bytes]:
        wanted = "".join(f"{blob.id}\n" for blob in blobs).encode()
        data = self._git("cat-file", "--batch", given=wanted) if blobs else b""
        found, at = [], 0
        for blob in blobs:
            start = data.index(b"\n", at) + 1
            found.append(data[start : start + blob.size])
            at = start + blob.size + 1
        return found

    def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        # A student's repository may name a program as its file monitor, or as a way to a remote.
        command = ["git", "-C", str(self.folder), "-c", "core.fsmonitor=false", *arguments]
        offline = os.environ | {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1"}
        try:
            done = subprocess.run(
                command, input=given, capture_output=True, env=offline, timeout=_SECONDS
            )
        except FileNotFoundError as error:
            raise InputError("git is not installed") from error
        except subprocess.TimeoutExpired as error:
            raise LimitError(f"git took longer than the limit of {_SECONDS} s") from error
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
            raise InputError(f"git: {cause[:400]}")
        return done.stdout
