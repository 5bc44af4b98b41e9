"""The norms of docs/spec/norm.md, on all rows at once."""

import numpy as np

from golden.casefile import Params, Result, Tensor
from golden.model.arithmetic import (
    FLOATS,
    fma,
    in_pieces,
    real,
    require,
    require_input,
    round_to_bits,
    widen,
    zeros,
)
from golden.model.functions import row_sums, row_sums_of_squares


def _norm(params: Params, inputs: dict[str, Tensor], *, centred: bool) -> Result:
    tensor, weight, bias = inputs["input"], inputs.get("weight"), inputs.get("bias")
    shape = tensor.bits.shape
    require(len(shape) > 0)  # NORM-4
    require_input(tensor, FLOATS, *shape)
    for vector in filter(None, (weight, bias)):
        require_input(vector, (tensor.dtype,), shape[-1])
    require(float(params["epsilon"]) >= 0)
    epsilon = real(params["epsilon"])
    output = zeros(tensor.dtype, shape)  # NORM-1
    if tensor.bits.size == 0:
        return Result({"output": output})

    rows, n = widen(tensor).reshape(-1, shape[-1]), np.float32(shape[-1])
    if centred:
        rows = rows - row_sums(rows) / n  # NORM-5
    scaled = rows * (1 / np.sqrt(row_sums_of_squares(rows) / n + epsilon))  # NORM-2
    factor = np.ones(1, np.float32) if weight is None else widen(weight)
    # NORM-3 and NORM-6
    result = scaled * factor if bias is None else in_pieces(fma, scaled, factor, widen(bias))
    output.bits[...] = round_to_bits(result, tensor.dtype).reshape(shape)
    return Result({"output": output})


def rms_norm(params: Params, inputs: dict[str, Tensor]) -> Result:
    return _norm(params, inputs, centred=False)


def layer_norm(params: Params, inputs: dict[str, Tensor]) -> Result:
    return _norm(params, inputs, centred=True)
