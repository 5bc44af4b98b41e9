"""The activations of docs/spec/activation.md."""

import numpy as np

from golden.casefile import Array, Params, Result, Tensor
from golden.model.arithmetic import (
    FLOATS,
    fma,
    in_pieces,
    require_input,
    round_to_bits,
    widen,
    zeros,
)
from golden.model.functions import LOG2E, exp2, hex_floats, poly

_TAIL = hex_floats("""
    -0x1.e2db4p-20 0x1.cb49b4p-16 -0x1.140ba2p-13 -0x1.11df5cp-12
    0x1.d8be36p-8 -0x1.aed036p-5 -0x1.d633bcp-2 -0x1.26aefep+0""")
_CUBIC = hex_floats("0x1.a5a7dp-4 0x1.26aec2p+1")


def _gelu(x: Array) -> Array:
    """ACT-2."""
    a = np.abs(x)
    tail = np.where(a > 6, 0, exp2(fma(poly(_TAIL, a), a, -1)))
    return np.where(x < 0, x * tail, x * (1 - tail))


def _times_sigmoid(x: Array, t: Array) -> Array:
    """ACT-3."""
    e = exp2(-np.abs(t))
    result: Array = np.where(x < 0, x * e, x) / (1 + e)
    return result


def _gelu_tanh(x: Array) -> Array:
    return _times_sigmoid(x, x * poly(_CUBIC, x * x))


def _silu(x: Array) -> Array:
    return _times_sigmoid(x, x * LOG2E)


_FUNCTIONS = {"gelu": _gelu, "gelu_tanh": _gelu_tanh, "silu": _silu}


def activation(params: Params, inputs: dict[str, Tensor]) -> Result:
    tensor, up = inputs["input"], inputs.get("up")
    shape = tensor.bits.shape
    require_input(tensor, FLOATS, *shape)  # ACT-5
    if up is not None:
        require_input(up, (tensor.dtype,), *shape)
    output = zeros(tensor.dtype, shape)  # ACT-1
    if tensor.bits.size == 0:
        return Result({"output": output})

    result = in_pieces(_FUNCTIONS[params["function"]], widen(tensor).ravel())
    if up is not None:
        result *= widen(up).ravel()  # ACT-4
    output.bits[...] = round_to_bits(result, tensor.dtype).reshape(shape)
    return Result({"output": output})
