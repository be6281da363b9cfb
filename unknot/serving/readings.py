"""Requests that only read code: no jail, no model and no assignment."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field, model_validator

from unknot.analysis import explain
from unknot.core.settings import Settings
from unknot.serving.bodies import Body, Text

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

MAX_FILES = 200
Files = Annotated[
    dict[Annotated[Text, Field(min_length=1, max_length=500)], Text],
    Field(max_length=MAX_FILES, description="Texts by file name."),
]


class Reading(Body):
    @abstractmethod
    def answer(self, settings: Settings) -> "DataclassInstance": ...


class ExplainBody(Reading):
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

    def answer(self, settings: Settings) -> explain.Explanation:
        if isinstance(self.before, dict) and isinstance(self.after, dict):
            return explain.explain(self.before, self.after)
        return explain.explain_texts(str(self.before), str(self.after), self.language)
