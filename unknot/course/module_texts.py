"""A program of several modules that comes as texts, as in a request, and not as a folder."""

import re
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from unknot.core.errors import InputError
from unknot.core.source import Source
from unknot.course.assignment import Assignment
from unknot.course.project import as_utf8
from unknot.course.submission import by_file

_MODULE_PATH = re.compile(r"(?:\w[\w-]{0,60}/){0,8}\w[\w -]{0,60}\.py")


def among_modules(
    assignment: Assignment, name: str | None, code: str, others: Mapping[str, str]
) -> Assignment:
    """For the module `name` of a program that comes as texts. With no name, it runs first."""
    name = name or assignment.program_path.rpartition("/")[2]
    if name in others:
        raise InputError(f"{name} is given twice: as the code, and among the other files")
    texts = {name: code, **others}
    if not all(map(_MODULE_PATH.fullmatch, texts)):
        raise InputError("a file's name is not a module's path, such as shapes.py or lib/shapes.py")
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "program")
        for each, text in texts.items():
            (folder / each).parent.mkdir(parents=True, exist_ok=True)
            (folder / each).write_bytes(as_utf8(Source(text).code))
        try:
            found = by_file(assignment, [folder])
        except InputError as error:
            raise InputError(str(error).replace(str(folder), "the program")) from error
        if folder / name not in found:
            raise InputError(
                f"{name} is no part of the program: no module that the tests use imports it"
            )
        return found[folder / name]
