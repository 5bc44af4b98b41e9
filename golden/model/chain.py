"""The sums of docs/spec/product.md, with shortcuts that give the same bits.

The terms of a sum lie along the first axis. The other axes are those of the outputs.
"""

import itertools
import math
from collections.abc import Callable

import numpy as np

from golden.casefile import Array
from golden.model.arithmetic import fma

_TILE = 2**15  # Products at a time, so that they stay in the cache.
_STEPS = 256  # The most terms at a time, which limits what a wrong guess costs.
_BAND = 2**23  # Elements of an intermediate that is larger than the call's tensors.
_INFINITY = 0x7F800000


def bands(count: int, size: int) -> list[slice]:
    """Cuts `count` rows of `size` elements into runs that fit in memory."""
    rows = max(1, _BAND // max(1, size))
    return [slice(first, first + rows) for first in range(0, count, rows)]


def _survey(x: Array) -> tuple[int, float, float]:
    """Bounds on the finite f32 numbers of x: significant bits, a common unit, and magnitude."""
    bits = x.view(np.uint32) & 0x7FFFFFFF
    if bits.max() >= _INFINITY:
        bits[bits >= _INFINITY] = 0
    used = int(np.bitwise_or.reduce(bits, axis=None)) | 1 << 23
    precision = 25 - (used & -used).bit_length()
    largest = float(bits.max().view(np.float32))
    bits -= 1  # Zeros wrap, and so are not the least.
    exponent = min(max((int(bits.min()) + 1) >> 23, 1), 254) - 127
    return precision, 2.0 ** (exponent + 1 - precision), largest


def _add_exact(x: Array, w: Array, s: Array) -> Array:
    """Continues the sums s with products that are exact in f32, where fma is a plain add."""
    products = x * w
    if s.size < 128:
        products[0] += s
        return np.asarray(np.add.accumulate(products)[-1])  # Unlike `sum`, it keeps the order.
    for product in products:
        s += product
    return s


def _add_rounded(x: Array, w: Array, s: Array, tiny: bool) -> Array:
    """Continues the sums s in f64, where products are exact, and rounds each step again to f32.

    That is fma unless the f64 sum lands on a tie of f32. Where `tiny` products can make a
    subnormal sum inexact, its ties are at other bits, so all such sums are in doubt.
    """
    totals = x.astype(np.float64) * w.astype(np.float64)
    sums = np.empty((len(totals) + 1, *s.shape), np.float32)
    sums[0] = s
    for total, before, after in zip(totals, sums, sums[1:], strict=False):
        total += before
        after[...] = total
    doubtful = totals.view(np.uint64).astype(np.uint32) << 3 == 1 << 31
    if tiny:
        doubtful |= (np.abs(totals) < 2.0**-126) & (totals != 0)
    if doubtful.any():
        x, w = np.broadcast_arrays(x, w)
        at = np.unravel_index(np.flatnonzero(doubtful), totals.shape)
        exact = fma(x[at], w[at], sums[at])
        wrong = (exact.view(np.uint32) != sums[1:][at].view(np.uint32)) & ~np.isnan(exact)
        if wrong.any():
            outputs = tuple(index[wrong] for index in at[1:])
            outputs = tuple(np.unique(outputs, axis=1))
            redone = s[outputs]
            for x_i, w_i in zip(x[:, *outputs], w[:, *outputs], strict=True):
                redone = fma(x_i, w_i, redone)
            sums[-1][outputs] = redone
    return np.asarray(sums[-1])


def _adder(x: Array, w: Array) -> Callable[[Array, Array, Array], Array]:
    """The fastest way that is right for these factors. Infinities and NaNs suit both."""
    (x_bits, x_unit, x_largest), (w_bits, w_unit, w_largest) = _survey(x), _survey(w)
    tiny = x_unit * w_unit < 2.0**-149
    if x_bits + w_bits <= 24 and x_largest * w_largest < 2.0**128 and not tiny:
        return _add_exact
    return lambda x, w, s: _add_rounded(x, w, s, tiny)


def _part(factors: Array, tile: tuple[slice, ...]) -> Array:
    """What a tile of outputs reads. An axis of extent 1 serves every tile."""
    cuts = (cut if n > 1 else slice(None) for cut, n in zip(tile, factors.shape[1:], strict=True))
    return factors[:, *cuts]


def chain(x: Array, w: Array) -> Array:
    """PROD-2 for f32 factors of one rank, at least 2, that broadcast against each other."""
    k, *shape = np.broadcast_shapes(x.shape, w.shape)
    if x.size == 0 or w.size == 0:
        return np.zeros(shape, np.float32)
    add = _adder(x, w)
    order = np.argsort(shape)  # NumPy is fastest with the longest axis last.
    x, w = x.transpose(0, *order + 1), w.transpose(0, *order + 1)
    sums = np.zeros(sorted(shape), np.float32)
    cuts: list[list[slice]] = []
    room = _TILE
    for extent in reversed(sums.shape):
        cuts.insert(0, [slice(first, first + room) for first in range(0, extent, room)])
        room //= min(room, extent)
    for tile in itertools.product(*cuts):
        x_part, w_part, s = _part(x, tile), _part(w, tile), sums[tile].copy()
        steps = min(math.ceil(_TILE / s.size), _STEPS)
        for i in range(0, k, steps):
            s = add(x_part[i : i + steps].copy(), w_part[i : i + steps].copy(), s)
        sums[tile] = s
    return sums.transpose(np.argsort(order))


def float_sums(x: Array, w: Array) -> Array:
    """PROD-2 for x [k, batch, m] and w [k, batch, n], as [batch, m, n]."""
    return chain(x[:, :, :, None], w[:, :, None, :])


def exact_sums(x: Array, w: Array) -> Array:
    """The same in f64, for small whole numbers or halves, which no order of adding rounds."""
    x, w = x.transpose(1, 2, 0).astype(np.float64), w.transpose(1, 0, 2).astype(np.float64)
    sums: Array = x @ w + 0.0  # A chain that starts at +0 and never rounds cannot give -0.
    return sums


def wrapped(sums: Array) -> Array:
    """Whole numbers modulo 2^32, as i32 (PROD-3)."""
    return sums.astype(np.int64).astype(np.int32)
