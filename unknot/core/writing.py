"""Writing files so that a crash, a full disk or a second writer loses nothing."""

import os
import secrets
import stat
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from unknot.core.errors import InputError


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Gives an empty draft to write, which takes the place of `path` if the block succeeds.

    A link is followed, and a file that was there keeps its permissions. A `private` file, such
    as one with students' code or names, is for its owner only from its first byte.
    """
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.part")
    try:
        if target.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        if target.exists() and not target.is_file():  # such as /dev/stdout
            yield path
            return
        draft.touch(0o600 if private else 0o666, exist_ok=False)
        if target.exists() and not private:
            draft.chmod(stat.S_IMODE(target.stat().st_mode) | stat.S_IWUSR)
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())  # or a power cut could leave an empty file in its place
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_file(path: Path, content: str | bytes, *, private: bool = False) -> None:
    write_files({path: content}, private=private)


def write_files(files: Mapping[Path, str | bytes], *, private: bool = False) -> None:
    """None takes its place until all are written. Text is saved as UTF-8, and folders are made."""
    with ExitStack() as stack:
        for path, content in files.items():
            _make_folder(path.parent, 0o700 if private else 0o777)
            draft = stack.enter_context(replacing(path, private=private))
            draft.write_bytes(content.encode() if isinstance(content, str) else content)


def check_replaceable(path: Path, is_own: Callable[[Path], bool]) -> None:
    """An output may replace only an empty file or folder, or an earlier output of its kind.

    `is_own` says whether `path` is one. If it cannot read `path`, the answer is no.
    """
    with suppress(OSError, ValueError, LookupError, TypeError, InputError):
        if not (path.is_file() or path.is_dir()) or _is_empty(path) or is_own(path):
            return
    raise InputError(
        f"{path} exists and is not an earlier output of this command, so it is left as it is; "
        "choose another name"
    )


def private_folder(folder: Path) -> Path:
    """Makes a folder of Unknot's own for its owner only, also if it was there before."""
    _make_folder(folder, 0o700)
    with suppress(PermissionError):  # another user's, who has chosen to share it
        folder.chmod(0o700)
    return folder


@contextmanager
def locked(path: Path, busy: str | None = None) -> Iterator[None]:
    """Holds the lock file `path` against threads and processes, until this process ends at most.

    It waits for its turn, or with `busy` refuses at once with that message.
    """
    import filelock  # slow to import, and most commands lock nothing

    lock = filelock.FileLock(path, mode=0o600)
    try:
        lock.acquire(blocking=busy is None)
    except filelock.Timeout:
        raise InputError(busy) from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    try:
        yield
    finally:
        lock.release()


def _is_empty(path: Path) -> bool:
    return not (any(path.iterdir()) if path.is_dir() else path.stat().st_size)


def _make_folder(folder: Path, mode: int) -> None:
    try:
        folder.mkdir(mode, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {folder}: {error.strerror}") from error
