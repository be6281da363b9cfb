"""`unknot packages`: installs what a course needs, for the jail."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from unknot.core.errors import InputError
from unknot.core.settings import SandboxSettings
from unknot.core.writing import locked
from unknot.course.requirements import needs_of, requirement
from unknot.sandbox.environments import place_for


@dataclass(frozen=True)
class Installed:
    folder: str
    packages: tuple[str, ...]
    unpinned: tuple[str, ...]
    """Asked for in versions that this Python has no wheels for, and taken in the newest."""
    failed: tuple[str, ...]
    unknown: tuple[str, ...]
    """Imports that nothing was installed for."""
    unread: tuple[str, ...]


def install_packages(
    course: Path, settings: SandboxSettings, more: Sequence[str] = (), wheels: Path | None = None
) -> Installed:
    """Anew each time. With `wheels`, from that folder and with no network."""
    needs, place = needs_of(course), place_for(settings, course.resolve())
    wanted = _with(needs.requirements, more)
    place.parent.mkdir(parents=True, exist_ok=True)
    with locked(place.with_suffix(".lock")), tempfile.TemporaryDirectory(dir=place.parent) as work:
        (draft := Path(work, "new")).mkdir()
        source = ["--no-index", "--find-links", str(wheels)] if wheels else []
        python = ["--python", str(settings.python)] if settings.python else []
        got = _gather([*python, "install", *source, "--target", str(draft)], wanted)
        if place.exists():
            place.rename(Path(work, "old"))
        if got:
            shutil.rmtree(draft / "bin", ignore_errors=True)
            _open_to_all(draft)
            draft.rename(place)
    failed = [each for each in wanted if not {each, _name(each)} & {*got}]
    unpinned = [each for each in wanted if each not in got and each not in failed]
    return Installed(
        str(place), tuple(got), tuple(unpinned), tuple(failed), needs.unknown, needs.unread
    )


def download_packages(course: Path, folder: Path) -> None:
    """The wheels that `install_packages` needs on a machine like this one."""
    _gather(["download", "--dest", str(folder)], needs_of(course).requirements)


def _with(listed: Sequence[str], more: Sequence[str]) -> list[str]:
    if bad := [each for each in more if not requirement(each)]:
        raise InputError(f"{bad[0]!r} is not a package's name, with or without a version")
    return list({_name(each).lower(): each for each in (*listed, *more)}.values())


def _gather(command: list[str], wanted: Sequence[str]) -> list[str]:
    """As many as can be had: in their versions, else in any, else without those that fail."""
    if not wanted or not (refusal := _pip(command, wanted)):
        return list(wanted)
    source = command[command.index("--no-index") :][:3] if "--no-index" in command else []
    probe = ["install", *source, "--dry-run", "--no-deps", "--ignore-installed"]
    options = ((each, _name(each)) for each in wanted)
    had = [
        next((one for one in dict.fromkeys(both) if not _pip(probe, [one])), "") for both in options
    ]
    for attempt in ([*filter(None, had)], [*map(_name, filter(None, had))]):
        if attempt and not _pip(command, attempt):
            return attempt
    raise InputError(
        f"pip could not get {', '.join(wanted)}:\n{refusal}\nWith no network, give --wheels, a "
        "folder that `unknot bundle --packages` has filled"
    )


def _pip(command: list[str], wanted: Sequence[str]) -> str:
    """What went wrong, if anything. It takes only wheels: building a package runs its code."""
    options = ["--quiet", "--disable-pip-version-check", "--only-binary", ":all:"]
    full = [sys.executable, "-I", "-m", "pip", *command, *options, *wanted]
    done = subprocess.run(full, capture_output=True, text=True, errors="replace")
    return (
        "\n".join(done.stderr.strip().splitlines()[-6:]) or "it failed" if done.returncode else ""
    )


def _open_to_all(folder: Path) -> None:
    """Root's jails run as `nobody`, whatever root's umask is."""
    for path in (folder, *folder.rglob("*")):
        path.chmod(path.stat().st_mode | (0o555 if path.is_dir() else 0o444))


def _name(wanted: str) -> str:
    return found.name if (found := requirement(wanted)) else wanted
