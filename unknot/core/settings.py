"""Settings: a profile, then the user's file, then the environment, then flags. The last wins."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from platformdirs import user_cache_path
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from unknot.core.engine_settings import EngineSettings
from unknot.core.errors import InputError
from unknot.core.files import invalid, read_toml
from unknot.core.limits import MAX_SAMPLES
from unknot.core.repair_settings import RepairSettings
from unknot.core.server_settings import ServerSettings
from unknot.core.shipped import CONFIGS

ProposerName = Literal["model", "peers", "rules"]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class SandboxSettings(_Table):
    nsjail: Path | None = None
    python: Path | None = None
    pythons: dict[str, Path] = {}
    cgroups: bool = True
    workers: int = Field(default_factory=_cores, ge=1)
    max_time_limit: float = Field(10, gt=0)
    max_memory_limit: int = Field(2048, ge=32)
    max_processes: int = Field(16, ge=1)

    def __hash__(self) -> int:
        """Settings are keys of caches, and pydantic's own hash fails on `pythons`."""
        return hash(self.model_dump_json(exclude={"pythons"}))


class RefactorSettings(_Table):
    sources: Annotated[frozenset[ProposerName], NoDecode] = Field(
        frozenset({"model", "rules"}), min_length=1
    )
    n: int = Field(10, ge=1, le=MAX_SAMPLES)
    temperature: float = Field(0.7, ge=0, le=2)
    seed: int = Field(0, ge=0, lt=2**31)
    shots: int = Field(3, ge=0, le=10)
    tuned_shots: int = Field(0, ge=0, le=10)
    min_similarity: float = Field(0.5, ge=0, le=1)
    rounds: int = Field(3, ge=1)
    time_budget: float = Field(60, ge=0)

    @field_validator("sources", mode="before")
    @classmethod
    def _comma_list(cls, value: object) -> object:
        return value.lower().replace(",", " ").split() if isinstance(value, str) else value


class PeersSettings(_Table):
    folder: Path | None = None


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="UNKNOT_",
        env_nested_delimiter="__",
        env_ignore_empty=True,
        extra="forbid",
        frozen=True,
    )

    cache_dir: Path = Field(default_factory=lambda: user_cache_path("unknot"))
    cache_size: int = Field(512, ge=0)
    engine: EngineSettings = Field(default_factory=EngineSettings)
    sandbox: SandboxSettings = Field(default_factory=lambda: SandboxSettings.model_validate({}))
    refactor: RefactorSettings = Field(default_factory=lambda: RefactorSettings.model_validate({}))
    repair: RepairSettings = Field(default_factory=RepairSettings)
    peers: PeersSettings = Field(default_factory=PeersSettings)
    server: ServerSettings = Field(default_factory=ServerSettings)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        """`load_settings` layers the sources itself, with the environment in the middle."""
        return (init_settings,)


def load_settings(
    profile: str | None = None, config: Path | None = None, **flags: object
) -> Settings:
    """`flags` has the shape of the file, as in `engine={"model": ...}`. None means not given."""
    profile = profile or os.environ.get("UNKNOT_PROFILE") or "cpu"
    profiles = sorted(path.stem for path in CONFIGS.glob("*.toml"))
    if profile not in profiles:
        raise InputError(f"there is no profile {profile!r}; choose from {', '.join(profiles)}")
    values = read_toml(CONFIGS / f"{profile}.toml")
    if file := config or os.environ.get("UNKNOT_CONFIG"):
        values = _merge(values, read_toml(Path(file)))
    try:
        return Settings(**_merge(_merge(values, _environment()), flags))
    except ValidationError as error:
        raise invalid("settings", error) from error


def _environment() -> dict[str, Any]:
    known = {"profile", "config", "key", *Settings.model_fields}
    for name in os.environ:
        key = name.lower().removeprefix("unknot_").partition("__")[0]
        if name.startswith("UNKNOT_") and key not in known:
            raise InputError(f"settings: {name}: unknown key")
    try:
        return EnvSettingsSource(Settings)()
    except SettingsError as error:
        raise InputError(f"settings: {error}") from error


def _merge(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in over.items():
        if isinstance(value, Mapping) and isinstance(merged.get(key, {}), Mapping):
            merged[key] = _merge(merged.get(key, {}), value)
        elif value is not None:
            merged[key] = value
    return merged
