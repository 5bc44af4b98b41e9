"""For conventions_test: a result that each convention of a transformer's operations explains, and
one that is wrong in another way too. The results are written here from the formulas."""

import math

import ml_dtypes
import numpy as np

import karat

RNG = np.random.default_rng(16)
NAN, INF = np.nan, np.inf


def normal(*shape):
    return RNG.standard_normal(shape).astype("f4")


def pair(op, params, inputs, output, lse=None):
    """In the second, the last output is one more than twice as large."""
    dtype = next(iter(inputs.values())).dtype
    spoilt = np.array(output, "f8")
    spoilt.flat[-1] = 2 * spoilt.flat[-1] + 1 if np.isfinite(spoilt.flat[-1]) else 1
    more = {} if lse is None else {"output_lse": np.array(lse, "f4")}
    return [
        karat.Case(op, params, inputs, {"output": np.array(each, "f8").astype(dtype), **more})
        for each in (output, spoilt)
    ]


def layer_norm(x, epsilon, divisor, weight=None):
    wide = x.astype("f8")
    output = (wide - wide.mean()) / divisor(wide) * (1 if weight is None else 1 + weight)
    return pair("layer_norm", {"epsilon": epsilon}, {"input": x, "weight": weight}, output)


def softmax(rows, output, dtype="f4"):
    return pair("softmax", {}, {"input": np.array(rows, dtype)}, output)


def gelu(x):
    return x / 2 * (1 + np.vectorize(math.erf)(x / math.sqrt(2)))


def gelu_tanh(x):
    return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


def activation(function, formula, x=(-2.7, -1, 0.5003, 2.7), up=None):
    x = np.array(x, "f4")
    inputs = {"input": x, "up": None if up is None else np.array(up, "f4")}
    return pair("activation", {"function": function}, inputs, formula(x.astype("f8")))


def rope(asked, interleaved, sign=1, dtype="f4"):
    x, angles = normal(1, 1, 1, 64).astype(dtype), normal(1, 32)
    cos, sin = np.cos(angles), np.sin(angles)
    first, second = (np.s_[..., ::2], np.s_[..., 1::2]) if interleaved else np.s_[:32, 32:]
    if not interleaved:
        first, second = (..., first), (..., second)
    output = np.empty_like(x)
    c, s = cos.astype(dtype), (sign * sin).astype(dtype)
    output[first], output[second] = x[first] * c - x[second] * s, x[second] * c + x[first] * s
    inputs = {"input": x, "cos": cos, "sin": sin, "positions": np.zeros((1, 1), "i4")}
    return pair("rope", {"interleaved": asked}, inputs, output)


Q, K, V = normal(1, 4, 3, 8), normal(1, 2, 5, 8), normal(1, 2, 5, 8)
SCORES = Q.astype("f8") @ K.repeat(2, 1).swapaxes(2, 3) / 2
BEHIND = np.arange(3)[:, None] - np.arange(5)  # How far a key lies behind a query, top-left.
BIAS, SINKS = normal(3, 5), normal(4)
FIRST_ROW = np.array([[1], [0], [0]], bool)


def attention(scores, params=(), values=V, sinks=-INF, lse=None, first_row=None, **inputs):
    """`scores` are those that the library uses, and `first_row` what it gives the first query."""
    with np.errstate(all="ignore"):
        terms = np.exp(scores)
        sums = terms.sum(-1) + np.exp(sinks)
        output = terms / sums[..., None] @ (values.repeat(2, 1) if len(values[0]) == 2 else values)
        logs = None if lse is None else lse(sums)
    if first_row is not None:
        output[:, :, 0] = first_row
    inputs = {"q": Q, "k": K, "v": V, **inputs}
    return pair("attention", {"scale": 0.5, **dict(params)}, inputs, output, logs)


def seeing(visible):
    return np.where(visible, SCORES, -INF)


def with_sinks(cases):
    for case in cases:
        case.inputs["sinks"] = SINKS
    return cases


def leaking():
    values = V.copy()
    values[:, :, 4, 0] = NAN
    return attention(seeing(np.arange(5) < 4), values=values, v=values, key_lengths=np.int32([4]))


def hiding_first_row(mask, **what):
    return attention(seeing(~FIRST_ROW), mask=np.where(FIRST_ROW, mask, 0).astype("f4"), **what)


def lowest_hides():
    one = np.ones((1, 1, 2, 1), "f2")
    inputs = {"q": one, "k": one, "v": 7 * one, "mask": np.array([[-65504], [0]], "f2")}
    return pair("attention", {"scale": 1}, inputs, [[[[0], [7]]]])


ROW, FAR = normal(8), np.array([8191, 8193, 8190, 8194], "f4")
BOTTOM_RIGHT = {"causal": "bottom_right"}
SOFT = np.exp([0, -1]) / np.exp([0, -1]).sum()

PAIRS = {
    "variance-from-squares": layer_norm(FAR, 1e-5, lambda x: math.sqrt(1e-5)),
    "epsilon-outside-root": layer_norm(ROW, 0.5, lambda x: x.std() + 0.5),
    "unbiased-variance": layer_norm(ROW, 0, lambda x: x.std(ddof=1)),
    "epsilon-outside-root+unbiased-variance": layer_norm(ROW, 0.1, lambda x: x.std(ddof=1) + 0.1),
    "one-plus-weight": layer_norm(ROW, 0, lambda x: x.std(), normal(8)),
    "narrow-softmax": softmax([-8.125, 0.2001953125], [math.exp(-8.3125), 1], ml_dtypes.bfloat16),
    "nan-confined": softmax([INF, 1, 2], [NAN, 0, 0]),
    "empty-row-zeros": softmax([[-INF, -INF], [0, -1]], [[0, 0], SOFT]),
    "half-table": activation("gelu", lambda x: gelu(x.astype("f2").astype("f8")).astype("f2")),
    "gelu-infinity-nan": activation("gelu", lambda x: [NAN, gelu(1.0)], [INF, 1]),
    "gate-and-up-swapped": activation("gelu", lambda x: gelu(x + 1) * x, [1, 2], [2, 3]),
    "gelu-sigmoid": activation("gelu", lambda x: x / (1 + np.exp(-1.702 * x))),
    "gelu-tanh": activation("gelu", gelu_tanh),
    "gelu-erf": activation("gelu_tanh", gelu),
    "narrow-rotation": rope(False, False, dtype=ml_dtypes.bfloat16),
    "pairs-half-split": rope(True, False),
    "pairs-interleaved": rope(False, True),
    "turns-backwards": rope(False, False, -1),
    "mask-before-softcap": attention(np.tanh(SCORES + BIAS), {"softcap": 1}, mask=BIAS),
    "sinks-scaled": with_sinks(attention(SCORES, sinks=SINKS[:, None] / 2)),
    "window-one-longer": attention(
        seeing((BEHIND >= -2) & (BEHIND <= 0)), BOTTOM_RIGHT | {"window": 2}
    ),
    "heads-tiled": attention(
        Q.astype("f8") @ np.tile(K, (1, 2, 1, 1)).swapaxes(2, 3) / 2,
        values=np.tile(V, (1, 2, 1, 1)),
    ),
    "causal-top-left": attention(seeing(BEHIND >= 0), BOTTOM_RIGHT),
    "causal-bottom-right": attention(seeing(BEHIND >= -2), {"causal": "top_left"}),
    "lse-base-2": attention(SCORES, lse=np.log2),
    "causal-top-left+lse-base-2": attention(seeing(BEHIND >= 0), BOTTOM_RIGHT, lse=np.log2),
    "empty-query-lse-zero": hiding_first_row(
        -INF, first_row=0, lse=lambda sums: np.log(np.where(sums, sums, 1))
    ),
    "lowest-mask-hides": lowest_hides(),
    "empty-query-mean": hiding_first_row(-INF, first_row=V.mean(2).repeat(2, 1)),
    "empty-query-nan": hiding_first_row(-INF),
    "padding-leaks": leaking(),
}
