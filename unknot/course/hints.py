"""How much of a repair a course shows to its students."""

import re
from enum import StrEnum

from pydantic import BaseModel

FOR_STAFF = re.compile(r"assignment\.toml|opt-out\.txt|`unknot [a-z]", re.IGNORECASE)
"""Finds advice that only somebody with access to the server or the course can follow."""


class HintLevel(StrEnum):
    """Each level holds those before it."""

    TEST = "test"
    WHERE = "where"
    KIND = "kind"
    PATCH = "patch"

    @property
    def rank(self) -> int:
        return list(HintLevel).index(self)


class HintRules(BaseModel):
    """The keys of `assignment.toml` that the server holds a student's repair to."""

    hint_level: HintLevel = HintLevel.PATCH
    show_rewrites: bool = False
