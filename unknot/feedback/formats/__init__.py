"""The formats of `unknot feedback`. The module of each has `files(assignment, sheets)`, which
yields each file's path and content."""

from enum import StrEnum
from importlib import import_module
from types import ModuleType


class FeedbackFormat(StrEnum):
    """All but `html` have the name of the layout that the course must have been imported from."""

    HTML = "html"
    MOODLE = "moodle"
    CANVAS = "canvas"
    GRADESCOPE = "gradescope"
    CLASSROOM = "classroom"

    @property
    def module(self) -> ModuleType:
        return import_module(f"{__name__}.{self}")
