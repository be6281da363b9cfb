"""The layouts of exports. The module of each has `recognises(folder)` and `read(export)`."""

from enum import StrEnum
from importlib import import_module
from itertools import islice
from pathlib import Path

from unknot.core.errors import InputError
from unknot.importers.export import entries
from unknot.importers.programs import SUFFIXES


class Layout(StrEnum):
    """In the order that they are tried: the most distinctive first."""

    PROGSNAP2 = "progsnap2"
    CODENET = "codenet"
    GRADESCOPE = "gradescope"
    AUTOGRADER = "autograder"
    CODERUNNER = "coderunner"
    KATTIS = "kattis"
    MOODLE = "moodle"
    CANVAS = "canvas"
    CLASSROOM = "classroom"
    PLAIN = "plain"


MODULES = {layout: import_module(f"{__name__}.{layout}") for layout in Layout}


def recognise(folder: Path, wanted: Layout | None) -> tuple[Layout, Path]:
    """The export's layout, and its root below any folders that only wrap it."""
    levels = [folder]
    while inner := _wrapped(levels[-1]):
        levels.append(inner)
    for layout in [wanted] if wanted else list(Layout):
        for level in levels:
            if MODULES[layout].recognises(level):
                return layout, level
    if wanted in (Layout.CANVAS, Layout.MOODLE, Layout.CLASSROOM):
        return wanted, levels[-1]
    if wanted in (None, Layout.PLAIN):
        return Layout.PLAIN, levels[-1]
    raise InputError(f"this is not a {wanted} export: {MODULES[wanted].NEEDS}")


def _wrapped(folder: Path) -> Path | None:
    """The one folder in `folder`, if there is nothing beside it but a read-me or the like."""
    paths = list(islice(entries(folder), 10))
    folders = [path for path in paths if path.is_dir()]
    if len(paths) == 10 or any(path.suffix.lower() in (*SUFFIXES, ".zip") for path in paths):
        return None
    return folders[0] if len(folders) == 1 else None
