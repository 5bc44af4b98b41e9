"""A residual add and an RMS norm in one kernel, which returns both the norm and the sum."""

from typing import Any

import numpy as np

import karat


@karat.operation("m n, m n, n -> m n, m n", types="f32 f16 bf16", outputs="normed summed")
def add_rms_norm(x: Any, residual: Any, weight: Any, epsilon: float = 1e-6) -> Any:
    h = karat.rounded(x + residual)  # The kernel may go on from the sum that it has stored.
    return h / np.sqrt(np.mean(h * h, axis=-1, keepdims=True) + epsilon) * weight, h


@karat.kernel(op=add_rms_norm, strided=True, batch_invariant=True)
def fused(x: Any, residual: Any, weight: Any, epsilon: float) -> Any:
    summed = (x.astype(np.float32) + residual.astype(np.float32)).astype(x.dtype)
    h = np.ascontiguousarray(summed, np.float32)
    scale = 1 / np.sqrt((h * h).sum(axis=-1, keepdims=True) * (1 / h.shape[-1]) + epsilon)
    return (h * (scale * weight.astype(np.float32))).astype(x.dtype), summed
