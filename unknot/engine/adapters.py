"""LoRA adapters, as peft saves them."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from safetensors import SafetensorError, safe_open

from unknot.core.cache import digest
from unknot.core.errors import EngineError, InputError
from unknot.core.writing import write_file
from unknot.engine import models
from unknot.engine.tuning import CARD, Tuning, tuning_of

CONFIG = "adapter_config.json"
WEIGHTS = "adapter_model.safetensors"
NO_ADAPTER = "none"
"""In place of a folder, it asks for the base model even where a course has chosen an adapter."""
NAME_PREFIX = "unknot-"
_READS_HIDDEN_STATE = re.compile(r"\.layers\.(\d+)\.\w+\.(?:q|k|v|gate|up)_proj\.lora_A\.")


@dataclass(frozen=True)
class Adapter:
    folder: Path
    name: str
    """Holds a hash of the content: under a reused name, vLLM would serve stale cached prefixes."""
    base: str
    rank: int
    shapes: dict[str, list[int]]
    tuning: Tuning = field(default_factory=Tuning)

    def check_base(self, model: str, folder: Path | None) -> None:
        """Refuses another base. A folder can have any name, so there the shapes decide."""
        made_for, given = models.hub_name(self.base), models.hub_name(model)
        refusal = f"the adapter {self.folder} was made for {self.base or 'another model'}"
        if made_for and given and made_for.lower() != given.lower():
            raise InputError(f"{refusal}, not {given}; pass --model {made_for}")
        if folder and (misfit := self._misfit(folder)):
            raise InputError(f"{refusal} and does not fit {model}: {misfit}")

    def _misfit(self, folder: Path) -> str | None:
        config = models.read_json(folder / "config.json")
        width, depth = config.get("hidden_size"), config.get("num_hidden_layers")
        for name, shape in self.shapes.items():
            if width and depth and (match := _READS_HIDDEN_STATE.search(name)):
                if shape[-1] != width:
                    return f"its hidden size is {shape[-1]} and the model's is {width}"
                if int(match[1]) >= depth:
                    return f"it has more layers than the model's {depth}"
        return None


def read_adapter(path: str | None) -> Adapter | None:
    if path in (None, NO_ADAPTER):
        return None
    try:
        folder = Path(str(path)).expanduser().resolve()
        config = models.read_json(folder / CONFIG)
        with (folder / WEIGHTS).open("rb") as file:
            content = hashlib.file_digest(file, "sha256").hexdigest()
        with safe_open(folder / WEIGHTS, "numpy") as weights:
            shapes = {key: weights.get_slice(key).get_shape() for key in list(weights.keys())}
        tuning = tuning_of(folder)
    except (EngineError, OSError, RuntimeError, SafetensorError) as error:
        raise InputError(
            f"{path} is not a peft adapter, a folder with {CONFIG} and {WEIGHTS} ({error})"
        ) from error
    ranks = [shape[0] for key, shape in shapes.items() if ".lora_A." in key]
    if not ranks or config.get("use_dora") or config.get("lora_bias"):
        raise InputError(f"the adapter {folder} is not plain LoRA, the only kind that Unknot loads")
    name = NAME_PREFIX + digest(config, content)[:16]
    base = str(config.get("base_model_name_or_path") or "")
    return Adapter(folder, name, base, max(ranks), shapes, tuning)


def copy_card(source: Path, target: Path) -> None:
    """From one folder to another, for use elsewhere: the copy names no author."""
    if (source / CARD).exists():
        card: dict[str, object] = models.read_json(source / CARD) | {"authors": []}
        write_file(target / CARD, json.dumps(card, indent=2) + "\n")


def current_adapter(path: str) -> Adapter | None:
    """As `read_adapter`, but the weights are hashed again only once they or the card change."""
    try:
        files = [Path(path).expanduser() / name for name in (WEIGHTS, CARD)]
        found = [file.stat() for file in files if file.name == WEIGHTS or file.exists()]
    except (OSError, RuntimeError):
        return read_adapter(path)
    return _unchanged(path, *((each.st_ino, each.st_mtime_ns, each.st_size) for each in found))


@lru_cache(maxsize=32)
def _unchanged(path: str, *stamps: tuple[int, int, int]) -> Adapter | None:
    return read_adapter(path)


def fetch_base(model: str, adapter: Adapter | None) -> Path:
    """The model's folder. An adapter that names another base is refused before any download."""
    if adapter:
        adapter.check_base(model, None)
    folder = models.fetch(model)
    if adapter:
        adapter.check_base(model, folder)
    return folder
