"""The functions that docs/spec prints as fixed sequences of operations, and its sum in 32 parts."""

from collections.abc import Callable

import numpy as np

from golden.casefile import Array
from golden.model.arithmetic import ceil_div, fma
from golden.model.chain import chain

_PARTS = 32


def hex_floats(text: str) -> list[float]:
    return [float.fromhex(word) for word in text.split()]


LOG2E = np.float32(float.fromhex("0x1.715476p+0"))
_EXP2 = hex_floats(
    "0x1.44138ap-13 0x1.5f089p-10 0x1.3b2a54p-7 0x1.c6af6cp-5 0x1.ebfbep-3 0x1.62e43p-1"
)
# RAND-8's constants, by the size of the type.
_ROOT_HALF = {4: float.fromhex("0x1.6a09e6p-1"), 8: float.fromhex("0x1.6a09e667f3bcdp-1")}
_LN2 = {
    4: hex_floats("0x1.62e44p-1 -0x1.0105c6p-21"),
    8: hex_floats("0x1.62e42fefa39ep-1 0x1.e6af278ece601p-50"),
}
_LOG = {
    4: hex_floats("""
        0x1.15425cp-4 -0x1.d962f2p-4 0x1.e3d33ap-4 -0x1.fcc1aep-4 0x1.237a56p-3
        -0x1.5559e6p-3 0x1.99a13p-3 -0x1.000008p-2 0x1.55554ep-2 -0x1p-1"""),
    8: hex_floats("""
        0x1.71fa6946fffa4p-6 -0x1.b84eb3675fb3bp-5 0x1.eae53af3a72f6p-5
        -0x1.a819e6c8ef461p-5 0x1.9d7de44e09c68p-5 -0x1.c18b98ee208c7p-5
        0x1.e3563f3dbe6fcp-5 -0x1.005c6a487093cp-4 0x1.110a2d0520b86p-4
        -0x1.248bcf9445c16p-4 0x1.3b13b0170b913p-4 -0x1.55559a56f4d74p-4
        0x1.745d19c12a3e2p-4 -0x1.999997e043d16p-4 0x1.c71c71b0e4c8cp-4
        -0x1.000000032a3bfp-3 0x1.24924924bb7f3p-3 -0x1.555555554f613p-3
        0x1.99999999995b4p-3 -0x1.0000000000023p-2 0x1.5555555555556p-2 -0x1p-1"""),
}


def poly(table: list[float], x: Array) -> Array:
    p = np.full_like(x, table[0])
    for entry in table[1:]:
        p = fma(p, x, entry)
    return p


def log(x: Array) -> Array:
    """RAND-8 in x's type."""
    fraction, exponent = np.frexp(x)
    doubled = fraction < _ROOT_HALF[x.itemsize]
    e = (exponent - doubled).astype(x.dtype)
    f = np.where(doubled, 2 * fraction, fraction) - 1
    ln2 = _LN2[x.itemsize]
    result: Array = fma(e, ln2[0], f) + fma(poly(_LOG[x.itemsize], f), f * f, e * ln2[1])
    return result


def _reduced(x: Array) -> tuple[Array, Array]:
    """SOFT-2's 2^n and f. They mean nothing below -126, and f is a NaN for a NaN."""
    n = np.rint(x)
    return ((n.astype(np.int32) + 127) << 23).view(np.float32), x - n


def exp2(x: Array) -> Array:
    """SOFT-2."""
    power, f = _reduced(x)
    return np.where(x < -126, 0, fma(poly(_EXP2, f), f, 1) * power)


def exp(x: Array) -> Array:
    return exp2(x * LOG2E)


def tanh(x: Array) -> Array:
    """ATT-4."""
    power, f = _reduced(np.abs(x) * (-2 * LOG2E))
    t = fma(poly(_EXP2, f) * f, power, power - 1)
    result: Array = np.copysign(np.where(np.abs(x) > 10, 1, t / (2 + t)), x)
    return result


def _dealt(x: Array) -> Array:
    """Rows [..., n] as [step, row, part], filled up with +0.

    No part is ever -0, so more zeros change nothing, and short rows can do with fewer parts.
    """
    n = x.shape[-1]
    parts = min(_PARTS, 1 << (n - 1).bit_length())
    padded = np.zeros((x.size // n, ceil_div(n, parts) * parts), np.float32)
    padded[:, :n] = x.reshape(-1, n)
    return padded.reshape(len(padded), -1, parts).swapaxes(0, 1)


def _in_parts(x: Array, add_steps: Callable[[Array], Array]) -> Array:
    parts = add_steps(_dealt(x))
    while half := parts.shape[1] // 2:
        parts = parts[:, :half] + parts[:, half:]
    return parts.reshape(*x.shape[:-1], 1)


def _add_in_order(steps: Array) -> Array:
    if len(steps) > steps[0].size:
        return np.asarray(np.add.accumulate(steps)[-1] + 0)  # As if it had started at +0.
    return sum(steps, np.zeros(steps.shape[1:], np.float32))


def row_sums(x: Array) -> Array:
    """NORM-5's sums of rows [..., n] that are not empty, as [..., 1]."""
    return _in_parts(x, _add_in_order)


def row_sums_of_squares(x: Array) -> Array:
    """NORM-2's, in the same shape."""
    return _in_parts(x, lambda steps: chain(steps, steps))
