"""The transforms and the convolution of docs/spec/winograd.md.

Between the stages a tile's row and column are the first two axes, so that each formula of the
spec applies to all images, tiles and channels at once.
"""

import math
from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from golden.casefile import INT64_MAX, Array, Params, Result, Tensor
from golden.model.arithmetic import FLOAT_TYPE, ceil_div, fma, require, require_input, zeros

_STORAGE = {"f32": "f32", "f32_f16": "f16", "f16": "f16"}  # WINO-1

# WINO-2. No entry is near a tie of f32 or f16, so rounding from f64 is rounding once.
_R = math.sqrt(2)
_B = np.array(
    [
        [1, 0, -5 / 2, 0, 1, 0],
        [0, 2 * _R / 3, 4 / 3, -_R / 3, -2 / 3, 0],
        [0, -2 * _R / 3, 4 / 3, _R / 3, -2 / 3, 0],
        [0, -_R / 12, -1 / 12, _R / 6, 1 / 6, 0],
        [0, _R / 12, -1 / 12, -_R / 6, 1 / 6, 0],
        [0, 1, 0, -5 / 2, 0, 1],
    ]
)
_A = np.array(
    [
        [1, 1, 1, 1, 1, 0],
        [0, _R / 2, -_R / 2, _R, -_R, 0],
        [0, 1 / 2, 1 / 2, 2, 2, 0],
        [0, _R / 4, -_R / 4, 2 * _R, -2 * _R, 1],
    ]
)
_G = np.array(
    [[1, 0, 0], [1, _R / 2, 1 / 2], [1, -_R / 2, 1 / 2], [1, _R, 2], [1, -_R, 2], [0, 0, 1]],
    np.float32,
)


def _times(matrix: Array, rows: Array) -> Array:
    """matrix · rows along the first axis of `rows`: every term, from the first product on."""
    terms = (np.multiply.outer(column, row) for column, row in zip(matrix.T, rows, strict=True))
    total: Array = reduce(np.add, terms)
    return total


def _transform_input(image: Array, padding: Sequence[int], size: Sequence[int]) -> Array:
    """WINO-3 and WINO-4: [N, H, W, C] to V as [6, 6, N, tiles, C]."""
    batch, height, width, channels = image.shape
    down, across = (ceil_div(extent, 4) for extent in size)
    top, left = padding[:2]
    padded = np.zeros((batch, 4 * down + 2, 4 * across + 2, channels), image.dtype)
    padded[:, top : top + height, left : left + width] = image
    tiles = sliding_window_view(padded, (6, 6), axis=(1, 2))[:, ::4, ::4]
    d = tiles.transpose(4, 5, 0, 1, 2, 3).reshape(6, 6, batch, down * across, channels)
    b = _B.astype(image.dtype)
    i = _times(b, d).swapaxes(0, 1)
    columns = [
        i[0] + b[0, 2] * i[2] + i[4],
        *_times(b[1:5, 1:5], i[1:5]),
        i[1] + b[5, 3] * i[3] + i[5],
    ]
    return np.stack(columns, axis=1)


def _transform_filter(weights: Array) -> Array:
    """WINO-5: [O, 3, 3, C] to U as [6, 6, O, C]."""
    # Whether +0 comes first or last, all it does is to turn a sum of -0 into +0.
    t = _times(_G, weights.transpose(1, 2, 0, 3).astype(np.float32)) + 0.0
    u = _times(_G, t.swapaxes(0, 1)) + 0.0
    return u.swapaxes(0, 1).astype(weights.dtype)


def _transform_output(m: Array, bias: Array, size: Sequence[int]) -> Array:
    """WINO-6: [6, 6, N, tiles, O] to [N, Ho, Wo, O]."""
    matrix = _A.astype(m.dtype)
    i = _times(matrix, m).swapaxes(0, 1)
    a, b, e, f = i[1] + i[2], i[3] + i[4], i[1] - i[2], i[3] - i[4]
    columns = [
        i[0] + a + b,
        e * matrix[1, 1] + f * matrix[1, 3],
        a * matrix[2, 1] + b * matrix[2, 3],
        e * matrix[3, 1] + f * matrix[3, 3] + i[5],
    ]
    batch, channels = m.shape[2], len(bias)
    down, across = (ceil_div(extent, 4) for extent in size)
    y: Array = (np.stack(columns, axis=1) + bias).reshape(4, 4, batch, down, across, channels)
    image = y.transpose(2, 3, 0, 4, 1, 5).reshape(batch, 4 * down, 4 * across, channels)
    return image[:, : size[0], : size[1]]


def _sum_channels(v: Array, u: Array, precision: str) -> Array:
    """WINO-7: V and U to m as [6, 6, N, tiles, O]."""
    working = np.float16 if precision == "f16" else np.float32
    total = np.zeros((*v.shape[:4], u.shape[2]), working)
    by_channel = (np.moveaxis(array, -1, 0).astype(working, order="C") for array in (v, u))
    for tiles, filters in zip(*by_channel, strict=True):
        a, b = tiles[..., None], filters[:, :, None, None]
        total = total + a * b if precision == "f16" else fma(a, b, total)
    return total.astype(v.dtype)


def _values(params: Params, tensor: Tensor, *extents: int | None) -> Array:
    """An input as floats, if it fits the precision and the extents (WINO-8)."""
    require(params["precision"] in _STORAGE)
    require_input(tensor, [_STORAGE[params["precision"]]], *extents)
    return tensor.bits.view(FLOAT_TYPE[tensor.dtype])


def _geometry(params: Params, image: Array) -> tuple[list[int], list[int]]:
    """The padding, and Ho and Wo (WINO-3, WINO-8, WINO-9)."""
    padding = params.get("padding", [0, 0, 0, 0])
    require(len(padding) == 4 and min(padding) >= 0)
    top, left, bottom, right = padding
    padded = image.shape[1] + top + bottom, image.shape[2] + left + right
    require(max(padded) <= INT64_MAX)
    require(min(padded) >= 3, "output_too_small")
    return padding, [extent - 2 for extent in padded]


def _tile_count(size: Sequence[int]) -> int:
    return math.prod(ceil_div(extent, 4) for extent in size)


def _result(params: Params, shape: Sequence[int], compute: Callable[[], Array]) -> Result:
    """Skips `compute` for an empty output, whose other extents may be too large to work with."""
    output = zeros(_STORAGE[params["precision"]], shape)
    if output.bits.size:
        output.bits[...] = compute().reshape(shape).view(output.bits.dtype)
    return Result({"output": output})


def input_transform(params: Params, inputs: dict[str, Tensor]) -> Result:
    image = _values(params, inputs["input"], None, None, None, None)
    padding, size = _geometry(params, image)
    shape = len(image), 36, _tile_count(size), image.shape[3]
    return _result(params, shape, lambda: np.moveaxis(_transform_input(image, padding, size), 2, 0))


def filter_transform(params: Params, inputs: dict[str, Tensor]) -> Result:
    weights = _values(params, inputs["weights"], None, 3, 3, None)
    shape = len(weights), 6, 6, weights.shape[3]
    return _result(params, shape, lambda: np.moveaxis(_transform_filter(weights), 2, 0))


def output_transform(params: Params, inputs: dict[str, Tensor]) -> Result:
    m = _values(params, inputs["input"], None, 36, None, None)
    batch, _, tiles, channels = m.shape
    bias = _values(params, inputs["bias"], channels)
    size = params["size"]
    require(len(size) == 2)
    require(min(size) >= 1, "output_too_small")  # WINO-9
    require(tiles == _tile_count(size))  # WINO-8's late test.
    m = np.moveaxis(m.reshape(batch, 6, 6, tiles, channels), 0, 2)
    return _result(params, (batch, *size, channels), lambda: _transform_output(m, bias, size))


def conv2d(params: Params, inputs: dict[str, Tensor]) -> Result:
    image = _values(params, inputs["input"], None, None, None, None)
    weights = _values(params, inputs["weights"], None, 3, 3, image.shape[3])
    bias = _values(params, inputs["bias"], len(weights))
    padding, size = _geometry(params, image)

    def convolve() -> Array:
        v, u = _transform_input(image, padding, size), _transform_filter(weights)
        return _transform_output(_sum_channels(v, u, params["precision"]), bias, size)

    return _result(params, (len(image), *size, len(bias)), convolve)
