"""The frozen weights' products in 8 bits, by the kernel that the in-process engine serves with.

They are nearly all of a step's work, forwards and backwards. The adapter stays in float32.
"""

from typing import Any

import torch
from peft.tuners.lora import LoraLayer
from torch import Tensor

from unknot.engine.local.kernels import Arithmetic, Linear

_ARITHMETIC = Arithmetic("cpu", torch.float32, int8=True)


def quantise(model: torch.nn.Module) -> None:
    for layer in list(model.modules()):
        if isinstance(layer, LoraLayer) and type(layer.base_layer) is torch.nn.Linear:
            layer.base_layer = _Frozen(layer.base_layer)


class _Frozen(torch.nn.Module):
    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self.bias = linear.bias
        self._products = [_ARITHMETIC.linear([each]) for each in (linear.weight, linear.weight.T)]

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = _Product.apply(x, *self._products)  # type: ignore[no-untyped-call]
        return y if self.bias is None else y + self.bias


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, forwards: Linear, backwards: Linear) -> Tensor:
        context.backwards = backwards
        return _on_rows(forwards, x)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return _on_rows(context.backwards, gradients[0]), None, None


def _on_rows(product: Linear, x: Tensor) -> Tensor:
    return product(x.flatten(0, -2)).unflatten(0, x.shape[:-1])  # type: ignore[no-any-return,no-untyped-call]
