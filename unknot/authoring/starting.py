"""Starting an assignment's folder, and changing its settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from unknot.core.errors import InputError, SourceError
from unknot.core.files import read_text
from unknot.core.source import Source, parse
from unknot.core.writing import write_file, write_files
from unknot.course.folder import load_assignment
from unknot.course.listing import own_file
from unknot.course.locking import assignment_lock
from unknot.course.rules import Level
from unknot.course.settings_file import settings_file

_SETTINGS = "assignment.toml"


@dataclass(frozen=True)
class Started:
    created: tuple[str, ...]
    has_tests: bool
    has_reference: bool


def start(
    folder: Path, reference: Path | None, starter: Path | None, level: Level | None
) -> Started:
    """Adds what `folder` lacks. If that would replace anything, it adds nothing."""
    with assignment_lock(folder):
        return _start(folder, reference, starter, level)


def _start(
    folder: Path, reference: Path | None, starter: Path | None, level: Level | None
) -> Started:
    there = _own_files(folder) if folder.exists() else {}
    files = {}
    if level or _SETTINGS not in there:
        settings = tomlkit.parse(Path(__file__).with_name("template.toml").read_text("utf-8"))
        settings.update(title=folder.resolve().name, level=(level or Level.ANYTHING).value)
        files[_SETTINGS] = tomlkit.dumps(settings).encode(errors="replace")
    if reference:
        files["reference.py"] = _program(reference, must_compile=True)
    if starter:
        files["starter.py"] = _program(starter, must_compile=False)
    for name in files.keys() & there.keys():
        if there[name].is_file() and there[name].read_bytes() == files[name]:
            del files[name]
        else:
            raise InputError(f"{there[name]} is there already; edit it, or remove it first")
    write_files({folder / name: data for name, data in files.items()})
    return Started(tuple(files), _has_tests(folder), "reference.py" in {*there, *files})


def _own_files(folder: Path) -> dict[str, Path]:
    found = {name: own_file(folder, name) for name in ("reference.py", "starter.py")}
    found[_SETTINGS] = settings_file(folder) or own_file(folder, _SETTINGS)
    return {name: path for name, path in found.items() if path}


def add_keys(folder: Path, keys: Mapping[str, object]) -> Path:
    """A list that is there is added to. Other keys and the comments stay."""
    with assignment_lock(folder):
        path = settings_file(folder)
        settings = tomlkit.parse(read_text(path) if path else "version = 1\n")
        for key, value in keys.items():
            if isinstance(value, list) and isinstance(written := settings.get(key), list):
                written.extend([name for name in value if name not in written])
            else:
                settings[key] = value
        write_file(path := path or folder / _SETTINGS, tomlkit.dumps(settings))
    return path


def _program(path: Path, must_compile: bool) -> bytes:
    source = Source.read(path)
    try:
        if must_compile:
            parse(source.code)
    except SourceError as error:
        raise InputError(f"{path}: {error}") from error
    return source.saved.encode(source.encoding)


def _has_tests(folder: Path) -> bool:
    try:
        return bool(load_assignment(folder).tests)
    except InputError:
        return False
