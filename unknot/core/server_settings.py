"""The `[server]` table of the settings. docs/settings.md describes each key."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import BaseModel, ConfigDict, Field, IPvAnyNetwork, SecretStr


class ServerSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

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
