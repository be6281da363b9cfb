"""The named levels: what a class has been taught by then."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from unknot.course.rules import Level

_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


@dataclass(frozen=True)
class LevelContents:
    constructs: frozenset[str]
    """Syntax, built-ins and methods."""
    imports: tuple[str, ...]


def added_by(level: Level) -> LevelContents:
    """`level` is not `anything`, whose additions have no end."""
    table = _DATA[level]
    names = frozenset([*table["syntax"].split(), *table["names"].split()])
    return LevelContents(names, tuple(table["imports"]))


def _up_to(level: Level) -> LevelContents:
    parts = [added_by(each) for each in list(Level)[: list(Level).index(level) + 1]]
    imports = tuple(module for part in parts for module in part.imports)
    return LevelContents(frozenset(name for part in parts for name in part.constructs), imports)


VOCABULARY: dict[Level, LevelContents] = {
    level: _up_to(level) for level in Level if level is not Level.ANYTHING
}


def in_words(construct: str) -> str:
    return str(_DATA["words"].get(construct, f"`{construct}`"))
