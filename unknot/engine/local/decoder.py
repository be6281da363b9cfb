"""The forward pass of Llama and its relatives, over one key-value cache that all samples share.

The cache is a pool of slots in no particular order. A mask says which slots each token may see,
so one pass can extend many different continuations of the same prompt.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import rms_norm, scaled_dot_product_attention, silu

from unknot.engine.local.kernels import Arithmetic, Linear
from unknot.engine.local.lora import Factors
from unknot.engine.local.weights import Weights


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
    head_norms: Tensor | None
    """Qwen3 normalises each head's query and key. A row for each head."""


class _Projection:
    """Several projections of one input, as one product."""

    def __init__(self, weights: Weights, name: str, arithmetic: Arithmetic) -> None:
        self._place = (arithmetic.device, arithmetic.dtype)
        keys = {key: f"{name}.{key}" for key in ("weight", "scales", "bias")}
        own = {key: weights.tensors.pop(at) for key, at in keys.items() if at in weights.tensors}
        self._product = arithmetic.product(own)
        self._bias = own["bias"].to(*self._place) if "bias" in own else None
        self.shapes = weights.architecture.projections[name]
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
    def __init__(
        self,
        weights: Weights,
        arithmetic: Arithmetic,
        slots: int,
        tick: Callable[[], None] = lambda: None,
    ) -> None:
        """Takes the matrices out of `weights` as the kernel lays them out, to free their memory."""
        self._sizes = sizes = weights.architecture
        self._device, self._dtype = arithmetic.device, arithmetic.dtype
        self.pass_cost = arithmetic.pass_cost

        def laid_out(name: str) -> tuple[str, _Projection]:
            tick()
            return name, _Projection(weights, name, arithmetic)

        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            self._projections = dict(pool.map(laid_out, sizes.projections))
        self._embedding = weights.tensors.pop("embedding")
        self._frequencies = weights.tensors.pop("frequencies").to(self._device)
        self._norms = {name: w.to(self._device, self._dtype) for name, w in weights.tensors.items()}
        self._layers = [self._layer(number) for number in range(len(sizes.rotates))]
        shape = (len(self._layers), 2, sizes.kv_heads, slots, sizes.head_size)
        # Memory is claimed as slots are first written, and none is read before that.
        self._cache = torch.empty(shape, dtype=self._dtype, device=self._device)

    def set_adapter(self, factors: Factors) -> None:
        """Changes the adapter, and leaves the weights as they are."""
        projections = self._projections.values()
        shapes = {name: shape for each in projections for name, shape in each.shapes.items()}
        for name, (down, up) in factors.items():
            if shapes.get(name) != (len(up), down.shape[1]):
                raise ValueError(f"the adapter's {name} does not fit the model")
        for projection in projections:
            projection.set_adapter(factors)

    def run(self, batch: Batch) -> Tensor:
        """Stores the tokens' keys and values, and returns their last hidden states."""
        sizes = self._sizes
        x = self._embedding[batch.tokens].to(self._device, self._dtype) * sizes.embedding_scale
        angles = torch.tensor(batch.positions, device=self._device)[:, None] * self._frequencies
        angles = angles.repeat(1, 2)[:, None]
        cos, sin = ((part * sizes.rotary_scale).to(x) for part in (angles.cos(), angles.sin()))
        slots = torch.tensor(batch.slots, device=self._device)
        mask = torch.where(batch.visible, 0.0, -torch.inf).to(x)
        mask = mask.repeat(sizes.heads // sizes.kv_heads, 1)
        for layer, cache in zip(self._layers, self._cache, strict=True):
            qkv = layer.qkv(self._normed(x, layer.attention_norm))
            qkv = qkv.view(len(x), -1, sizes.head_size)
            qk = qkv[:, : -sizes.kv_heads]
            if layer.head_norms is not None:
                qk.copy_(rms_norm(qk, [sizes.head_size], None, sizes.epsilon) * layer.head_norms)
            if layer.rotates:
                first, second = qk.chunk(2, -1)
                qk.copy_(qk * cos + torch.cat((-second, first), -1) * sin)
            attended = layer.out(self._attend(qkv.transpose(0, 1), cache, slots, mask))
            x = x.add(attended, alpha=sizes.residual_scale)
            gate, up = layer.gate_up(self._normed(x, layer.mlp_norm)).chunk(2, -1)
            x = x.add(layer.down(silu(gate) * up), alpha=sizes.residual_scale)
        return x

    def logits(self, hidden: Tensor) -> Tensor:
        scores = self._projections["head"](self._normed(hidden, self._norms["norm"]))
        return scores.div_(self._sizes.logit_divisor)

    def _layer(self, number: int) -> _Layer:
        return _Layer(
            self._norms[f"{number}.attention_norm"],
            self._projections[f"{number}.qkv"],
            self._projections[f"{number}.out"],
            self._norms[f"{number}.mlp_norm"],
            self._projections[f"{number}.gate_up"],
            self._projections[f"{number}.down"],
            self._sizes.rotates[number],
            self._norms.get(f"{number}.head_norms"),
        )

    def _normed(self, x: Tensor, weight: Tensor) -> Tensor:
        return rms_norm(x, weight.shape, weight, self._sizes.epsilon)

    def _attend(self, qkv: Tensor, cache: Tensor, slots: Tensor, mask: Tensor) -> Tensor:
        sizes = self._sizes
        cache[:, :, slots] = torch.unflatten(qkv[sizes.heads :], 0, (2, sizes.kv_heads))
        keys, values = cache[:, None, :, : mask.shape[1]]
        # Heads that share keys go in as further rows of one head, so the cache is not copied.
        queries = qkv[: sizes.heads].reshape(1, sizes.kv_heads, -1, sizes.head_size)
        scale = sizes.attention_scale
        mixed = scaled_dot_product_attention(queries, keys, values, mask, scale=scale)
        return mixed.reshape(sizes.heads, len(slots), -1).transpose(0, 1).flatten(1)
