"""Settings: a profile, then the user's file, then the environment, then flags. The last wins."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

from platformdirs import user_cache_path, user_data_path
from pydantic import BeforeValidator, Field, IPvAnyNetwork, SecretStr
from pydantic_settings import EnvSettingsSource, NoDecode, SettingsError

from unknot.core.engine_settings import EngineSettings, SettingsTable
from unknot.core.errors import InputError
from unknot.core.files import read_toml, validated
from unknot.core.limits import MAX_SAMPLES
from unknot.core.shipped import CONFIGS

T = TypeVar("T")
ProposerName = Literal["model", "peers", "rules"]
Prompt = Literal[
    "diagnostics+statement+tests",
    "diagnostics+statement",
    "statement+tests",
    "diagnostics",
    "statement",
    "program",
]
"""What a prompt holds beside the program. The paper's best single prompt comes first."""


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1


def _split(value: object) -> object:
    return value.lower().replace(",", " ").split() if isinstance(value, str) else value


_CommaList = Annotated[T, NoDecode, BeforeValidator(_split)]


class SandboxSettings(SettingsTable):
    nsjail: Path | None = None
    python: Path | None = None
    pythons: dict[str, Path] = Field(default_factory=dict)
    environments: Path = Field(default_factory=lambda: user_data_path("unknot") / "packages")
    cgroups: bool = True
    workers: int = Field(default_factory=_cores, ge=1)
    max_time_limit: float = Field(10, gt=0)
    max_memory_limit: int = Field(2048, ge=32)
    max_processes: int = Field(16, ge=1)

    def __hash__(self) -> int:
        """Settings are keys of caches, and pydantic's own hash fails on `pythons`."""
        return hash(self.model_dump_json(exclude={"pythons"}))


class RefactorSettings(SettingsTable):
    sources: _CommaList[frozenset[ProposerName]] = Field(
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


class RepairSettings(SettingsTable):
    """docs/repair.md describes each key."""

    sources: _CommaList[frozenset[ProposerName]] = Field(
        default=frozenset(get_args(ProposerName)), min_length=1
    )
    n: int = Field(default=10, ge=1, le=MAX_SAMPLES)
    temperature: float = Field(default=0.8, ge=0, le=2)
    seed: int = Field(default=0, ge=0, lt=2**31)
    time_budget: float = Field(default=60, ge=0)
    small_patch: int = Field(default=25, ge=0)
    effort: int = Field(default=24, ge=1, le=1000)
    prompts: _CommaList[tuple[Prompt, ...]] = Field(default=get_args(Prompt), min_length=1)
    shots: int = Field(default=3, ge=0, le=10)
    syntax_phase: bool = True
    chunking: bool = True
    compiler_message: bool = True
    trim: bool = True
    generated_inputs: bool = True


class ServerSettings(SettingsTable):
    host: str = "127.0.0.1"
    port: int = Field(default=8080, ge=1, le=65535)
    course: Path | None = None
    courses: tuple[Path, ...] = ()
    data_dir: Path = Field(default_factory=lambda: user_data_path("unknot"))
    database: SecretStr | None = None

    names: tuple[str, ...] = ()
    proxies: tuple[IPvAnyNetwork, ...] = ()
    user_header: str = Field(default="Remote-User", pattern=r"^[A-Za-z0-9_-]+$")

    rate_limit: int = Field(default=60, ge=1)
    queue_size: int = Field(default=500, ge=1)
    jobs_per_user: int = Field(default=4, ge=1)
    job_time_limit: float = Field(default=300, gt=0)
    job_memory_limit: int = Field(default=1024, ge=256)
    retention_days: float = Field(default=30, gt=0)
    grace: float = Field(default=20, ge=0)
    lease: float = Field(default=20, ge=1)


class PeersSettings(SettingsTable):
    folder: Path | None = None


class Settings(SettingsTable):
    cache_dir: Path = Field(default_factory=lambda: user_cache_path("unknot"))
    cache_size: int = Field(512, ge=0)
    engine: EngineSettings = Field(default_factory=EngineSettings)
    sandbox: SandboxSettings = Field(default_factory=lambda: SandboxSettings.model_validate({}))
    refactor: RefactorSettings = Field(default_factory=lambda: RefactorSettings.model_validate({}))
    repair: RepairSettings = Field(default_factory=RepairSettings)
    peers: PeersSettings = Field(default_factory=PeersSettings)
    server: ServerSettings = Field(default_factory=ServerSettings)

    @property
    def weight_cache(self) -> Path | None:
        return self.cache_dir.expanduser() / "weights" if self.cache_size else None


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
    return validated(Settings, _merge(_merge(values, _environment()), flags), "settings")


def _environment() -> dict[str, Any]:
    known = {"profile", "config", "key", *Settings.model_fields}
    for name in os.environ:
        key = name.lower().removeprefix("unknot_").partition("__")[0]
        if name.startswith("UNKNOT_") and key not in known:
            raise InputError(f"settings: {name}: unknown key")
    try:
        return EnvSettingsSource(
            Settings,  # type: ignore[arg-type]
            env_prefix="UNKNOT_",
            env_nested_delimiter="__",
            env_ignore_empty=True,
        )()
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
