"""NumPy's functions in a formula: their f32 results pass, and one that is 1% off fails."""

import math

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import karat

LABELS = np.arange(6) * 7 % 40
PLACES = np.arange(240).reshape(6, 40) * 7 % 13


def written_in_parts(x, y):
    result = np.zeros(x.shape, x.dtype)
    column = result[:, 0]  # It sees what is written later.
    for row in range(len(x)):
        result[row][1::2] = x[row, 1::2] * y[row, 1::2]
        view = result[row].reshape(20, 2)
        view[:, 0] += y[row, ::2]
    result[x > 1] = 0.1
    np.multiply(result, 3, out=result)
    return result + column[:, None]


def helper(x):
    result = np.empty(x.shape, np.float32)
    result[...] = np.asarray(x, dtype=np.float32) * 2
    return result


def adaptive(x, y):
    starts, ends = np.floor(np.arange(6) * 40 / 6).astype(int), np.ceil(np.linspace(0, 40, 7)[1:])
    return np.stack([x[:, a : int(b)].mean(1) for a, b in zip(starts, ends, strict=True)])


def scattered(x, y):
    result = np.zeros_like(x[0])
    np.add.at(result, PLACES, x * y)
    return result


def put(x, y):
    result = x.copy()
    np.put_along_axis(result, np.argmax(y, -1, keepdims=True), y[:, :1] * 3, -1)
    return result + x


# Each takes two arrays of [6, 40].
FORMULAS = {
    **{
        name: lambda x, y, name=name: getattr(np, name)(x * y / 8)
        for name in [
            "abs",
            "negative",
            "exp",
            "exp2",
            "expm1",
            "sin",
            "cos",
            "tan",
            "sinh",
            "cosh",
            "tanh",
            "arcsin",
            "arccos",
            "arctan",
            "arcsinh",
            "arctanh",
            "square",
            "reciprocal",
            "log1p",
            "nan_to_num",
            "tril",
            "triu",
            "sum",
            "mean",
            "std",
            "var",
            "max",
            "min",
            "trace",
            "diff",
            "sort",
            "cumsum",
            "ravel",
            "transpose",
            "flip",
        ]
    },
    **{
        name: lambda x, y, name=name: getattr(np, name)(np.abs(x) + 1, y)
        for name in [
            "power",
            "maximum",
            "minimum",
            "fmax",
            "fmin",
            "hypot",
            "logaddexp",
            "copysign",
            "divide",
            "subtract",
            "kron",
            "inner",
            "vdot",
            "vecdot",
            "outer",
            "remainder",
            "floor_divide",
        ]
    },
    **{
        name: lambda x, y, name=name: getattr(np, name)(3 * x * y)
        for name in ("floor", "ceil", "trunc", "rint", "round", "sign")
    },
    "roots": lambda x, y: np.sqrt(abs(x)) + np.log(y * y) + np.log2(abs(x)) + np.log10(abs(y)),
    "powers": lambda x, y: x**3 + 2**y + abs(y) ** 0.3 + abs(x) ** -1.5 + np.arccosh(1.5 + x**2),
    "where": lambda x, y: np.clip(np.where((x > y) & ~(x > 1) | (y == 0), x, 0.1 * y), -1, 1),
    "masks": lambda x, y: (x * (y > 0)).sum(-1) / (y > 0).sum(-1) + np.sum(x, 1, where=y < 0),
    "any": lambda x, y: np.where(np.any(x * y > 2, axis=1, keepdims=True), x, y + 1),
    "products": lambda x, y: np.prod(1 + x / 9, axis=1)[:, None] * np.cumprod(1 + y / 9, -1),
    "norms": lambda x, y: x / np.linalg.norm(x, axis=-1, keepdims=True) * np.linalg.norm(y[0], 1),
    "methods": lambda x, y: (x.T.dot(y).mean(0) + x.std(0, ddof=1)).clip(max=1).reshape(5, 8).mT,
    "ufunc_methods": lambda x, y: (
        np.add.reduce(np.multiply.outer(x[0], y[0])) + np.maximum.accumulate(x[1])
    ),
    "running_log_sum": lambda x, y: np.logaddexp.accumulate(x + y, axis=1),
    "segments": lambda x, y: np.add.reduceat(x * y, [0, 3, 20], axis=1),
    "matmul": lambda x, y: x @ y.T @ x + np.tensordot(x[:, :6], y, 1),
    "einsum": lambda x, y: np.einsum("ij,kj,kl->il", x, y, x) + np.einsum("ij->j", x * y),
    "convolve": lambda x, y: np.convolve(x[0], y[0, :5], "same") + np.correlate(x[1], y[1], "same"),
    "conv2d": lambda x, y: np.einsum(
        "hwrs,rs->hw", sliding_window_view(np.pad(x, 1), (3, 3)), y[:3, :3]
    ),
    "pooling": lambda x, y: sliding_window_view(np.pad(x * y, 1, constant_values=-np.inf), (3, 3))[
        ::2, ::2
    ].max((2, 3)),
    "pads": lambda x, y: np.pad(x, 2, "reflect") * np.pad(y, ((1, 3), (4, 0)), "edge"),
    "joins": lambda x, y: (
        np.concatenate([np.roll(x, 3, 1), np.tile(y[:1], (2, 1)), np.ones((1, 40), np.float32)]) * 3
    ),
    "halves": lambda x, y: np.stack(np.split(x, 2, -1), -1).reshape(6, 40) * np.repeat(y, 2, 0)[:6],
    "lists": lambda x, y: np.array([[x[i, j] * y[j, i] for i in range(2)] for j in range(3)]),
    "indexed": lambda x, y: (
        x[np.arange(6), LABELS] * np.take_along_axis(y, (x * y).argmin(1)[:, None], 1)[:, 0]
    ),
    "ranks": lambda x, y: np.take_along_axis(x, np.argsort(y * y, -1)[:, :3], -1),
    "quantised": lambda x, y: np.rint(x / 0.1).clip(-8, 7).astype(np.int8).astype(np.float32) * y,
    "angles": lambda x, y: (
        x
        * np.cos(
            (PLACES + np.arange(40) * 30).astype(x.dtype)
            * np.float32(9.1) ** (-np.arange(40, dtype=x.dtype) / 40)
        )
    ),
    "adaptive": adaptive,
    "written_in_parts": written_in_parts,
    "helper": lambda x, y: helper(x) + y,
    "scattered": scattered,
    "put": put,
}


def inputs():
    return np.random.default_rng(1).normal(size=(2, 6, 40)).astype(np.float32)


@pytest.mark.parametrize("name", FORMULAS)
def test_value(name):
    x, y = inputs()
    result = np.asarray(FORMULAS[name](x, y), np.float32)
    karat.assert_close(result, FORMULAS[name], x, y)
    with pytest.raises(AssertionError, match=r"^FAIL"):
        karat.assert_close(result * np.float32(1.01), FORMULAS[name], x, y)
    assert np.array_equal([x, y], inputs())


OUTSIDE = np.zeros((6, 40))


def stored_outside(x):
    OUTSIDE[:] = x
    return OUTSIDE


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        (lambda x: np.linalg.inv(x[:, :6]), "numpy.linalg.inv"),
        (lambda x: np.fft.fft(x).real, "numpy.fft.fft"),
        (lambda x: np.median(x), "numpy.median"),
        (lambda x: np.cbrt(x), "cbrt"),
        (lambda x: np.pad(x, 1, "mean"), "'mean'"),
        (lambda x: np.sum(x, initial=3), "initial="),
        (lambda x: np.subtract.reduce(x), "numpy.subtract.reduce"),
        (lambda x: x.view(np.int32), "ndarray.view"),
        (lambda x: x * 1j, "complex"),
        (lambda x: x * math.exp(x[0, 0]), "Python number"),
        (lambda x: x if x.sum() > x.T.sum() else -x, "`if`"),
        (stored_outside, "plain NumPy array"),
    ],
)
def test_what_has_no_bound_is_refused_by_name(formula, words):
    x = inputs()[0]
    with pytest.raises(karat.FormulaError, match="Karat cannot bound") as refusal:
        karat.assert_close(x, formula, x)
    assert words in str(refusal.value)
    assert "numpy_functions_test.py:" in str(refusal.value)


@pytest.mark.parametrize("kind", [np.float32, karat.dtype("bf16")])
def test_a_kernel_may_work_out_a_table_in_f32(kind):
    def turned(x, positions):
        return x * np.cos(positions[:, None] * 1e4 ** (-np.arange(300, dtype=x.dtype) / 300))

    x, positions = np.ones((4, 300), kind), np.array([0, 1, 700, 8191])
    steps = np.exp2(np.arange(300, dtype=np.float32) * np.float32(-np.log2(1e4) / 300))
    angles = positions[:, None].astype(np.float32) * steps
    karat.assert_close(np.cos(angles).astype(kind), turned, x, positions)
    with pytest.raises(AssertionError, match=r"^FAIL"):
        karat.assert_close(np.cos(angles.astype(np.float16)).astype(kind), turned, x, positions)
