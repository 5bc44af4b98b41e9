"""The norms of docs/spec/norm.md, on all rows at once."""

import numpy as np

from golden.casefile import Params, Result, Tensor
from golden.model.arithmetic import fma, require, require_input, round_to_bits, widen, zeros

_PARTS = 32


def rms_norm(params: Params, inputs: dict[str, Tensor]) -> Result:
    tensor, weight, epsilon = inputs["input"], inputs.get("weight"), float(params["epsilon"])
    shape = tensor.bits.shape
    require(len(shape) > 0)  # NORM-4
    require_input(tensor, ("f32", "f16", "bf16"), *shape)
    if weight is not None:
        require_input(weight, (tensor.dtype,), shape[-1])
    require(0 <= epsilon <= float(np.finfo(np.float32).max))
    output = zeros(tensor.dtype, shape)  # NORM-1
    if tensor.bits.size == 0:
        return Result({"output": output})

    rows = widen(tensor).reshape(-1, shape[-1])
    parts = np.zeros((len(rows), _PARTS), np.float32)  # NORM-2
    for start in range(0, shape[-1], _PARTS):
        block = rows[:, start : start + _PARTS]
        parts[:, : block.shape[1]] = fma(block, block, parts[:, : block.shape[1]])
    while parts.shape[1] > 1:
        parts = np.add(*np.split(parts, 2, axis=1))
    scale = np.float32(1) / np.sqrt(parts / np.float32(shape[-1]) + np.float32(epsilon))

    result = rows * scale if weight is None else rows * scale * widen(weight)  # NORM-3
    output.bits[...] = round_to_bits(result, tensor.dtype).reshape(shape)
    return Result({"output": output})
