"""The `[repair]` table of the settings. docs/repair.md describes each key."""

from typing import Annotated, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, field_validator
from pydantic_settings import NoDecode

from unknot.core.limits import MAX_SAMPLES

RepairProposer = Literal["rules", "peers", "model"]
Prompt = Literal[
    "diagnostics+statement+tests",
    "diagnostics+statement",
    "statement+tests",
    "diagnostics",
    "statement",
    "program",
]
"""What a prompt holds beside the program. The paper's best single prompt comes first."""


class RepairSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    sources: Annotated[frozenset[RepairProposer], NoDecode] = Field(
        default=frozenset(get_args(RepairProposer)), min_length=1
    )
    n: int = Field(default=10, ge=1, le=MAX_SAMPLES)
    temperature: float = Field(default=0.8, ge=0, le=2)
    seed: int = Field(default=0, ge=0, lt=2**31)
    time_budget: float = Field(default=60, ge=0)
    small_patch: int = Field(default=25, ge=0)
    effort: int = Field(default=24, ge=1, le=1000)
    prompts: Annotated[tuple[Prompt, ...], NoDecode] = Field(default=get_args(Prompt), min_length=1)
    shots: int = Field(default=3, ge=0, le=10)
    syntax_phase: bool = True
    chunking: bool = True
    compiler_message: bool = True
    trim: bool = True
    generated_inputs: bool = True

    @field_validator("sources", "prompts", mode="before")
    @classmethod
    def _comma_list(cls, value: object) -> object:
        return value.lower().replace(",", " ").split() if isinstance(value, str) else value
