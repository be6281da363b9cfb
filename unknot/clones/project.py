"""A project on disk: its settings and its Python files."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from itertools import takewhile
from pathlib import Path
from typing import Any

from unknot.clones.settings import CloneSettings
from unknot.core.engine_settings import SettingsTable
from unknot.core.errors import InputError
from unknot.core.files import read_toml, validated

SETTINGS_FILES = ("unknot.toml", "pyproject.toml")
_NOT_SOURCE = {"__pycache__", "node_modules", "site-packages", "build", "dist"}


class EditorSettings(SettingsTable):
    assignment: str | None = None
    course: str | None = None
    tips: bool = True
    complexity: bool = True


class ProjectSettings(SettingsTable):
    clones: CloneSettings = CloneSettings()
    editor: EditorSettings = EditorSettings()


@dataclass(frozen=True)
class CloneProject:
    root: Path
    """The folder of its settings file, or else the folder that was asked about."""
    settings: ProjectSettings

    def excludes(self, path: Path) -> bool:
        """A pattern is tried on the path from the root, on each folder above, and on each name."""
        patterns = [pattern.strip("/") for pattern in self.settings.clones.exclude]
        if not patterns or not (full := path.resolve()).is_relative_to(self.root):
            return False
        inside = full.relative_to(self.root)
        names = [*inside.parts, *(each.as_posix() for each in (inside, *inside.parents[:-1]))]
        return any(fnmatch(name, pattern) for pattern in patterns for name in names)

    def files(self, folder: Path) -> Iterator[Path]:
        """Leaves out hidden folders, environments and build output."""
        for place, folders, names in os.walk(folder):
            here = Path(place)
            kept = (name for name in folders if _is_source(here / name))
            folders[:] = sorted(name for name in kept if not self.excludes(here / name))
            for path in sorted(here / name for name in names if name.lower().endswith(".py")):
                if not path.name.startswith(".") and path.is_file() and not self.excludes(path):
                    yield path


def find_project(
    start: Path, file: Path | None = None, fallback: Path | None = None
) -> CloneProject:
    """With the settings in `file`, or else the nearest at or above `start`.

    With no settings anywhere, its root is `fallback` or else the folder of `start`.
    """
    if file:
        return _project(file, _table(file) or {})
    start = start.resolve()
    folder = start if start.is_dir() else start.parent
    for each in (folder, *folder.parents):
        for path in (each / name for name in SETTINGS_FILES):
            if os.path.isfile(path) and (table := _table(path)) is not None:  # noqa: PTH113
                return _project(path, table)
    return CloneProject(fallback or folder, ProjectSettings())


def package_of(file: Path) -> Path | None:
    """The outermost package that it is in."""
    inside = takewhile(lambda folder: (folder / "__init__.py").is_file(), file.resolve().parents)
    return next(reversed(list(inside)), None)


def _table(file: Path) -> Any:
    values = read_toml(file)
    if file.name.lower() != "pyproject.toml":
        return values
    if not isinstance(tools := values.get("tool", {}), dict):
        raise InputError(f"{file}: tool is not a table")
    return tools.get("unknot")


def _project(file: Path, table: Any) -> CloneProject:
    return CloneProject(file.resolve().parent, validated(ProjectSettings, table, file))


def _is_source(folder: Path) -> bool:
    if folder.name.startswith(".") or os.path.exists(folder / "pyvenv.cfg"):  # noqa: PTH110
        return False
    return folder.name not in _NOT_SOURCE or os.path.exists(folder / "__init__.py")  # noqa: PTH110
