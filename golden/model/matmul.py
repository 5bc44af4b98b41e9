"""The matrix products of docs/spec/product.md."""

import math

import numpy as np

from golden.casefile import Array, Params, Result, Tensor
from golden.model.arithmetic import FLOATS, require, require_input, round_to_bits, widen, zeros
from golden.model.chain import bands, chain, exact_sums, float_sums, wrapped
from golden.model.quant import FORMATS, code_numbers, require_blocks, tensor_scale
from golden.model.small_types import FP8

_INTEGERS = {"i8": np.int8, "u8": np.uint8, "i32": np.int32}
_ZERO = np.float32(0)


def numbers(tensor: Tensor) -> Array:
    """Integers as they are, and anything else in f32."""
    return tensor.bits.view(_INTEGERS[tensor.dtype]) if tensor.dtype in _INTEGERS else widen(tensor)


def _matrices(tensor: Tensor, rank: int, k_first: bool) -> Tensor:
    """An operand as [..., m or n, k], with its missing dimensions (PROD-1)."""
    bits = tensor.bits.reshape((1,) * (rank - tensor.bits.ndim) + tensor.bits.shape)
    return Tensor(tensor.dtype, bits.swapaxes(-1, -2) if k_first else bits)


def _sums(a: Tensor, b: Tensor, shape: list[int]) -> Array:
    """The sums of a [..., m, k] and b [..., n, k], for an output that is not empty.

    A dimension that only one side has becomes more of its rows, so that nothing is repeated.
    """
    last, k = len(shape) - 1, a.bits.shape[-1]
    if k == 0:
        return np.zeros(shape, np.float32)
    both = [d for d in range(last - 1) if a.bits.shape[d] == b.bits.shape[d]]
    only_a = [d for d in range(last - 1) if a.bits.shape[d] > b.bits.shape[d]]
    only_b = [d for d in range(last - 1) if a.bits.shape[d] < b.bits.shape[d]]
    batch = math.prod(shape[d] for d in both)
    x, w = (
        numbers(side).transpose(last, *both, *only_a, *only_b, last - 1).reshape(k, batch, -1)
        for side in (a, b)
    )
    sums = exact_sums(x, w) if a.dtype in _INTEGERS else float_sums(x, w)
    order = [*both, *only_a, last - 1, *only_b, last]
    return sums.reshape([shape[d] for d in order]).transpose(np.argsort(order))


def _scale(tensor: Tensor | None, extent: int) -> Array:
    if tensor is None:
        return np.ones(1, np.float32)
    require_input(tensor, ("f32",), None)
    require(len(tensor.bits) in (1, extent))
    return widen(tensor)


def matmul(params: Params, inputs: dict[str, Tensor]) -> Result:
    a, b, bias = inputs["a"], inputs["b"], inputs.get("bias")
    integers = a.dtype in ("i8", "u8")
    dtype = params.get("dtype", "i32" if integers else a.dtype if a.dtype in FLOATS else "f32")
    scaled = "a_scale" in inputs or "b_scale" in inputs
    require_input(a, (*FLOATS, *FP8, "i8", "u8"), *a.bits.shape)  # PROD-1, PROD-10
    require_input(b, ("i8" if integers else a.dtype,), *b.bits.shape)
    require(dtype in FLOATS or (dtype == "i32" and integers and not scaled))
    require(min(a.bits.ndim, b.bits.ndim) >= 2)
    rank = max(a.bits.ndim, b.bits.ndim)
    a = _matrices(a, rank, params.get("transpose_a", False))
    b = _matrices(b, rank, not params.get("transpose_b", False))
    (*a_batch, m, k), (*b_batch, n, b_k) = a.bits.shape, b.bits.shape
    pairs = list(zip(a_batch, b_batch, strict=True))
    require(k == b_k and all(p == q or 1 in (p, q) for p, q in pairs))
    if bias is not None:
        require_input(bias, (dtype,), n)
    a_scale, b_scale = _scale(inputs.get("a_scale"), m), _scale(inputs.get("b_scale"), n)
    shape = [*(q if p == 1 else p for p, q in pairs), m, n]
    output = zeros(dtype, shape)
    if output.bits.size == 0:
        return Result({"output": output})

    s, offset = _sums(a, b, shape), _ZERO if bias is None else numbers(bias)
    if dtype == "i32":  # PROD-3
        output.bits[...] = wrapped(s.astype(np.float64) + offset).view(np.uint32)
    else:  # PROD-4
        s = wrapped(s).astype(np.float32) if integers else s
        output.bits[...] = round_to_bits(s * a_scale[:, None] * b_scale + offset, dtype)
    return Result({"output": output})


def quantized_matmul(params: Params, inputs: dict[str, Tensor]) -> Result:
    a, a_scales, b, b_scales = inputs["a"], inputs.get("a_scales"), inputs["b"], inputs["b_scales"]
    name, dtype = params["format"], params.get("dtype", a.dtype if a.dtype in FLOATS else "f32")
    a_name = "q8_0" if (name, a.dtype) == ("q4_0", "i8") else name  # PROD-5
    n, k = require_blocks(name, b, b_scales)  # PROD-10
    if a_scales is None:
        require_input(a, FLOATS, None, k)
    else:
        require(require_blocks(a_name, a, a_scales)[1] == k)
    require(dtype in FLOATS)
    g = tensor_scale(name, inputs.get("tensor_scale"))
    m = len(a.bits)
    output = zeros(dtype, (m, n))
    if output.bits.size == 0:
        return Result({"output": output})

    block = FORMATS[name].block
    blocks = k // block
    x = widen(a) if a_scales is None else code_numbers(a_name, a)
    x, w = x.reshape(m, blocks, block).T, code_numbers(name, b).reshape(n, blocks, block).T
    x_scales = np.ones((blocks, m), np.float32) if a_scales is None else widen(a_scales).T
    w_scales = widen(b_scales).T
    block_sums = float_sums if a_scales is None or name == "mxfp8" else exact_sums
    for rows in bands(m, blocks * n):  # PROD-5
        t = block_sums(x[:, :, rows], w).astype(np.float32, copy=False)
        s = chain(t, x_scales[:, rows, None] * w_scales[:, None, :])
        output.bits[rows] = round_to_bits(s * g + _ZERO, dtype)
    return Result({"output": output})
