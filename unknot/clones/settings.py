"""A project's `[clones]` table. docs/clones.md explains each key."""

import keyword
from enum import StrEnum
from typing import Generic, Literal, TypeVar

from pydantic import Field, field_validator

from unknot.core.engine_settings import SettingsTable

KEYWORDS = frozenset(keyword.kwlist) | {"match", "case"}


class Use(StrEnum):
    OFF = "off"
    ENABLED = "enabled"
    REQUIRED = "required"


KeywordMeasure = Literal["total", "density"]
CouplingMeasure = Literal[
    "total", "density", "fields", "field_density", "methods", "method_density"
]
ComplexityMeasure = Literal["area", "density", "function_area", "function_density"]
SizeMeasure = Literal[
    "lines", "symbols", "density", "function_lines", "function_symbols", "function_density"
]
M = TypeVar("M", bound=str)


class Metric(SettingsTable, Generic[M]):
    use: Use = Use.ENABLED
    percentile: float | None = Field(default=None, ge=0, le=100)
    """Unset, it is the median under a ceiling, which suits a project of any size."""
    measures: dict[M, Use]


class Keywords(Metric[KeywordMeasure]):
    measures: dict[KeywordMeasure, Use] = Field(default={"total": Use.ENABLED})
    words: frozenset[str] = KEYWORDS

    @field_validator("words")
    @classmethod
    def _are_keywords(cls, words: frozenset[str]) -> frozenset[str]:
        if unknown := sorted(words - KEYWORDS):
            raise ValueError(f"{unknown[0]!r} is not a keyword of Python")
        return words


class Coupling(Metric[CouplingMeasure]):
    use: Use = Use.OFF
    measures: dict[CouplingMeasure, Use] = Field(default={"total": Use.ENABLED})


class Complexity(Metric[ComplexityMeasure]):
    measures: dict[ComplexityMeasure, Use] = Field(default={"area": Use.ENABLED})


class Size(Metric[SizeMeasure]):
    measures: dict[SizeMeasure, Use] = Field(default={"lines": Use.ENABLED})


class CloneSettings(SettingsTable):
    min_copies: int = Field(default=2, ge=2)
    min_lines: int = Field(default=4, ge=1)
    min_tokens: int = Field(default=20, ge=10)
    similarity: float = Field(default=0.8, ge=0.5, le=1)
    max_differences: int = Field(default=5, ge=0)
    delay: float = Field(default=2, ge=0, le=3600)
    exclude: tuple[str, ...] = ()
    keywords: Keywords = Keywords()
    coupling: Coupling = Coupling()
    complexity: Complexity = Complexity()
    size: Size = Size()
