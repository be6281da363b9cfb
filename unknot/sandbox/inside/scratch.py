"""The files in the program's folder: putting them there, and finding what it has written."""

from __future__ import annotations

import os

HOME = "/tmp/"
LAID = 1_000_000_000  # a file with any other time of change is the program's work


def lay(files: dict[str, bytes]) -> None:
    for name, data in files.items():
        if "/" in name:
            os.makedirs(HOME + name.rpartition("/")[0], exist_ok=True)
        fd = os.open(HOME + name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        os.write(fd, data)
        os.utime(fd, (LAID, LAID))
        os.close(fd)


def written() -> dict[str, str]:
    """Each byte as one character."""
    return {name: _read(name, -1) for name, changed in _listing("").items() if changed}


def restore(shared: dict[str, bytes], own: dict[str, bytes], most: int) -> str:
    """Leaves only `shared`, as it was laid. Returns what had changed, as a literal."""
    os.chdir(HOME)
    found = _listing("")
    if not own and len(found) == len(shared) and found.keys() == shared.keys():  # noqa: SIM102
        if not any(found.values()):
            return ""
    changes: dict[str, str | None] = {name: None for name in (*shared, *own) if name not in found}
    changes |= {name: _read(name, most) for name, changed in found.items() if changed}
    for name, changed in found.items():
        if name.endswith("/"):
            os.rmdir(HOME + name)
        elif changed or name in own:
            os.unlink(HOME + name)
    lay({name: data for name, data in shared.items() if name in changes or name in own})
    return repr(dict(sorted(changes.items()))) if changes else ""


def _listing(folder: str) -> dict[str, bool]:
    """Whether each file is new or changed. An empty folder is listed too."""
    found: dict[str, bool] = {}
    for name in os.listdir(HOME + folder):
        if name != "__pycache__":
            status = os.lstat(HOME + folder + name)
            if status.st_mode & 0o170000 == 0o040000:
                found |= _listing(f"{folder}{name}/") or {f"{folder}{name}/": False}
            else:
                found[folder + name] = status.st_mtime != LAID
    return found


def _read(name: str, most: int) -> str:
    try:
        with open(HOME + name, "rb") as file:
            return file.read(most).decode("latin-1")
    except OSError:
        return ""
