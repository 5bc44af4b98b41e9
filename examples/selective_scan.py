"""Mamba's selective scan. The formula is a loop over time, and the kernel is a parallel scan."""

import math
from typing import Any

import numpy as np

import karat


@karat.operation(
    "l d, l d, d s, l s, l s -> l d",
    sizes={"s": [4, 16]},
    domains={"delta": (0, 4), "a": (-math.inf, 0)},
)
def selective_scan(x: Any, delta: Any, a: Any, b: Any, c: Any) -> Any:
    decay = np.exp(delta[:, :, None] * a)
    pushed = (delta * x)[:, :, None] * b[:, None, :]
    state, states = np.zeros(a.shape), []
    for t in range(len(x)):
        state = decay[t] * state + pushed[t]
        states.append(state)
    return np.einsum("lds,ls->ld", np.stack(states), c)


@karat.kernel(op=selective_scan)
def by_doubling(x: Any, delta: Any, a: Any, b: Any, c: Any) -> Any:
    decay = np.exp(delta[:, :, None] * a)
    state = (delta * x)[:, :, None] * b[:, None, :]
    reach = 1
    while reach < len(x):
        state[reach:] += decay[reach:] * state[:-reach]
        decay[reach:] = decay[reach:] * decay[:-reach]
        reach *= 2
    return (state * c[:, None, :]).sum(axis=-1)
