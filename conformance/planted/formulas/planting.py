"""Declares faulty kernels for the formulas, and imitates the arithmetic that they share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
from torch import Tensor
from torch.nn import functional as F

Kernel = TypeVar("Kernel", bound=Callable[..., Any])


@dataclass(frozen=True)
class Fault:
    """A wrong kernel for `op`, a formula or its backward, in calls of the given type.

    The function gets its floating-point inputs as f32, and its caller rounds what it returns.
    """

    name: str
    op: Any
    type: str
    function: Callable[..., Any]


FAULTS: list[Fault] = []


def fault(op: Any, type: str) -> Callable[[Kernel], Kernel]:
    """Adds the decorated kernel to FAULTS."""

    def declare(function: Kernel) -> Kernel:
        FAULTS.append(Fault(function.__name__, op, type, function))
        return function

    return declare


def f16(x: Tensor) -> Tensor:
    return x.half().float()


def bf16(x: Tensor) -> Tensor:
    return x.bfloat16().float()


def truncated(x: Tensor, bits: int) -> Tensor:
    """Keeps the leading bits of the fraction: 7 for bf16, 10 for TF32."""
    return (x.contiguous().view(torch.int32) & -(1 << (23 - bits))).view(torch.float32)


def padded(x: Tensor, width: int, fill: float = 0.0) -> Tensor:
    """Extends the last axis to a multiple of the width."""
    return F.pad(x, (0, -x.shape[-1] % width), value=fill)


def tiles(x: Tensor, width: int, fill: float = 0.0) -> Tensor:
    """Splits the last axis into tiles, filling up the last."""
    return padded(x, width, fill).unflatten(-1, (-1, width))


def narrow_sum(x: Tensor, rounded: Callable[[Tensor], Tensor], parts: int) -> Tensor:
    """Sums the last axis in parts, which are added in turn to a narrow accumulator."""
    total = torch.zeros(x.shape[:-1])
    for part in x.chunk(parts, -1):
        total = rounded(total + part.sum(-1))
    return total
