"""The pooling of docs/spec/pool.md, as one pass over all outputs for each tap."""

from dataclasses import dataclass

import numpy as np

from golden.casefile import INT64_MAX, Array, Params, Result, Tensor
from golden.model.arithmetic import ceil_div, require, require_input, round_to_bits, widen, zeros

_TO_NCHW = {"NCHW": (0, 1, 2, 3), "NHWC": (0, 3, 1, 2)}


@dataclass(frozen=True)
class _Axis:
    """The spec's letters for one axis, as exact integers."""

    n: int
    k: int
    s: int
    d: int
    p: int
    q: int
    ceil_mode: bool

    @property
    def span(self) -> int:
        return self.d * (self.k - 1) + 1

    @property
    def extent(self) -> int:
        """POOL-2."""
        slack = self.n + self.p + self.q - self.span
        if not self.ceil_mode:
            return slack // self.s + 1
        last = ceil_div(slack, self.s)
        return last if last * self.s >= self.n + self.p else last + 1

    def taps(self, low: int, high: int) -> list[range]:
        """For each output, its taps in [low, high) (POOL-3)."""

        def below(limit: int, first: int) -> int:
            return max(0, ceil_div(limit - first, self.d))

        return [
            range(first, first + self.span, self.d)[below(low, first) : below(high, first)]
            for first in range(-self.p, self.extent * self.s - self.p, self.s)
        ]

    def tap_table(self) -> Array:
        """Row j has each output's jth tap inside the image, or n where it has fewer."""
        taps = self.taps(0, self.n)
        table = np.full((max(map(len, taps)), len(taps)), self.n)
        for output, inside in enumerate(taps):
            table[: len(inside), output] = inside
        return table

    def tap_counts(self, include_pad: bool) -> list[int]:
        """POOL-7."""
        low, high = (-self.p, self.n + self.q) if include_pad else (0, self.n)
        return [len(inside) for inside in self.taps(low, high)]


class _Pool:
    """One call, checked by POOL-9 to POOL-11."""

    def __init__(self, params: Params, inputs: dict[str, Tensor]) -> None:
        self.input = inputs["input"]
        require_input(self.input, ("f32", "f16", "bf16"), None, None, None, None)
        layout, padding = params.get("layout", "NCHW"), params.get("padding", [0, 0, 0, 0])
        pairs = params["kernel"], params["stride"], params.get("dilation", [1, 1])
        require(layout in _TO_NCHW and len(padding) == 4 and min(padding) >= 0)
        require(all(len(pair) == 2 and min(pair) >= 1 for pair in pairs))
        self._to_nchw = _TO_NCHW[layout]
        batch, channels, *image = self.nchw(self.input.bits).shape
        axes = [
            _Axis(n, k, s, d, p, q, params.get("ceil_mode", False))
            for n, k, s, d, p, q in zip(image, *pairs, padding[:2], padding[2:], strict=True)
        ]
        self.y, self.x = axes
        require(self.y.k * self.x.k <= INT64_MAX)
        require(all(max(a.span, a.n + a.p + a.q) <= INT64_MAX for a in axes))
        require(all(max(a.p, a.q) < a.span for a in axes), "padding_too_large")
        require(all(a.extent >= 1 for a in axes), "output_too_small")
        extents = {"N": batch, "C": channels, "H": self.y.extent, "W": self.x.extent}
        self.shape = [extents[letter] for letter in layout]

    def nchw(self, array: Array) -> Array:
        """A view of an input or output as planes (POOL-1)."""
        return array.transpose(self._to_nchw)

    def fold(self, operation: np.ufunc, planes: Array) -> Array:
        """Folds each window in the order of POOL-3, from zero, which must be an identity."""
        batch, channels, height, width = planes.shape
        bordered = np.zeros((batch, channels, height + 1, width + 1), planes.dtype)
        bordered[:, :, :height, :width] = planes
        total = np.zeros((batch, channels, self.y.extent, self.x.extent), planes.dtype)
        column_taps = self.x.tap_table()
        for rows in self.y.tap_table():
            band = bordered.take(rows, axis=2)
            for columns in column_taps:
                operation(total, band.take(columns, axis=3), out=total)
        return total


def max_pool2d(params: Params, inputs: dict[str, Tensor]) -> Result:
    pool = _Pool(params, inputs)
    dtype = pool.input.dtype
    indices, output = zeros("i64", pool.shape), zeros(dtype, pool.shape)
    minus_infinity = round_to_bits(np.array([-np.inf], np.float32), dtype)
    indices.bits.view(np.int64).fill(-1)  # POOL-8
    output.bits.fill(minus_infinity[0])
    if pool.input.bits.size:
        # Each element gets an integer score, so that an integer maximum picks the winner. Its
        # upper half orders the values (POOL-4), and its lower half favours early places (POOL-5).
        values = pool.nchw(widen(pool.input))
        bits, last = values.view(np.uint32), 2**32 - 1
        rank = np.where(np.isnan(values), last, np.where(np.signbit(values), ~bits, bits | 2**31))
        places = np.arange(pool.y.n * pool.x.n, dtype=np.uint64).reshape(pool.y.n, pool.x.n)
        best = pool.fold(np.maximum, rank.astype(np.uint64) << 32 | (last - places))
        found = best > 0
        place = last - (best[found] & last)
        image, channel, _, _ = np.nonzero(found)
        y, x = np.divmod(place, pool.x.n)
        pool.nchw(indices.bits)[found] = place
        pool.nchw(output.bits)[found] = pool.nchw(pool.input.bits)[image, channel, y, x]
    return Result({"output": output, "output_indices": indices})


def avg_pool2d(params: Params, inputs: dict[str, Tensor]) -> Result:
    pool = _Pool(params, inputs)
    output = zeros(pool.input.dtype, pool.shape)  # POOL-8
    if pool.input.bits.size:
        # POOL-6. A sum that starts at +0 is never -0, so adding +0 leaves it as it is.
        sums = pool.fold(np.add, pool.nchw(widen(pool.input)))
        include_pad = params.get("count_include_pad", False)
        counts = np.outer(pool.y.tap_counts(include_pad), pool.x.tap_counts(include_pad))
        divisors = np.maximum(counts, 1).astype(np.float32)  # POOL-7, and +0 / 1 for POOL-8.
        pool.nchw(output.bits)[...] = round_to_bits(sums / divisors, output.dtype)
    return Result({"output": output})
