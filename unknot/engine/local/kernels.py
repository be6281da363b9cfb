"""Matrix products, by whichever kernel this machine runs fastest."""

import logging
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import torch
from torch import Tensor

from unknot.core.engine_settings import Precision
from unknot.core.errors import EngineError
from unknot.engine.models import gist

Linear = Callable[[Tensor], Tensor]

_BLOCK = 64  # channels that one rotation mixes
_USUAL_ROWS = 32  # oneDNN lays weights out for an expected number of rows
_SLAB = 128  # weight rows quantised at once: their float copy stays in the CPU's cache
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Arithmetic:
    device: str
    dtype: torch.dtype
    """Of activations and the key-value cache, and of weights unless `int8`."""
    int8: bool = False

    @property
    def pass_cost(self) -> int:
        """Tokens that are worth running in vain to save one pass. Where a CPU has no instructions
        for the products, a pass of more than four tokens costs in proportion to its width."""
        slow = not _has_vnni() if self.int8 else self.dtype == torch.float32
        return 6 if slow and self.device == "cpu" else 10

    def linear(self, weights: list[Tensor]) -> Linear:
        """`x @ cat(weights).T`. It keeps its own copy, so the caller can drop `weights`."""
        return self.product(self.matrix(weights))

    def matrix(self, weights: list[Tensor]) -> dict[str, Tensor]:
        """`cat(weights)` as a `weight`, and if that is in 8 bits, the `scales` of its rows."""
        if self.int8 and weights[0].shape[1] % _BLOCK == 0:
            return _int8_matrix(weights, self.dtype)
        return {"weight": torch.cat(weights).to(self.device, self.dtype)}

    def product(self, matrix: dict[str, Tensor]) -> Linear:
        weight = matrix["weight"]
        if "scales" in matrix:
            return _int8_product(weight, matrix["scales"], self.dtype)
        packs = self.device == "cpu" and self.dtype == torch.bfloat16 and cpu_has("avx512_bf16")
        if packs and _works(_packed_product):
            return _packed_product(weight)
        return partial(torch.nn.functional.linear, weight=weight)


def choose(precision: Precision) -> Arithmetic:
    """Without instructions for it, bfloat16 is emulated and far slower than float32."""
    if precision != "int8" and torch.cuda.is_available():
        half = torch.bfloat16 if torch.cuda.is_bf16_supported(False) else torch.float16
        return Arithmetic("cuda", half if precision == "auto" else getattr(torch, precision))
    if precision in ("bfloat16", "float32"):
        return Arithmetic("cpu", getattr(torch, precision))
    int8 = has_int8()
    if precision == "int8" and not int8:
        raise EngineError(
            "int8 needs an x86 CPU with AVX2, and a torch with its 8-bit operators; "
            'set engine.precision to "auto"'
        )
    fast_bfloat16 = cpu_has("avx512_bf16", "bf16")
    return Arithmetic("cpu", torch.bfloat16 if fast_bfloat16 else torch.float32, int8)


def has_int8() -> bool:
    return cpu_has("avx2") and _works(_int8_trial)


def cpu_has(*features: str) -> bool:
    found = torch.cpu.get_capabilities()
    has_onednn: bool = torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
    return has_onednn and any(map(found.get, features))


def _has_vnni() -> bool:
    return cpu_has("avx512_vnni", "avx_vnni")


@cache
def _works(kernel: Callable[[Tensor], Linear]) -> bool:
    """The fast kernels use torch's private operators, which a release may drop or change."""
    identity = torch.eye(_BLOCK, dtype=torch.bfloat16)
    try:
        if not torch.allclose(kernel(identity)(identity), identity, atol=0.05):
            raise RuntimeError("it gives a wrong product")
    except (AttributeError, RuntimeError, TypeError) as error:
        lack = "torch %s lacks a fast kernel (%s), so the model runs on slower, plain ones"
        _log.warning(lack, torch.__version__, gist(error))
        return False
    return True


def _packed_product(weight: Tensor) -> Linear:
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, _USUAL_ROWS)
    return lambda x: torch.ops.mkldnn._linear_pointwise(x, packed, None, "none", [], "")


def _int8_trial(weight: Tensor) -> Linear:
    return Arithmetic("cpu", weight.dtype, int8=True).linear([weight])


def _int8_matrix(weights: list[Tensor], dtype: torch.dtype) -> dict[str, Tensor]:
    """Weights and activations in 8 bits, with a scale for each row of either.

    A few channels are far larger than the rest and would use up the range. Rotating both sides
    by the same orthogonal matrix spreads them out and leaves the product as it was.
    """
    rows, columns = sum(map(len, weights)), weights[0].shape[1]
    whole, scales, done = torch.empty(rows, columns, dtype=torch.int8), torch.empty(rows), 0
    for slab in (slab for weight in weights for slab in torch.split(weight, _SLAB)):
        place = slice(done, done := done + len(slab))
        whole[place], scales[place, None] = _quantise(_rotate(slab.to(dtype)).float(), 127)
    return {"weight": whole, "scales": scales}


def _int8_product(weight: Tensor, scales: Tensor, dtype: torch.dtype) -> Linear:
    # Without VNNI, pairs of products are summed in 16 bits, which a full range would overflow.
    kernel, top = (_onednn, 127) if _has_vnni() else (_fbgemm, 63)
    product = kernel(weight, scales, top)

    def linear(x: Tensor) -> Tensor:
        levels, scale = _quantise(_rotate(x).float(), top)
        return product(levels).mul_(scale).to(dtype)

    return linear


def _onednn(weight: Tensor, scales: Tensor, top: int) -> Linear:
    packed = torch.ops.onednn.qlinear_prepack(weight, [_USUAL_ROWS, weight.shape[1]])
    zeros = torch.zeros(len(weight), dtype=torch.long)

    def product(levels: Tensor) -> Tensor:
        unsigned = levels.add_(top).to(torch.uint8)  # it has no fast kernel for signed input
        result: Tensor = torch.ops.onednn.qlinear_pointwise(
            unsigned, 1.0, top, packed, scales, zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return result

    return product


def _fbgemm(weight: Tensor, scales: Tensor, top: int) -> Linear:
    """Without VNNI, oneDNN lays the weights out again for every product, and FBGEMM does not."""
    zeros = torch.zeros(len(weight), dtype=torch.long)
    # Deprecated in torch 2.13. `catch_warnings` is not safe among threads.
    warnings.filterwarnings("ignore", ".*quantized tensor", UserWarning, __name__)
    quantised = torch._make_per_channel_quantized_tensor(weight, scales.double(), zeros, 0)
    packed = torch.ops.quantized.linear_prepack(quantised, None)
    multiply = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32
    return lambda levels: multiply(levels, 1.0, top, packed)


def _quantise(rows: Tensor, top: int) -> tuple[Tensor, Tensor]:
    scale = rows.abs().amax(-1, keepdim=True).clamp_(min=1e-12).div_(top)
    return rows.div_(scale).round_(), scale


def _rotate(rows: Tensor) -> Tensor:
    return (rows.reshape(-1, _BLOCK) @ _hadamard(rows.dtype)).view(rows.shape)


@cache
def _hadamard(dtype: torch.dtype) -> Tensor:
    signs = [[(-1) ** (i & j).bit_count() for j in range(_BLOCK)] for i in range(_BLOCK)]
    return torch.tensor(signs, dtype=dtype).div(_BLOCK**0.5)
