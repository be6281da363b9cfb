"""A model's weights in the form that the decoder multiplies by, and its sizes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from pydantic import BaseModel
from torch import Tensor

from unknot.engine.local.kernels import Arithmetic

FAMILIES = ("llama", "granite", "qwen2", "qwen3", "smollm3")
_JOINED = {
    "qkv": ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    "out": ("self_attn.o_proj",),
    "gate_up": ("mlp.gate_proj", "mlp.up_proj"),
    "down": ("mlp.down_proj",),
}


def covers(config: Any) -> bool:
    """Whether every layer is plain attention over all earlier tokens, as the decoder has it."""
    return (
        config.model_type in FAMILIES
        and config.hidden_act == "silu"
        and not getattr(config, "use_sliding_window", False)
        and not getattr(config, "quantization_config", None)
        # These rotate a token differently as the text grows, so a cached key would go stale.
        and config.rope_parameters["rope_type"] not in ("dynamic", "longrope")
    )


class Architecture(BaseModel):
    heads: int
    kv_heads: int
    head_size: int
    attention_scale: float
    rotary_scale: float
    epsilon: float
    embedding_scale: float
    """Granite scales its embeddings, what each layer adds, and its logits."""
    residual_scale: float
    logit_divisor: float
    rotates: list[bool]
    """For each layer. SmolLM3 gives some layers no positions."""
    projections: dict[str, dict[str, tuple[int, int]]]
    """For each product, the names and shapes of the model's matrices that it joins."""
    end_tokens: list[int]


@dataclass(frozen=True)
class Weights:
    architecture: Architecture
    tensors: dict[str, Tensor]


def convert(model: Any, arithmetic: Arithmetic, tick: Callable[[], None] = lambda: None) -> Weights:
    """Takes a transformers model apart layer by layer, so that no weight is held twice for long."""
    config, body = model.config, model.model
    attention = [layer.self_attn for layer in body.layers]
    architecture = Architecture(
        heads=config.num_attention_heads,
        kv_heads=config.num_key_value_heads,
        head_size=attention[0].head_dim,
        attention_scale=attention[0].scaling,
        rotary_scale=body.rotary_emb.attention_scaling,
        epsilon=config.rms_norm_eps,
        embedding_scale=getattr(config, "embedding_multiplier", 1),
        residual_scale=getattr(config, "residual_multiplier", 1),
        logit_divisor=getattr(config, "logits_scaling", 1),
        rotates=[bool(getattr(each, "use_rope", True)) for each in attention],
        projections={},
        end_tokens=end_tokens(model),
    )
    del attention
    tensors = {
        "embedding": body.embed_tokens.weight.data,
        "frequencies": body.rotary_emb.inv_freq.float(),
        "norm": body.norm.weight.data,
    }

    def join(name: str, parts: dict[str, Any]) -> None:
        architecture.projections[name] = {key: part.weight.shape[:] for key, part in parts.items()}
        matrix = arithmetic.matrix([part.weight for part in parts.values()])
        tensors.update({f"{name}.{key}": value for key, value in matrix.items()})
        if biases := [part.bias for part in parts.values() if part.bias is not None]:
            tensors[f"{name}.bias"] = torch.cat(biases)

    join("head", {"lm_head": model.lm_head})
    for number in range(len(body.layers)):
        tick()
        layer, path = body.layers.pop(0), f"model.layers.{number}."
        for name, parts in _JOINED.items():
            join(f"{number}.{name}", {path + part: layer.get_submodule(part) for part in parts})
        tensors |= {f"{number}.{name}": norm for name, norm in _norms(layer, architecture).items()}
    return Weights(architecture, tensors)


def end_tokens(model: Any) -> list[int]:
    ends = model.generation_config.eos_token_id
    return [] if ends is None else ends if isinstance(ends, list) else [ends]


def _norms(layer: Any, architecture: Architecture) -> dict[str, Tensor]:
    found = {
        "attention_norm": layer.input_layernorm.weight.data,
        "mlp_norm": layer.post_attention_layernorm.weight.data,
    }
    if hasattr(attention := layer.self_attn, "q_norm"):
        queries, keys = [attention.q_norm.weight], [attention.k_norm.weight]
        found["head_norms"] = torch.stack(
            queries * architecture.heads + keys * architecture.kv_heads
        )
    return found
