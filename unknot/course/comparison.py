"""How what a program prints is held against what is expected."""

from enum import StrEnum
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field


class Prompts(StrEnum):
    """What `input("Age: ")` adds to the expected output."""

    SHOWN = "shown"
    """The prompt, as when standard input is a file."""
    OMITTED = "omitted"
    ECHOED = "echoed"
    """The prompt and the line that was read, as on a terminal."""


class Comparison(BaseModel):
    """Keys of `assignment.toml`, which a test's own `.toml` file may set too."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    compare: Literal["lines", "tokens", "exact", "trimmed", "included", "regex"] = "lines"
    ignore_case: bool = False
    float_tolerance: float | None = Field(None, ge=0)
    float_absolute_tolerance: float | None = Field(None, ge=0)
    float_relative_tolerance: float | None = Field(None, ge=0)

    @property
    def tolerances(self) -> tuple[float, float] | None:
        """Absolute and relative. A number passes within either."""
        own = (self.float_absolute_tolerance, self.float_relative_tolerance)
        if self.float_tolerance is None and own == (None, None):
            return None
        absolute, relative = (max(one or 0, self.float_tolerance or 0) for one in own)
        return absolute, relative

    def overridden(self, own: "Comparison | None") -> Self:
        return self.model_copy(update=own.model_dump(exclude_unset=True)) if own else self
