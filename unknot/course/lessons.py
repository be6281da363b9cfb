"""`lessons.toml` in a course: its language, its own wording of lessons, and the rules it drops."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator

from unknot.core.files import read_toml, validated
from unknot.core.translation import LANGUAGES, known_language

FILE_NAME = "lessons.toml"
MAX_WORDING = 2000

_Name = Annotated[str, AfterValidator(lambda name: re.sub(r"[\s_]+", "-", name.strip().lower()))]
_Text = Annotated[str, AfterValidator(str.strip), Field(min_length=1, max_length=MAX_WORDING)]


class CourseLessons(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    version: Literal[1] = 1
    language: str | None = None
    """None leaves it to the reader's browser, or else to English."""
    off: tuple[_Name, ...] = ()
    wording: dict[_Name, _Text] = Field(default_factory=dict)

    @field_validator("language")
    @classmethod
    def _is_shipped(cls, given: str | None) -> str | None:
        if given is not None and not known_language(given):
            raise ValueError(f"there is no language {given!r}; choose from {', '.join(LANGUAGES)}")
        return known_language(given)


def lessons_file(course: Path) -> Path:
    """Also with a capital, and with the `.txt` that Notepad adds."""
    names = (name + end for name in (FILE_NAME, FILE_NAME.capitalize()) for end in ("", ".txt"))
    return next((course / name for name in names if (course / name).is_file()), course / FILE_NAME)


def read_lessons(course: Path) -> CourseLessons:
    path = lessons_file(course)
    return validated(CourseLessons, read_toml(path) if path.is_file() else {}, path)
