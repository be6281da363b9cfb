"""A project's `[clones]` table. docs/clones.md explains each key."""

import keyword
from enum import StrEnum
from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field, field_validator

KEYWORDS = frozenset(keyword.kwlist) | {"match", "case"}


class Use(StrEnum):
    OFF = "off"
    ENABLED = "enabled"
    REQUIRED = "required"


class KeywordMeasure(StrEnum):
    TOTAL = "total"
    DENSITY = "density"


class CouplingMeasure(StrEnum):
    TOTAL = "total"
    DENSITY = "density"
    FIELDS = "fields"
    FIELD_DENSITY = "field_density"
    METHODS = "methods"
    METHOD_DENSITY = "method_density"


class ComplexityMeasure(StrEnum):
    AREA = "area"
    DENSITY = "density"
    FUNCTION_AREA = "function_area"
    FUNCTION_DENSITY = "function_density"


class SizeMeasure(StrEnum):
    LINES = "lines"
    SYMBOLS = "symbols"
    DENSITY = "density"
    FUNCTION_LINES = "function_lines"
    FUNCTION_SYMBOLS = "function_symbols"
    FUNCTION_DENSITY = "function_density"


M = TypeVar("M", bound=StrEnum)


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Metric(Table, Generic[M]):
    use: Use = Use.ENABLED
    percentile: float | None = Field(default=None, ge=0, le=100)
    """Unset, it is the median under a ceiling, which suits a project of any size."""
    measures: dict[M, Use]


class Keywords(Metric[KeywordMeasure]):
    measures: dict[KeywordMeasure, Use] = {KeywordMeasure.TOTAL: Use.ENABLED}
    words: frozenset[str] = KEYWORDS

    @field_validator("words")
    @classmethod
    def _are_keywords(cls, words: frozenset[str]) -> frozenset[str]:
        if unknown := sorted(words - KEYWORDS):
            raise ValueError(f"{unknown[0]!r} is not a keyword of Python")
        return words


class Coupling(Metric[CouplingMeasure]):
    use: Use = Use.OFF
    measures: dict[CouplingMeasure, Use] = {CouplingMeasure.TOTAL: Use.ENABLED}


class Complexity(Metric[ComplexityMeasure]):
    measures: dict[ComplexityMeasure, Use] = {ComplexityMeasure.AREA: Use.ENABLED}


class Size(Metric[SizeMeasure]):
    measures: dict[SizeMeasure, Use] = {SizeMeasure.LINES: Use.ENABLED}


class CloneSettings(Table):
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
