"""An adapter as a GGUF file, which llama.cpp's server loads with `--lora`."""

from pathlib import Path
from typing import TYPE_CHECKING

from unknot.core.errors import InputError
from unknot.core.writing import replacing
from unknot.engine import models
from unknot.finetune.merging import adapter_and_base

if TYPE_CHECKING:
    from torch import Tensor

_INTERLEAVES = {"llama": True, "granite": True, "smollm3": True, "qwen2": False, "qwen3": False}
"""By family: whether llama.cpp stores the two halves of a rotated head in alternate rows."""


def export(adapter_folder: Path, model: str | None = None) -> Path:
    """The file is in the adapter's folder. Unknot finds it on a server by its name."""
    import gguf

    from unknot.engine.local import lora

    adapter, base = adapter_and_base(adapter_folder, model)
    config = models.read_json(base / "config.json")
    if (family := config.get("model_type")) not in _INTERLEAVES or not lora.fits_decoder(adapter):
        raise InputError(
            f"only adapters on the layers of {', '.join(_INTERLEAVES)} models are written as GGUF; "
            "for another, use `unknot adapters merge` and convert that model"
        )
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with replacing(file := adapter.folder / f"{adapter.name}.gguf", private=True) as draft:
        writer = gguf.GGUFWriter(draft, family)
        writer.add_type(gguf.GGUFType.ADAPTER)
        writer.add_string(gguf.Keys.Adapter.TYPE, "lora")
        writer.add_float32(gguf.Keys.Adapter.LORA_ALPHA, 0)  # the factors are scaled already
        for name, (down, up) in lora.factors(adapter).items():
            stored = f"{names.get_name(name)}.weight"
            writer.add_tensor(f"{stored}.lora_a", down.numpy())
            writer.add_tensor(f"{stored}.lora_b", in_gguf_order(name, up, config).numpy())
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
    return file


def in_gguf_order(name: str, rows: "Tensor", config: dict[str, int | str]) -> "Tensor":
    """`rows` are the outputs of the projection `name`."""
    if not (_INTERLEAVES[str(config["model_type"])] and name.endswith(("q_proj", "k_proj"))):
        return rows
    own = config.get("num_key_value_heads") if name.endswith("k_proj") else None
    heads = int(own or config["num_attention_heads"])
    return rows.reshape(heads, 2, -1, rows.shape[1]).transpose(1, 2).reshape(rows.shape)
