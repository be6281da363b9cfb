"""An adapter's weights, as the decoder applies them."""

import re

from safetensors.torch import load_file
from torch import Tensor

from unknot.engine import models
from unknot.engine.adapters import CONFIG, WEIGHTS, Adapter

Factors = dict[str, tuple[Tensor, Tensor]]
"""By projection, as in `model.layers.0.mlp.up_proj`: its update is `second @ first`."""

_PROJECTION = re.compile(
    r"base_model\.model\.(model\.layers\.\d+\.\w+\.\w+_proj|lm_head)\.lora_[AB]\.weight"
)


def fits_decoder(adapter: Adapter | None) -> bool:
    """One that also changes embeddings, or replaces whole modules, is left to peft."""
    return adapter is None or all(map(_PROJECTION.fullmatch, adapter.shapes))


def factors(adapter: Adapter | None) -> Factors:
    if adapter is None:
        return {}
    config, weights = models.read_json(adapter.folder / CONFIG), load_file(adapter.folder / WEIGHTS)
    found = {}
    for key, down in weights.items():
        if ".lora_A." in key and (match := _PROJECTION.fullmatch(key)):
            own = (config.get("alpha_pattern") or {}).items()
            alphas = (alpha for name, alpha in own if re.fullmatch(rf"(.*\.)?({name})", match[1]))
            rank = len(down) ** (0.5 if config.get("use_rslora") else 1)
            up = weights[key.replace(".lora_A.", ".lora_B.")].float()
            found[match[1]] = down.float(), up * next(alphas, config["lora_alpha"]) / rank
    return found
