"""The softmax of docs/spec/softmax.md, on all rows at once."""

import numpy as np

from golden.casefile import Params, Result, Tensor
from golden.model.arithmetic import (
    FLOATS,
    in_pieces,
    real,
    require,
    require_input,
    round_to_bits,
    widen,
    zeros,
)
from golden.model.functions import exp, log, row_sums


def softmax(params: Params, inputs: dict[str, Tensor]) -> Result:
    tensor = inputs["input"]
    shape = tensor.bits.shape
    require(len(shape) > 0)  # SOFT-5
    require_input(tensor, FLOATS, *shape)
    scale = real(params.get("scale", 1))
    output = zeros(tensor.dtype, shape)  # SOFT-1
    if tensor.bits.size == 0:
        return Result({"output": output})

    z = widen(tensor).reshape(-1, shape[-1]) * scale  # SOFT-3
    # Which zero is the largest cannot show: a row with both has a logarithm that is not 0.
    z -= np.fmax.reduce(z, axis=1, keepdims=True, initial=-np.inf)
    e = in_pieces(exp, z)
    sums = row_sums(e)
    result = z - in_pieces(log, sums) if params.get("log", False) else e * (1 / sums)  # SOFT-4
    output.bits[...] = round_to_bits(result, tensor.dtype).reshape(shape)
    return Result({"output": output})
