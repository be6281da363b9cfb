"""The `[engine]` table of the settings."""

from pydantic import BaseModel, ConfigDict


class EngineSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    model: str = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
    adapter: str | None = None
    url: str | None = None
