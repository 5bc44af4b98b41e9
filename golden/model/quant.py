"""The casts and block formats of docs/spec/quant.md, on all blocks at once."""

from dataclasses import dataclass

import numpy as np

from golden.casefile import Array, Params, Result, Tensor
from golden.model.arithmetic import FLOATS, require, require_input, round_to_bits, widen, zeros
from golden.model.small_types import FP8, decode, encode

_LARGEST = {"f32": (2 - 2**-23) * 2.0**127, "f16": 65504.0, "bf16": (2 - 2**-7) * 2.0**127}
_ONE = np.float32(1)


@dataclass(frozen=True)
class Format:
    """A row of the table of QUANT-4."""

    block: int
    code_type: str
    codes_per_byte: int
    scale_type: str


FORMATS = {
    "mxfp8": Format(32, "f8_e4m3", 1, "f8_e8m0"),
    "mxfp4": Format(32, "u8", 2, "f8_e8m0"),
    "nvfp4": Format(16, "u8", 2, "f8_e4m3"),
    "q8_0": Format(32, "i8", 1, "f16"),
    "q4_0": Format(32, "u8", 2, "f16"),
}
# The elements' type, and L, p and f of QUANT-5.
_MX = {"mxfp8": ("f8_e4m3", 448, 8, 3), "mxfp4": ("e2m1", 6, 2, 1)}


def cast(params: Params, inputs: dict[str, Tensor]) -> Result:
    tensor, saturate = inputs["input"], params.get("saturate", False)
    dtype = params.get("dtype", "f32" if tensor.dtype in FP8 else tensor.dtype)
    shape = tensor.bits.shape
    require_input(tensor, FLOATS + FP8, *shape)  # QUANT-8
    require(dtype in FLOATS + FP8)
    output = zeros(dtype, shape)
    if tensor.bits.size == 0:
        return Result({"output": output})

    values = widen(Tensor(tensor.dtype, tensor.bits.reshape(-1)))
    if dtype in FP8:  # QUANT-2, QUANT-3
        bits = encode(values, dtype, saturate=saturate)
    else:
        limit = _LARGEST[dtype] if saturate else np.inf
        bits = round_to_bits(np.clip(values, -limit, limit), dtype)
    output.bits[...] = bits.reshape(shape)
    return Result({"output": output})


def tensor_scale(name: str, tensor: Tensor | None) -> np.float32:
    """g, if the format and QUANT-8 allow it."""
    if tensor is None:
        return _ONE
    require(name == "nvfp4")
    require_input(tensor, ("f32",), 1)
    return np.float32(widen(tensor)[0])


def _mx_exponents(name: str, rule: str, a: Array) -> Array:
    """The e of QUANT-5, wherever a is finite."""
    _, largest, p, f = _MX[name]
    if rule == "rceil":
        a, p = a * (_ONE / np.float32(largest)), 0
    fraction, exponent = np.frexp(a.astype(np.float64))
    significand, logarithm = 2 * fraction, exponent - 1  # The significand is from 1 to below 2.
    if rule == "even":
        logarithm += np.floor(significand * 2**f + 0.5) == 2 ** (f + 1)
    elif rule != "floor":
        logarithm += significand > 1
    return np.where(a == 0, -127, np.maximum(logarithm - p, -127))


def _quantize_blocks(name: str, rule: str, g: np.float32, x: Array) -> tuple[Array, Array]:
    """The codes (QUANT-6) and the bits of the scales (QUANT-5), for one block to a row of x."""
    # The maximum that argmax finds is the first, and a NaN beats every number.
    m = np.take_along_axis(x, np.argmax(np.abs(x), axis=1, keepdims=True), axis=1)
    m = np.where(m == 0, 0, m)
    a = np.abs(m)
    if name in _MX:
        scales = np.where(np.isfinite(a), _mx_exponents(name, rule, a) + 127, 0xFF)
        return encode(x * (_ONE / decode(scales, "f8_e8m0")), _MX[name][0], saturate=True), scales
    if name == "nvfp4":
        scales = encode(np.clip(a / np.float32(6) / g, 2**-6, 448), "f8_e4m3", saturate=False)
        return encode(x * (_ONE / g / decode(scales, "f8_e4m3")), "e2m1", saturate=True), scales

    d = a / np.float32(127) if name == "q8_0" else m / np.float32(-8)
    scaled = x * np.where(d == 0, 0, _ONE / d)
    if name == "q8_0":
        # In f32, the sum could round up to a whole number.
        whole = np.trunc(scaled + np.copysign(0.5, scaled, dtype=np.float64))
        codes = np.where(np.isnan(scaled), 0, np.clip(whole, -127, 127))
    else:
        codes = np.where(np.isnan(scaled), 8, np.floor(np.clip(scaled + np.float32(8.5), 0, 15)))
    return codes.astype(np.int8).view(np.uint8), round_to_bits(d, "f16")


def quantize(params: Params, inputs: dict[str, Tensor]) -> Result:
    tensor, name, rule = inputs["input"], params["format"], params.get("scale_rule", "floor")
    layout = FORMATS[name]
    require_input(tensor, FLOATS, None, None)  # QUANT-8
    rows, k = tensor.bits.shape
    require(k % layout.block == 0 and (rule == "floor" or name in _MX))
    g = tensor_scale(name, inputs.get("tensor_scale"))
    output = zeros(layout.code_type, (rows, k // layout.codes_per_byte))  # QUANT-4
    output_scales = zeros(layout.scale_type, (rows, k // layout.block))
    if tensor.bits.size > 0:
        codes, scales = _quantize_blocks(name, rule, g, widen(tensor).reshape(-1, layout.block))
        if layout.codes_per_byte == 2:
            codes = codes[:, 0::2] + 16 * codes[:, 1::2]
        output.bits[...] = codes.reshape(rows, -1)
        output_scales.bits[...] = scales.reshape(rows, -1)
    return Result({"output": output, "output_scales": output_scales})


def require_blocks(name: str, codes: Tensor, scales: Tensor) -> tuple[int, int]:
    """rows and k, if the codes and scales have the types and shapes of QUANT-4."""
    layout = FORMATS[name]
    require_input(scales, (layout.scale_type,), None, None)
    rows, k = scales.bits.shape[0], scales.bits.shape[1] * layout.block
    require_input(codes, (layout.code_type,), rows, k // layout.codes_per_byte)
    return rows, k


def code_numbers(name: str, codes: Tensor) -> Array:
    """The numbers that QUANT-7 multiplies by their scales, in f32, with one block to a row."""
    layout = FORMATS[name]
    bits = codes.bits.reshape(-1)
    if layout.codes_per_byte == 2:
        bits = np.stack([bits % 16, bits // 16], axis=1)  # QUANT-4
    if name == "q8_0":
        numbers = bits.view(np.int8).astype(np.float32)
    elif name == "q4_0":
        numbers = bits.astype(np.float32) - 8
    else:
        numbers = decode(bits, "f8_e4m3" if name == "mxfp8" else "e2m1")
    return numbers.reshape(-1, layout.block)


def dequantized(name: str, codes: Tensor, scales: Tensor, g: np.float32 = _ONE) -> Array:
    """The elements of QUANT-7 in f32, as [rows, k], for tensors that pass `require_blocks`."""
    elements: Array = code_numbers(name, codes) * widen(scales).reshape(-1, 1) * g
    rows, blocks = scales.bits.shape
    return elements.reshape(rows, blocks * FORMATS[name].block)


def dequantize(params: Params, inputs: dict[str, Tensor]) -> Result:
    codes, scales = inputs["input"], inputs["scales"]
    name, dtype = params["format"], params.get("dtype", "f32")
    shape = require_blocks(name, codes, scales)  # QUANT-8
    require(dtype in FLOATS)
    g = tensor_scale(name, inputs.get("tensor_scale"))
    output = zeros(dtype, shape)
    if output.bits.size > 0:
        output.bits[...] = round_to_bits(dequantized(name, codes, scales, g), dtype)
    return Result({"output": output})
