"""The 8-bit and 4-bit types of docs/spec/quant.md, as tables of their values."""

import numpy as np

from golden.casefile import Array

FP8 = ("f8_e4m3", "f8_e5m2", "f8_e4m3fnuz", "f8_e5m2fnuz")
# The code that `encode` gives a NaN. E2M1 has none, so it takes +6 (QUANT-6).
_NAN_CODE = {"f8_e4m3": 0x7F, "f8_e5m2": 0x7E, "f8_e4m3fnuz": 0x80, "f8_e5m2fnuz": 0x80, "e2m1": 7}

# QUANT-1: the bits of E, the bits of F, the bias and the largest number.
_LAYOUTS = {
    "f8_e4m3": (4, 3, 7, 448),
    "f8_e5m2": (5, 2, 15, 57344),
    "f8_e4m3fnuz": (4, 3, 8, 240),
    "f8_e5m2fnuz": (5, 2, 16, 57344),
    "e2m1": (2, 1, 1, 6),
}


def _magnitudes(dtype: str) -> Array:
    """What the codes from 0 stand for, with one more past the largest, where overflow begins."""
    exponent_bits, fraction_bits, bias, largest = _LAYOUTS[dtype]
    steps = 2**fraction_bits
    exponent, fraction = np.divmod(np.arange(2**exponent_bits * steps + 1), steps)
    values = ((exponent > 0) + fraction / steps) * 2.0 ** (np.maximum(exponent, 1) - bias)
    magnitudes: Array = values[: np.count_nonzero(values <= largest) + 1].astype(np.float32)
    return magnitudes


def _sign_code(dtype: str) -> int:
    return 1 << sum(_LAYOUTS[dtype][:2])


def _values(dtype: str) -> Array:
    """What every code stands for (QUANT-1)."""
    if dtype == "f8_e8m0":
        return np.append(2.0 ** (np.arange(255) - 127), np.nan).astype(np.float32)
    finite = _magnitudes(dtype)[:-1]
    positive = np.full(_sign_code(dtype), np.nan, np.float32)
    positive[: len(finite)] = finite
    if dtype == "f8_e5m2":
        positive[0x7C] = np.inf
    values = np.concatenate([positive, -positive])
    if dtype.endswith("fnuz"):
        values[0x80] = np.nan
    return values


def _limits(dtype: str) -> Array:
    """For each code up to the largest number's, the largest f32 that rounds to it (QUANT-2)."""
    magnitudes = _magnitudes(dtype)
    limits: Array = (magnitudes[:-1] + magnitudes[1:]) / 2
    limits[1::2] = np.nextafter(limits[1::2], np.float32(0))  # An odd code loses its tie.
    return limits


_VALUES = {dtype: _values(dtype) for dtype in (*_LAYOUTS, "f8_e8m0")}
_LIMITS = {dtype: _limits(dtype) for dtype in _LAYOUTS}


def decode(codes: Array, dtype: str) -> Array:
    """The values in f32 of codes of fp8, `f8_e8m0` or `e2m1`, one code to an element."""
    values: Array = _VALUES[dtype][codes]
    return values


def encode(values: Array, dtype: str, *, saturate: bool) -> Array:
    """The codes of f32 values rounded to fp8 or `e2m1`. The latter always saturates."""
    limits = _LIMITS[dtype]
    codes = np.searchsorted(limits, np.abs(values)).astype(np.uint8)  # QUANT-2
    is_nan, is_negative = np.isnan(values), np.signbit(values)
    if saturate or dtype == "e2m1":  # QUANT-3
        codes = np.minimum(codes, len(limits) - 1)
    elif dtype != "f8_e5m2":  # There the code after the largest number's is the infinity.
        is_nan = is_nan | (codes == len(limits))
    if dtype.endswith("fnuz"):
        is_negative = is_negative & (codes > 0)
    return np.where(is_nan, _NAN_CODE[dtype], codes + is_negative * np.uint8(_sign_code(dtype)))
