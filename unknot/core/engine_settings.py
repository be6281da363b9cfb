"""The `[engine]` table of the settings. docs/engines.md describes each key."""

from typing import Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, SecretStr, field_validator

Precision = Literal["auto", "int8", "bfloat16", "float32"]


class SettingsTable(BaseModel):
    """The base of every table of the settings."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class VllmSettings(SettingsTable):
    """`[engine.vllm]`: a vLLM server that Unknot starts and stops itself."""

    launch: bool = False
    command: str = Field(default="vllm", min_length=1)
    start_timeout: float = Field(default=900, gt=0)
    speculative_tokens: int = Field(default=0, ge=0)
    arguments: tuple[str, ...] = ()


class EngineSettings(SettingsTable):
    model: str = Field(default="HuggingFaceTB/SmolLM2-1.7B-Instruct", min_length=1)
    adapter: str | None = None
    context: int = Field(default=4096, ge=64)
    precision: Precision = "auto"
    url: str | None = None
    api_key: SecretStr | None = None
    timeout: float = Field(default=300, gt=0)
    retries: int = Field(default=3, ge=0, le=10)
    concurrency: int = Field(default=32, ge=1)
    vllm: VllmSettings = VllmSettings()

    @property
    def requests_at_once(self) -> int:
        return self.concurrency if self.url or self.vllm.launch else 1

    @field_validator("url")
    @classmethod
    def _is_a_base_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("give an OpenAI-compatible base, such as http://127.0.0.1:8000/v1")
        return url.rstrip("/")

    @field_validator("api_key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        if key and not all("!" <= character <= "~" for character in key.get_secret_value()):
            raise ValueError("a key is printable ASCII with no spaces")
        return key
