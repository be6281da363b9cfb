"""Zip archives, which are checked whole before any of them is unpacked."""

import shutil
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO

from unknot.core.errors import InputError, LimitError
from unknot.core.limits import MIB

MAX_UNPACKED_BYTES = 2048 * MIB
MAX_ENTRIES = 500_000
MAX_DEPTH = 40

_UTF8_NAMES = 0x800
_ENCRYPTED = 0x1
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)


@contextmanager
def checked_zip(
    file: Path | IO[bytes], label: str, limit: int = MAX_UNPACKED_BYTES
) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(file) as archive:
            _check(archive.infolist(), label, limit)
            yield archive
    except (*_DAMAGE, ValueError, OSError) as error:
        raise InputError(f"cannot unpack {label}: {error}") from error


def member_path(member: zipfile.ZipInfo) -> PurePosixPath:
    name = member.filename
    if not member.flag_bits & _UTF8_NAMES:  # macOS and Ruby write UTF-8 without saying so
        name = name.encode("cp437", "replace").decode("utf-8", "surrogateescape")
    return PurePosixPath(name.replace("\\", "/"))


def unpack(file: Path, target: Path, limit: int) -> None:
    target.mkdir()
    with checked_zip(file, str(file), limit) as archive:
        for member in archive.infolist():
            path = target / member_path(member)
            if member.filename.endswith(("/", "\\")):
                path.mkdir(parents=True, exist_ok=True)
                continue
            if path.exists():
                raise InputError(f"{file} is refused: it holds {member.filename!r} twice")
            path.parent.mkdir(parents=True, exist_ok=True)
            with archive.open(member) as source, path.open("xb") as copy:
                shutil.copyfileobj(source, copy)


def _check(members: list[zipfile.ZipInfo], label: str, limit: int) -> None:
    if len(members) > MAX_ENTRIES:
        raise LimitError(f"{label} holds more entries than the limit of {MAX_ENTRIES:,}")
    # zipfile never yields more than a member's stated size, so the sum can be trusted.
    if sum(member.file_size for member in members) > limit:
        raise LimitError(f"{label} unpacks to more than the limit of {limit // MIB} MiB")
    for member in members:
        if fault := _fault(member):
            raise InputError(f"{label} is refused: {member.filename!r} {fault}")


def _fault(member: zipfile.ZipInfo) -> str:
    path = member_path(member)
    if path.is_absolute() or ".." in path.parts or PureWindowsPath(str(path)).is_absolute():
        return "leaves the folder that it is unpacked in"
    if stat.S_ISLNK(member.external_attr >> 16):
        return "is a link"
    if member.flag_bits & _ENCRYPTED:
        return "needs a password"
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile inflates the other methods in memory with no bound.
        return "is compressed by a method other than deflate; unpack the archive first"
    if len(path.parts) > MAX_DEPTH:
        return f"is nested deeper than the limit of {MAX_DEPTH} folders"
    return ""
