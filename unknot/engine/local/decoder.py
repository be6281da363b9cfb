"""The forward pass of Llama and its relatives, over one key-value cache that all samples share.

The cache is a pool of slots in no particular order. A mask says which slots each token may see,
so one pass can extend many different continuations of the same prompt.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import rms_norm, scaled_dot_product_attention, silu

from unknot.engine.local.kernels import Arithmetic, Linear
from unknot.engine.local.lora import Factors

FAMILIES = ("llama", "granite", "qwen2", "qwen3", "smollm3")


def covers(config: Any) -> bool:
    return (
        config.model_type in FAMILIES
        and config.hidden_act == "silu"
        and not getattr(config, "use_sliding_window", False)
        and not getattr(config, "quantization_config", None)
        # These rotate a token differently as the text grows, so a cached key would go stale.
        and config.rope_parameters["rope_type"] not in ("dynamic", "longrope")
    )


@dataclass(frozen=True)
class Batch:
    tokens: list[int]
    positions: list[int]
    slots: list[int]
    """Where each token's key and value are stored."""
    visible: Tensor
    """Booleans, a row for each token and a column for each slot up to the last in use."""


@dataclass(frozen=True)
class _Layer:
    attention_norm: Tensor
    qkv: Linear
    out: Linear
    mlp_norm: Tensor
    gate_up: Linear
    down: Linear
    rotates: bool
    """SmolLM3 gives some layers no positions."""
    head_norms: Tensor | None
    """Qwen3 normalises each head's query and key. A row for each head."""


class _Projection:
    """Several projections of one input, as one product."""

    def __init__(self, arithmetic: Arithmetic, parts: dict[str, Any]) -> None:
        self._place = (arithmetic.device, arithmetic.dtype)
        self._product = arithmetic.linear([part.weight for part in parts.values()])
        biases = [part.bias for part in parts.values() if part.bias is not None]
        self._bias = torch.cat(biases).to(*self._place) if biases else None
        self.shapes = {name: tuple(part.weight.shape) for name, part in parts.items()}
        self.set_adapter({})

    def set_adapter(self, factors: Factors) -> None:
        """LoRA is applied separately, since merging would round most of its change away."""
        pairs = [
            factors.get(name, (torch.empty(0, columns), torch.empty(rows, 0)))
            for name, (rows, columns) in self.shapes.items()
        ]
        downs, ups = zip(*pairs, strict=True)
        self._down = torch.cat(downs).to(*self._place)
        self._up = torch.block_diag(*ups).to(*self._place)  # type: ignore[no-untyped-call]

    def __call__(self, x: Tensor) -> Tensor:
        y = self._product(x) if self._bias is None else self._product(x) + self._bias
        return y.addmm_(x @ self._down.T, self._up.T) if len(self._down) else y


class Decoder:
    def __init__(self, model: Any, arithmetic: Arithmetic, slots: int) -> None:
        """Takes `model` apart layer by layer, so that its weights are never all held twice."""
        config, body = model.config, model.model
        self._device, self._dtype = arithmetic.device, arithmetic.dtype
        self.pass_cost = arithmetic.pass_cost
        self._heads, self._kv_heads = config.num_attention_heads, config.num_key_value_heads
        self._head_size = body.layers[0].self_attn.head_dim
        self._attention_scale = body.layers[0].self_attn.scaling
        # Granite scales its embeddings, what each layer adds, and its logits.
        self._embedding_scale = getattr(config, "embedding_multiplier", 1)
        self._residual_scale = getattr(config, "residual_multiplier", 1)
        self._logit_divisor = getattr(config, "logits_scaling", 1)
        self._epsilon = config.rms_norm_eps
        self._embed, self._rotary = body.embed_tokens, body.rotary_emb
        self._norm = body.norm.weight.to(self._device, self._dtype)
        self._arithmetic, self._projections = arithmetic, list[_Projection]()
        self._head = self._joined(model, "", "lm_head")
        self._layers = [self._layer(body.layers.pop(0), at) for at in range(len(body.layers))]
        shape = (len(self._layers), 2, self._kv_heads, slots, self._head_size)
        # Memory is claimed as slots are first written, and none is read before that.
        self._cache = torch.empty(shape, dtype=self._dtype, device=self._device)

    def set_adapter(self, factors: Factors) -> None:
        """Changes the adapter, and leaves the weights as they are."""
        shapes = {name: shape for each in self._projections for name, shape in each.shapes.items()}
        for name, (down, up) in factors.items():
            if shapes.get(name) != (len(up), down.shape[1]):
                raise ValueError(f"the adapter's {name} does not fit the model")
        for projection in self._projections:
            projection.set_adapter(factors)

    def run(self, batch: Batch) -> Tensor:
        """Stores the tokens' keys and values, and returns their last hidden states."""
        x: Tensor = self._embed(torch.tensor(batch.tokens)).to(self._device, self._dtype)
        x = x * self._embedding_scale
        angles = self._rotary(x, torch.tensor([batch.positions], device=self._device))
        cos, sin = (part[0, :, None] for part in angles)
        slots = torch.tensor(batch.slots, device=self._device)
        mask = torch.where(batch.visible, 0.0, -torch.inf).to(x)
        mask = mask.repeat(self._heads // self._kv_heads, 1)
        for layer, cache in zip(self._layers, self._cache, strict=True):
            qkv = layer.qkv(self._normed(x, layer.attention_norm))
            qkv = qkv.view(len(x), -1, self._head_size)
            qk = qkv[:, : -self._kv_heads]
            if layer.head_norms is not None:
                qk.copy_(rms_norm(qk, [self._head_size], None, self._epsilon) * layer.head_norms)
            if layer.rotates:
                first, second = qk.chunk(2, -1)
                qk.copy_(qk * cos + torch.cat((-second, first), -1) * sin)
            attended = layer.out(self._attend(qkv.transpose(0, 1), cache, slots, mask))
            x = x.add(attended, alpha=self._residual_scale)
            gate, up = layer.gate_up(self._normed(x, layer.mlp_norm)).chunk(2, -1)
            x = x.add(layer.down(silu(gate) * up), alpha=self._residual_scale)
        return x

    def logits(self, hidden: Tensor) -> Tensor:
        return self._head(self._normed(hidden, self._norm)).div_(self._logit_divisor)

    def _layer(self, layer: Any, number: int) -> _Layer:
        path = f"model.layers.{number}."
        return _Layer(
            layer.input_layernorm.weight.to(self._device, self._dtype),
            self._joined(layer, path, "self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
            self._joined(layer, path, "self_attn.o_proj"),
            layer.post_attention_layernorm.weight.to(self._device, self._dtype),
            self._joined(layer, path, "mlp.gate_proj", "mlp.up_proj"),
            self._joined(layer, path, "mlp.down_proj"),
            bool(getattr(layer.self_attn, "use_rope", True)),
            self._head_norms(layer.self_attn),
        )

    def _head_norms(self, attention: Any) -> Tensor | None:
        if not hasattr(attention, "q_norm"):
            return None
        rows = [attention.q_norm.weight] * self._heads + [attention.k_norm.weight] * self._kv_heads
        return torch.stack(rows).to(self._device, self._dtype)

    def _joined(self, owner: Any, path: str, *names: str) -> _Projection:
        parts = {path + name: owner.get_submodule(name) for name in names}
        self._projections.append(_Projection(self._arithmetic, parts))
        return self._projections[-1]

    def _normed(self, x: Tensor, weight: Tensor) -> Tensor:
        return rms_norm(x, weight.shape, weight, self._epsilon)

    def _attend(self, qkv: Tensor, cache: Tensor, slots: Tensor, mask: Tensor) -> Tensor:
        cache[:, :, slots] = torch.unflatten(qkv[self._heads :], 0, (2, self._kv_heads))
        keys, values = cache[:, None, :, : mask.shape[1]]
        # Heads that share keys go in as further rows of one head, so the cache is not copied.
        queries = qkv[: self._heads].reshape(1, self._kv_heads, -1, self._head_size)
        scale = self._attention_scale
        mixed = scaled_dot_product_attention(queries, keys, values, mask, scale=scale)
        return mixed.reshape(self._heads, len(slots), -1).transpose(0, 1).flatten(1)
