"""How much of a repair a course shows to its students."""

from enum import StrEnum

from pydantic import BaseModel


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
