"""The ways in which people name a test's files: `2.in`, `2.in.txt`, `input2.txt`, `2/input.txt`."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

FOLDERS = (".files", ".writes")
_SUFFIXES = (".in", ".out", ".call", ".snippet", ".doctest", ".args", ".toml", *FOLDERS)
_ROLES = {suffix: suffix for suffix in _SUFFIXES} | {".ans": ".out"}
_WORD = (
    r"(?:(?P<given>inputs?|stdin|in)"
    r"|(?:expected[-_ ]?)?(?:outputs?|stdout|out)|expected|answers?|ans)"
)
_FOLDER = re.compile(_WORD, re.I)
_IN_NAME = (
    re.compile(rf"(?P<head>.*?)(?:^|[-_ .]|(?<=\d)){_WORD}(?P<tail>)", re.I),
    re.compile(rf"(?P<head>(?:.*[-_ .])??){_WORD}(?:[-_ .]|(?=\d))(?P<tail>.+)", re.I),
)


class PartName(NamedTuple):
    name: str
    """The test's. It is empty for a lone `input.txt`."""
    role: str
    """The usual suffix of such a file."""
    is_usual: bool = False


def spelling(path: PurePosixPath) -> PartName | None:
    """What a file is, by its `path` from the folder of tests. None if it is no part of a test."""
    folders = [part for part in path.parent.parts if not _FOLDER.fullmatch(part)]
    is_text = path.suffix.lower() == ".txt"
    file = PurePosixPath(path.stem if is_text else path.name)
    if role := _ROLES.get(file.suffix.lower()):
        is_usual = not is_text and len(path.parts) == 1
        return PartName("/".join([*folders, file.stem]), role, is_usual)
    if file.suffix and not is_text and not _FOLDER.fullmatch(file.suffix[1:]):
        return None
    for pattern in _IN_NAME:
        if found := pattern.fullmatch(file.name):
            name = "/".join(filter(None, [*folders, found["head"] + found["tail"]]))
            return PartName(name, ".in" if found["given"] else ".out")
    if found := next(filter(None, map(_FOLDER.fullmatch, path.parent.parts)), None):
        return PartName("/".join([*folders, file.name]), ".in" if found["given"] else ".out")
    return None
