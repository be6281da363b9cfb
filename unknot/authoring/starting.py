"""Starting an assignment's folder, and changing its settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from unknot.authoring.saving import save
from unknot.core.errors import InputError, SourceError
from unknot.core.files import read_text
from unknot.core.source import Source, parse
from unknot.course.folder import load_assignment
from unknot.course.listing import entries
from unknot.course.rules import Level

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
    there = entries(folder) if folder.exists() else {}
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
    save({folder / name: data for name, data in files.items()})
    return Started(tuple(files), _has_tests(folder), "reference.py" in {*there, *files})


def set_keys(folder: Path, keys: Mapping[str, object]) -> Path:
    """Other keys and the comments stay."""
    path = entries(folder).get(_SETTINGS)
    settings = tomlkit.parse(read_text(path) if path else "version = 1\n")
    settings.update(keys)
    save({(path := path or folder / _SETTINGS): tomlkit.dumps(settings).encode()})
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
