"""Reading a student's Git repository as data: no program that it names is ever run."""

import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from unknot.core.errors import InputError, LimitError
from unknot.core.limits import MIB
from unknot.core.source import read_bytes

MAX_COMMITS = 5000
_MAX_OUTPUT_BYTES = 32 * MIB
_SECONDS = 60
_HASH = "[0-9a-f]{40}"
_FORMAT = "--format=%x00%H%x00%P%x00%aN%x00%aE%x00%s%x00%ct%x00"


@dataclass(frozen=True)
class GitCommit:
    id: str
    parent: str
    """Empty for a first commit."""
    author: str
    email: str
    subject: str
    time: int
    changes: dict[str, str | None] = field(default_factory=dict)
    """From `main_line`: each changed path's new blob; None where it is no longer a plain file."""


@dataclass(frozen=True)
class Blob:
    id: str
    size: int


@dataclass(frozen=True)
class GitRepository:
    folder: Path
    environment: Mapping[str, str]
    head: str = "HEAD"
    output_limit: float = float("inf")

    @classmethod
    def working_copy(cls, folder: Path) -> "GitRepository":
        """With its branch names and `.mailmap`, but no file monitor and no way to a remote."""
        return cls(folder, os.environ | {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1"})

    @classmethod
    def objects_only(cls, git_folder: Path, scratch: Path) -> "GitRepository":
        """For a repository from an archive. Git sees its objects from an empty repository of ours,
        and never its configuration, hooks, attributes or remotes."""
        git_folder, own = git_folder.resolve(), scratch / "git"
        _check_objects(git_folder / "objects")
        (own / "refs").mkdir(parents=True, exist_ok=True)
        (own / "HEAD").write_text("ref: refs/heads/none\n")
        (own / "shallow").write_text(_text(git_folder / "shallow"))
        environment = {
            "PATH": os.environ.get("PATH", os.defpath),
            "GIT_DIR": str(own),
            "GIT_OBJECT_DIRECTORY": str(git_folder / "objects"),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ALLOC_LIMIT": str(4 * _MAX_OUTPUT_BYTES),
        }
        return cls(own, environment, _head(git_folder), _MAX_OUTPUT_BYTES)

    def commits(self, revisions: str) -> list[GitCommit]:
        """Oldest first. Merges are left out, as their work is in the commits that they merge."""
        # Unlike `log`, `rev-list` heeds no configuration that runs a program.
        options = ("--no-merges", "--topo-order", "--end-of-options")
        return self._commits("rev-list", *options, revisions, "--")

    def main_line(self, *suffixes: str) -> list[GitCommit]:
        """The commits on the first-parent line that change such files. For `objects_only`."""
        options = ("--first-parent", "-m", "--root", "--raw", "-z", "--no-abbrev", "--no-renames")
        paths = (f":(icase)*{suffix}" for suffix in suffixes)
        return self._commits("log", *options, self.head, "--", *paths)

    def files(self, commit: str, wanted: Callable[[str], object]) -> dict[str, Blob]:
        """A commit's plain files, below the folder that was given."""
        found = {}
        listed = self._git("ls-tree", "-r", "-l", "-z", commit) if commit else b""
        for row in listed.decode(errors="backslashreplace").split("\0")[:-1]:
            head, _, path = row.partition("\t")
            mode, _, blob, size = head.split()
            if mode.startswith("100") and wanted(path):
                if not size.isdigit():
                    raise InputError(f"the repository lacks {path}; clone it in full")
                found[path] = Blob(blob, int(size))
        return found

    def read(self, blobs: Sequence[str]) -> list[bytes]:
        wanted = "".join(f"{blob}\n" for blob in blobs).encode()
        data = self._git("cat-file", "--batch=%(objectsize)", given=wanted) if blobs else b""
        found, at = [], 0
        for blob in blobs:
            start = data.index(b"\n", at) + 1
            if not (size := data[at : start - 1]).isdigit():
                raise InputError(f"the repository lacks the object {blob}; clone it in full")
            found.append(data[start : start + int(size)])
            at = start + int(size) + 1
        return found

    def _commits(self, command: str, *arguments: str) -> list[GitCommit]:
        listed = self._git(command, "--reverse", f"-{MAX_COMMITS + 1}", _FORMAT, *arguments)
        fields = iter(listed.split(b"\0"))
        commits: list[GitCommit] = []
        for first in (one.decode().strip() for one in fields):
            if first.startswith(":"):
                _, mode, _, blob, _ = first.split()
                path = next(fields).decode(errors="surrogateescape")
                commits[-1].changes[path] = blob if mode.startswith("100") else None
            elif first.isalnum():  # rev-list also prints a line `commit ID`
                parent, name, email, subject, time = (
                    next(fields).decode(errors="replace") for _ in range(5)
                )
                commits.append(GitCommit(first, parent, name, email, subject, int(time[:18] or 0)))
        if len(commits) > MAX_COMMITS:
            raise LimitError(f"there are more commits than the limit of {MAX_COMMITS}")
        return commits

    def _git(self, *arguments: str, given: bytes = b"") -> bytes:
        with tempfile.TemporaryFile() as output:
            try:
                done = subprocess.run(
                    ["git", "-C", str(self.folder), "-c", "core.fsmonitor=false", *arguments],
                    env=self.environment,
                    input=given,
                    stdout=output,
                    stderr=subprocess.PIPE,
                    timeout=_SECONDS,
                )
            except FileNotFoundError as error:
                raise InputError("git is not installed") from error
            except subprocess.TimeoutExpired as error:
                raise LimitError(f"git took longer than the limit of {_SECONDS} s") from error
            if done.returncode:
                cause = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
                raise InputError(f"git: {cause[:400]}")
            if output.tell() > self.output_limit:
                raise LimitError(f"larger than the limit of {self.output_limit // MIB} MiB")
            output.seek(0)
            return output.read()


def _check_objects(objects: Path) -> None:
    """Links and alternates would let a repository pass off the host's files as its own."""
    if os.path.lexists(objects / "info" / "alternates"):
        raise InputError("the repository borrows objects from another; clone it in full")
    for path in objects.rglob("*"):
        if path.is_symlink() or not (path.is_file() or path.is_dir()):
            raise InputError("the repository's objects hold a link or a special file")


def _head(folder: Path) -> str:
    head = _text(folder / "HEAD")
    if head.startswith("ref: "):
        branch = head.removeprefix("ref: ")
        packed = re.search(rf"^({_HASH}) {re.escape(branch)}$", _text(folder / "packed-refs"), re.M)
        head = _text(Path(f"{folder}/{branch}")) or (packed[1] if packed else "")
    if not re.fullmatch(_HASH, head):
        raise InputError("the repository has no commit on its current branch")
    return head


def _text(path: Path) -> str:
    """Empty unless `path` is a plain file that no link and no `..` leads to."""
    if not os.path.isfile(path) or path.resolve() != path:  # noqa: PTH113 (its name may be too long)
        return ""
    return read_bytes(path, _MAX_OUTPUT_BYTES).decode("ascii", "ignore").strip()
