"""Holds the products' shortcuts to the plain chain of fma, and to exact arithmetic."""

import math
from fractions import Fraction

import numpy as np
import pytest

from golden.casefile import BITS_TYPE, Tensor
from golden.model import chain, evaluate
from golden.model.arithmetic import fma, round_to_bits, widen
from golden.model.convolution import requantize
from golden.model.quant import FORMATS, code_numbers

# k, batch, m and n: few outputs, several tiles, and each axis as the longest.
SHAPES = [(600, 1, 2, 2), (9, 2, 70, 40), (5, 300, 2, 1), (1, 1, 1, 1), (3, 1, 1, 1500)]


@pytest.fixture(autouse=True)
def small_pieces_and_no_flags(monkeypatch):
    monkeypatch.setattr(chain, "_TILE", 1024)
    monkeypatch.setattr(chain, "_BAND", 20)
    with np.errstate(all="ignore"):
        yield


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def plain(x, w):
    x, w = np.broadcast_arrays(x, w)
    s = np.zeros(x.shape[1:], np.float32)
    for x_i, w_i in zip(x, w, strict=True):
        s = fma(x_i, w_i, s)
    return s


def assert_same(actual, expected):
    actual, expected = (np.where(np.isnan(v), np.nan, v).view("u4") for v in (actual, expected))
    np.testing.assert_array_equal(actual, expected, strict=True)


def draw(rng, shape, bits=24, low=-3, high=3):
    """Numbers of so many significant bits, with exponents from low to high."""
    significands = rng.integers(2 ** (bits - 1), 2**bits, shape) * rng.choice([-1, 1], shape)
    exponents = rng.integers(low, high + 1, shape) + 1 - bits
    return np.ldexp(significands, exponents).astype(np.float32)


def tensor(dtype, values):
    return Tensor(dtype, values.view(BITS_TYPE[dtype]))


def output(op, params, **inputs):
    return evaluate(op, params, inputs).outputs["output"]


@pytest.mark.parametrize("special", [False, True])
@pytest.mark.parametrize("bits", [1, 8, 12, 13, 24])
@pytest.mark.parametrize(
    "exponents", [(-3, 3), (-30, 30), (-76, -72), (-68, -62), (60, 63), (62, 64), (-149, 127)]
)
def test_float_sums_are_the_plain_chain(rng, exponents, bits, special):
    for k, batch, m, n in SHAPES:
        x, w = (draw(rng, (k, batch, rows), bits, *exponents) for rows in (m, n))
        for side in (x, w) if special else ():
            side.flat[rng.integers(side.size, size=5)] = [np.inf, -np.inf, np.nan, 0.0, -0.0]
        assert_same(chain.float_sums(x, w), plain(x[..., None], w[:, :, None]))


@pytest.mark.parametrize("outputs", [1, 2000])
@pytest.mark.parametrize(
    ("s", "half_unit"),
    [(1 + 2**-23, 2.0**-24), (2.0**-127 + 2.0**-149, 2.0**-150), (2.0**128 - 2.0**104, 2.0**103)],
)
def test_a_sum_just_below_a_tie_is_not_rounded_twice(s, half_unit, outputs):
    scale = 2.0 ** (math.log2(half_unit) // 2)
    x = np.float32([s, (1 + 2**-23) * scale, 0])[:, None].repeat(outputs, axis=1)
    w = np.float32([1, (1 - 2**-23) * half_unit / scale, 0])[:, None]
    assert np.float32(s + float(x[1, 0]) * float(w[1, 0])) != np.float32(s)
    assert_same(chain.chain(x, w), np.full(outputs, s, np.float32))


def test_exact_sums_are_the_plain_chain(rng):
    x, w = (rng.integers(-128, 128, (32, 4, 9)).astype(np.float32) / 2 for _ in range(2))
    x[:, 0], w[:, 0] = -0.0, 1
    assert_same(chain.exact_sums(x, w).astype(np.float32), plain(x[..., None], w[:, :, None]))


@pytest.mark.parametrize("k", [0, 5, 131073])
def test_integer_matmul_broadcasts_and_wraps(rng, k):
    a = rng.integers(250, 256, (2, 1, 2, 1, k), np.uint8)
    b = rng.integers(-128, -120, (3, 2, k, 2), np.int8)
    bias = np.int32([-(2**31), 7])
    actual = output("matmul", {}, a=tensor("u8", a), b=tensor("i8", b), bias=tensor("i32", bias))
    assert actual == tensor("i32", (a.astype(np.int64) @ b + bias).astype(np.int32))


def test_float_matmul_transposes_and_scales(rng):
    a, b = draw(rng, (2, 7, 3)), draw(rng, (4, 1, 5, 7))
    rest = {"a_scale": draw(rng, 3), "b_scale": draw(rng, 5), "bias": draw(rng, 5)}
    inputs = {name: tensor("f32", v) for name, v in {"a": a, "b": b, **rest}.items()}
    s = plain(np.moveaxis(a, 1, 0)[:, None, :, :, None], np.moveaxis(b, 3, 0)[:, :, :, None])
    expected = s * rest["a_scale"][:, None] * rest["b_scale"] + rest["bias"]
    actual = output("matmul", {"transpose_a": True, "transpose_b": True}, **inputs)
    assert_same(widen(actual), expected)


@pytest.mark.parametrize("k", [0, 96])
@pytest.mark.parametrize(
    ("a_name", "name"), [(a, b) for b in FORMATS for a in (None, b)] + [("q8_0", "q4_0")]
)
def test_quantized_matmul_sums_block_by_block(rng, a_name, name, k):
    def side(prefix, name, rows):
        values = tensor("f32", draw(rng, (rows, k)))
        if name is None:
            return {prefix: values}, widen(values), np.ones((rows, k), np.float32)
        codes, scales = evaluate("quantize", {"format": name}, {"input": values}).outputs.values()
        inputs = {prefix: codes, f"{prefix}_scales": scales}
        return inputs, code_numbers(name, codes).reshape(rows, k), widen(scales)

    (a, x, x_scales), (b, w, w_scales) = side("a", a_name, 3), side("b", name, 5)
    s, block = np.zeros((3, 5), np.float32), FORMATS[name].block
    for i in range(k // block):
        terms = slice(i * block, (i + 1) * block)
        t = plain(x.T[terms, :, None], w.T[terms, None])
        s = fma(t, x_scales[:, i, None] * w_scales[:, i], s)
    assert_same(widen(output("quantized_matmul", {"format": name}, **a, **b)), s)


@pytest.mark.parametrize("height", [0, 5])
@pytest.mark.parametrize("layout", ["NCHW", "NHWC"])
@pytest.mark.parametrize("dtype", ["f32", "bf16", "i8"])
def test_convolutions_tap_by_tap(rng, dtype, layout, height):
    shapes = (2, height, 6, 4), (6, 2, 3, 2)
    params = {"stride": [2, 1], "dilation": [1, 2], "padding": [3, 1, 1, 0], "groups": 2}
    if dtype == "i8":
        image, weights = (tensor(dtype, rng.integers(-128, 128, s, np.int8)) for s in shapes)
        x, w = (t.bits.view(np.int8).astype(np.float32) for t in (image, weights))
        x += 128
    else:
        image, weights = (Tensor(dtype, round_to_bits(draw(rng, s), dtype)) for s in shapes)
        x, w = widen(image), widen(weights)
    x = np.pad(x, [(0, 0), (3, 1), (1, 0), (0, 0)])
    s = np.zeros((2, (height + 2) // 2 + 1, 3, 6), np.float32)
    for row, column, o in np.ndindex(s.shape[1:]):
        window = x[:, 2 * row : 2 * row + 2, column : column + 5 : 2, o // 3 * 2 :][..., :2]
        s[:, row, column, o] = plain(window.reshape(2, -1).T, w[o].reshape(-1, 1))

    def laid_out(bits):
        return Tensor(dtype, bits.transpose(0, 3, 1, 2) if layout == "NCHW" else bits)

    inputs = {"input": laid_out(image.bits), "weights": laid_out(weights.bits)}
    if dtype == "i8":
        op, m = "quantized_conv2d", draw(rng, 6, 24, -10, -8)
        params |= {"input_zero_point": -128, "output_zero_point": 3, "rounding": "double"}
        inputs["multiplier"] = tensor("f32", m)
        expected = requantize(s.astype(np.int32), m, "double", 3).view(np.uint8)
    else:
        op, expected = "conv2d", round_to_bits(s, dtype)
    assert output(op, params | {"layout": layout}, **inputs) == laid_out(expected)


def rounded(x, m, rounding):
    """The y of PROD-9."""
    if rounding == "float" or not math.isfinite(m):
        y = float(np.float32(float(np.float32(x)) * m))
        return 0 if math.isnan(y) else y if math.isinf(y) else round(y)
    half = Fraction(1, 2)
    if rounding == "single":
        return math.floor(x * Fraction(m) + half)
    h = max(-math.frexp(m)[1], 0)
    t = math.floor(x * Fraction(m) * 2**h + half)
    return math.floor(Fraction(abs(t), 2**h) + half) * (-1 if t < 0 else 1)


@pytest.mark.parametrize("zero_point", [-128, 0, 127])
@pytest.mark.parametrize("rounding", ["float", "single", "double"])
def test_requantisation_is_exact(rng, rounding, zero_point):
    edges = np.float32([0, -0.0, np.inf, -np.inf, np.nan, 2**-149, 2**23, 2**24, 3e38])
    m = np.concatenate([edges, *(draw(rng, 60, bits, -36, 4) for bits in (1, 3, 24))])
    ties = np.nan_to_num((rng.integers(-200, 200, (8, len(m))) + 0.5) / m)
    fixed = np.array([0, 1, -1, 2, -2, 2**31 - 1, -(2**31)])[:, None].repeat(len(m), axis=1)
    x = np.vstack([fixed, ties - 1, ties, ties + 1]).clip(-(2**31), 2**31 - 1).astype(np.int32)
    expected = [
        [
            min(max(rounded(x_i, m_i, rounding) + zero_point, -128), 127)
            for x_i, m_i in zip(row, m.tolist(), strict=True)
        ]
        for row in x.tolist()
    ]
    assert requantize(x, m, rounding, zero_point).tolist() == expected
