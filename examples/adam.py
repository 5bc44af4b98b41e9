"""One step of AdamW. The parameters have the call's type, and the moments are always f32."""

import math
from typing import Any

import numpy as np

import karat


@karat.operation(
    "n, n, n:f32, n:f32 -> n, n:f32, n:f32",
    types="f32 bf16",
    domains={"v": (0, math.inf), "step": [1, 2, 1000]},
    outputs="new_p new_m new_v",
)
def adam(
    p: Any,
    g: Any,
    m: Any,
    v: Any,
    step: int,
    lr: float = 1e-3,
    beta1: float = 0.9,
    beta2: float = 0.999,
    epsilon: float = 1e-8,
    decay: float = 0.01,
) -> Any:
    m = beta1 * m + (1 - beta1) * g
    v = beta2 * v + (1 - beta2) * g * g
    update = m / (1 - beta1**step) / (np.sqrt(v / (1 - beta2**step)) + epsilon)
    return p - lr * (update + decay * p), m, v


@karat.kernel(op=adam, in_place=True)
def fused(p: Any, g: Any, m: Any, v: Any, step: int, **params: float) -> Any:
    lr, beta1, beta2, epsilon, decay = map(np.float32, params.values())
    wide, g = p.astype(np.float32), g.astype(np.float32)
    m, v = beta1 * m + (1 - beta1) * g, beta2 * v + (1 - beta2) * g * g
    denominator = np.sqrt(v) / np.sqrt(1 - beta2**step) + epsilon
    new = wide * (1 - lr * decay) - lr / (1 - beta1**step) * (m / denominator)
    return new.astype(p.dtype), m, v
