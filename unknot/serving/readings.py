"""Requests that only read code: no jail, no model and no assignment."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from pydantic import Field, model_validator

from unknot import clones, explain, slim
from unknot.core.source import Source
from unknot.program.metrics import Metrics, measure
from unknot.serving.bodies import EXAMPLE, Files, RequestBody, Text

if TYPE_CHECKING:
    from _typeshed import DataclassInstance


class ReadingBody(RequestBody):
    @abstractmethod
    def answer(self) -> "DataclassInstance": ...


class MetricsBody(ReadingBody):
    """A program's complexity and size."""

    code: Text = Field(examples=[EXAMPLE["code"]])

    def answer(self) -> Metrics:
        return measure(Source(self.code).code)


class ExplainBody(ReadingBody):
    """The refactorings in a change, and the changes of behaviour."""

    before: Text | Files
    after: Text | Files
    language: explain.Language = Field(
        default=explain.Language.PYTHON, description="Of two texts. A file's suffix gives its own."
    )

    @model_validator(mode="after")
    def _alike(self) -> Self:
        if type(self.before) is not type(self.after):
            raise ValueError("give two texts, or two sets of files")
        return self

    def answer(self) -> explain.Explanation:
        if isinstance(self.before, dict) and isinstance(self.after, dict):
            return explain.explain(
                *(
                    {name: _code(text) for name, text in side.items()}
                    for side in (self.before, self.after)
                )
            )
        return explain.explain_texts(_code(str(self.before)), _code(str(self.after)), self.language)


@dataclass(frozen=True)
class Clones:
    groups: list[clones.CloneGroup]


class ClonesBody(ReadingBody):
    """Duplicated statements, and whether to extract them."""

    code: Text | None = Field(default=None, description="One file, which is called program.py.")
    files: Files | None = None
    settings: clones.CloneSettings | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.code is None) == (self.files is None):
            raise ValueError("give either code or files")
        return self

    def answer(self) -> Clones:
        files = self.files or {"program.py": self.code or ""}
        codes = {name: _code(text) for name, text in files.items()}
        return Clones(clones.find_clones(codes, self.settings))


class SlimBody(ReadingBody):
    """The code without its least important tokens, for a model to read. It does not run."""

    code: Text
    ratio: float | None = Field(default=None, ge=0, le=1, description="The share to remove.")
    only: tuple[slim.Category, ...] = ()
    language: slim.Language = slim.Language.PYTHON

    def answer(self) -> slim.Slimmed:
        return slim.slim(_code(self.code), self.ratio, self.language, self.only)


def _code(text: str) -> str:
    return Source(text, limit=len(text) * 4).code
