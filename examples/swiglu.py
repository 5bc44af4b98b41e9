"""SwiGLU on a tensor whose two halves are the gate and the value. swiglu.c has a kernel in C."""

from typing import Any

import numpy as np

import karat


@karat.operation("... 2*n -> ... n", types="f32 bf16")
def swiglu(x: Any, beta: float = 1.0) -> Any:
    gate, up = np.split(x, 2, axis=-1)
    return gate / (1 + np.exp(-beta * gate)) * up


@karat.kernel(op=swiglu)
def in_base_two(x: Any, beta: float, out: Any) -> None:
    gate, up = np.split(x.astype(np.float32), 2, axis=-1)
    out[...] = gate * (1 / (1 + np.exp2(gate * np.float32(-beta * 1.4426950408889634)))) * up
