"""The rotary position embedding of docs/spec/rope.md."""

import numpy as np

from golden.casefile import Params, Result, Tensor
from golden.model.arithmetic import (
    FLOATS,
    fma,
    in_pieces,
    require,
    require_between,
    require_input,
    round_to_bits,
    widen,
)


def rope(params: Params, inputs: dict[str, Tensor]) -> Result:
    tensor, cos_table, sin_table = inputs["input"], inputs["cos"], inputs["sin"]
    require_input(tensor, FLOATS, None, None, None, None)  # ROPE-5
    require_input(cos_table, ("f32",), None, None)
    require_input(sin_table, ("f32",), *cos_table.bits.shape)
    (batch, _, tokens, depth), (rows, pairs) = tensor.bits.shape, cos_table.bits.shape
    require(2 * pairs <= depth)
    require_input(inputs["positions"], ("i32",), batch, tokens)
    positions = inputs["positions"].bits.view(np.int32)
    require_between(positions, 0, rows - 1)
    output = Tensor(tensor.dtype, tensor.bits.copy())  # ROPE-4
    if tensor.bits.size == 0:
        return Result({"output": output})

    cos, sin = (widen(table)[positions[:, None]] for table in (cos_table, sin_table))  # ROPE-1
    if params.get("interleaved", False):  # ROPE-2
        first, second = slice(0, 2 * pairs, 2), slice(1, 2 * pairs, 2)
    else:
        first, second = slice(pairs), slice(pairs, 2 * pairs)
    values = widen(tensor)
    x, y = values[..., first], values[..., second]  # ROPE-3
    output.bits[..., first] = round_to_bits(in_pieces(fma, x, cos, -(y * sin)), tensor.dtype)
    output.bits[..., second] = round_to_bits(in_pieces(fma, y, cos, x * sin), tensor.dtype)
    return Result({"output": output})
