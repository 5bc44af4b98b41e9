"""What the families share: refusals (GEN-7), conversions and an exact fma (GEN-1)."""

import math
from collections.abc import Callable, Container, Sequence
from typing import Any

import numpy as np

from golden.casefile import BITS_TYPE, Array, Tensor, is_too_large
from golden.model.small_types import decode

FLOAT_TYPE: dict[str, type[np.floating[Any]]] = {
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
}
FLOATS = ("f32", "f16", "bf16")
_MAX_RANK = 64
_LARGEST_F32 = float(np.finfo(np.float32).max)
_PIECE = 2**13  # Elements at a time: the temporaries of an fma then stay in the cache.


class RefusedError(Exception):
    """The spec's error for a call. `place` is its `row` or `dim`, if the kind has one."""

    def __init__(self, kind: str, **place: int) -> None:
        super().__init__(kind)
        self.error: dict[str, str | int] = {"kind": kind, **place}


def require(condition: bool, kind: str = "bad_argument", **place: int) -> None:
    if not condition:
        raise RefusedError(kind, **place)


def require_shape(dtype: str, shape: Sequence[int]) -> None:
    """Refuses a shape that no tensor can have (GEN-7)."""
    require(len(shape) <= _MAX_RANK and min(shape, default=0) >= 0)
    require(not is_too_large(dtype, shape))


def require_input(tensor: Tensor, dtypes: Container[str], *extents: int | None) -> None:
    """Refuses an input of another type or shape. An extent of None matches any."""
    shape = tensor.bits.shape
    require(tensor.dtype in dtypes and len(shape) == len(extents))
    require(all(wanted in (None, n) for wanted, n in zip(extents, shape, strict=True)))
    require_shape(tensor.dtype, shape)


def require_between(values: Array, least: int, most: int) -> None:
    require(values.size == 0 or least <= int(values.min()) <= int(values.max()) <= most)


def real(parameter: float | str) -> np.float32:
    """A real parameter in f32. Refuses a NaN, and a magnitude above the largest f32."""
    require(abs(float(parameter)) <= _LARGEST_F32)
    return np.float32(float(parameter))


def zeros(dtype: str, shape: Sequence[int]) -> Tensor:
    """A new output, if GEN-7 allows it."""
    require_shape(dtype, shape)
    return Tensor(dtype, np.zeros(shape, BITS_TYPE[dtype]))


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


def widen(tensor: Tensor) -> Array:
    """The values of a floating-point tensor of at most 32 bits, in f32."""
    if tensor.dtype.startswith("f8_"):
        return decode(tensor.bits, tensor.dtype)
    if tensor.dtype == "bf16":
        return (tensor.bits.astype(np.uint32) << 16).view(np.float32)
    return tensor.bits.view(FLOAT_TYPE[tensor.dtype]).astype(np.float32, copy=False)


def round_to_bits(values: Array, dtype: str) -> Array:
    """The bits of `values` rounded once to `dtype`. For bf16 they must be f32."""
    if dtype != "bf16":
        return values.astype(FLOAT_TYPE[dtype], copy=False).view(BITS_TYPE[dtype])
    upper, lower = np.divmod(values.view(np.uint32), 0x10000)
    rounded = upper + (lower + upper % 2 > 0x8000)
    # Rounding a NaN's payload could give an infinity or a zero.
    return np.where(np.isnan(values), upper | 0x40, rounded).astype(np.uint16)


def in_pieces(function: Callable[..., Array], *arguments: Array) -> Array:
    """An elementwise function in f32 of arguments that broadcast, a cacheful at a time."""
    shape = np.broadcast(*arguments).shape
    if math.prod(shape) <= _PIECE:
        return function(*arguments)
    flat = [np.broadcast_to(argument, shape).ravel() for argument in arguments]
    result = np.empty(math.prod(shape), np.float32)
    for first in range(0, len(result), _PIECE):
        result[first : first + _PIECE] = function(*(x[first : first + _PIECE] for x in flat))
    return result.reshape(shape)


def _two_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """Knuth's rounded sum and its exact error."""
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def _add_to_odd(a: Array, b: Array) -> Array:
    """a + b in f64, truncated, with the last bit set if inexact.

    Such a sum never lands on a tie of a coarser format by accident, so it can be rounded again.
    """
    total, error = _two_sum(a, b)
    inexact = np.abs(error) > 0  # An infinite or NaN sum has a NaN error, and stays as it is.
    rounded_outwards = inexact & (np.signbit(error) != np.signbit(total))
    bits: Array = (total.view(np.int64) - rounded_outwards) | inexact
    return bits.view(np.float64)


def _split(a: Array) -> tuple[Array, Array]:
    """Veltkamp's two halves of an f64, whose products are exact."""
    scaled = a * (2.0**27 + 1)
    high = scaled - (scaled - a)
    return high, a - high


def fma(a: Array, b: Array | float, c: Array | float) -> Array:
    """a·b + c with one rounding to a's type, in which b and c must be exact.

    In f32 it holds for all inputs. In f64 they must be finite, and each of a, b and c zero or
    between 2^-400 and 2^400 in magnitude, so that no partial product leaves the normal range.
    """
    b, c = np.asarray(b, np.float64), np.asarray(c, np.float64)
    if a.dtype == np.float32:
        return _add_to_odd(a * b, c).astype(np.float32)  # The product is exact in f64.
    # Dekker's exact product, then Boldo and Melquiond's sum of three terms.
    product = a * b
    (a_high, a_low), (b_high, b_low) = _split(a), _split(b)
    error = a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low
    head, tail = _two_sum(product, c)
    tail = _add_to_odd(tail, error)
    return np.where(tail == 0, head, head + tail)  # Adding a zero could turn -0 into +0.
