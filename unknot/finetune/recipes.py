"""Training profiles: configs/training/*.toml."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from pydantic import ConfigDict, Field

from unknot.core.errors import InputError
from unknot.core.files import read_toml, validated
from unknot.core.shipped import CONFIGS
from unknot.finetune.storing import Record

_PROFILES = CONFIGS / "training"


class Recipe(Record):
    model_config = ConfigDict(extra="forbid")

    device: Literal["cpu", "cuda"] = "cpu"
    processes: int = Field(1, ge=0)
    """0 is one for each GPU."""
    four_bit: bool = False
    int8: bool = True
    """On an x86 CPU with no bfloat16, the frozen weights' products are done in 8 bits."""
    rank: int = Field(16, ge=1, le=512)
    learning_rate: float = Field(5e-4, gt=0)
    epochs: float = Field(2, gt=0)
    steps: int | None = Field(None, ge=1)
    """In place of `epochs`."""
    batch_size: int = Field(4, ge=1)
    """Examples a step, in each process."""
    max_tokens: int = Field(1024, ge=64)
    """A pass holds no more. A larger batch takes several, and a longer example is left out."""
    gradient_checkpointing: bool = False
    checkpoint_seconds: float = Field(60, ge=0)
    seed: int = Field(0, ge=0, lt=2**31)


def load_recipe(name: str, changes: Mapping[str, object]) -> Recipe:
    """`name` is a profile's, or a file's. A change to None is no change."""
    profiles = {path.stem: path for path in sorted(_PROFILES.glob("*.toml"))}
    path = profiles.get(name, Path(name))
    if not path.is_file():
        raise InputError(
            f"there is no recipe {name!r}; give a file, or one of {', '.join(profiles)}"
        )
    given = {key: value for key, value in changes.items() if value is not None}
    return validated(Recipe, read_toml(path) | given, f"the recipe {name}")
