"""Holds attention to a scalar transcription of its rules, and the simpler operations to f64."""

import math

import numpy as np
import pytest

from golden.casefile import Result, Tensor
from golden.model import arithmetic, attention_blocks, canonical, chain, evaluate, functions
from golden.model.arithmetic import FLOATS, round_to_bits, widen
from golden.model.small_types import encode

F = np.float32
SPECIALS = [np.inf, -np.inf, np.nan, 0.0, -0.0, 1e-45, -1e-45, 3e38, -3e38]


@pytest.fixture(autouse=True)
def small_pieces_and_no_flags(monkeypatch):
    monkeypatch.setattr(arithmetic, "_PIECE", 500)
    monkeypatch.setattr(chain, "_BAND", 30000)
    monkeypatch.setattr(attention_blocks, "_TILE", 5)
    monkeypatch.setattr(attention_blocks, "_GROUP_COST", 5000)
    with np.errstate(all="ignore"):
        yield


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def tensor(dtype, values):
    if dtype == "i32":
        return Tensor(dtype, np.array(values, np.int32).view(np.uint32))
    values = np.array(values, F)
    if dtype == "f8_e4m3":
        return Tensor(dtype, encode(values, dtype, saturate=False))
    return Tensor(dtype, round_to_bits(values.ravel(), dtype).reshape(values.shape))


def fma(a, b, c):
    """The f64 sum is made odd where it is inexact, so that rounding it again is harmless."""
    product, c = float(a) * float(b), float(c)
    total = product + c
    error = math.fsum([product, c, -total]) if math.isfinite(total) else 0
    if error and total / math.ulp(total) % 2 == 0:
        total = math.nextafter(total, math.copysign(math.inf, error))
    return F(total)


def reduced(x):
    n, p = round(float(x)), functions._EXP2[0]
    for entry in functions._EXP2[1:]:
        p = fma(p, x - n, entry)
    return F(2.0**n), x - n, p


def exp(x):
    x = x * functions.LOG2E
    if not x >= -126:
        return x if math.isnan(x) else F(0)
    power, f, p = reduced(x)
    return fma(p, f, 1) * power


def tanh(x):
    if not abs(x) <= 10:
        return np.sign(x)
    power, f, p = reduced(abs(x) * (-2 * functions.LOG2E))
    t = fma(p * f, power, power - 1)
    return np.copysign(t / (2 + t), x)


def scores(params, q, k, mask, i, queries):
    """ATT-3 and ATT-4: the score of each key that query i sees."""
    p = i + (len(k) - queries if params["causal"] == "bottom_right" else 0)
    softcap = F(params["softcap"])
    for j in range(len(k)):
        if params["causal"] != "none" and not 0 <= p - j < (params["window"] or math.inf):
            continue
        dot = F(0)
        for q_d, k_d in zip(q, k[j], strict=True):
            dot = fma(q_d, k_d, dot)
        s = dot * (F(params["scale"]) * F(params.get("k_scale", 1)))
        if softcap:
            s = softcap * tanh(s * (1 / softcap))
        yield j, s if mask is None else s + mask[j]


def one_query(seen, v, sink, v_scale):
    """ATT-5 to ATT-11: the output, followed by output_lse."""
    m, total, o = sink, F(sink != -np.inf), [F(0)] * v.shape[1]
    for c in range(len(v) // 128 + 1):
        block = [(j, s) for j, s in seen if j // 128 == c and s != -np.inf]
        if not block:
            continue
        block_m = max((s for _, s in block if not math.isnan(s)), default=F(-np.inf))
        parts, block_o = [F(0)] * 32, [F(0)] * len(o)
        for j, s in block:
            e = exp(s - block_m)
            parts[j % 32] += e
            block_o = [fma(e, v_d, o_d) for v_d, o_d in zip(v[j], block_o, strict=True)]
        for h in (16, 8, 4, 2, 1):
            parts = [parts[j] + parts[j + h] for j in range(h)]
        largest = block_m if block_m > m else m
        a, b, m = exp(m - largest), exp(block_m - largest), largest
        total = fma(parts[0], b, total * a)
        o = [fma(new, b, old * a) for new, old in zip(block_o, o, strict=True)]
    if total == 0:
        return [*(0 for _ in o), -np.inf]
    return [*(fma(o_d, v_scale / total, 0) for o_d in o), m + functions.log(F([total]))[0]]


def one_sequence(params, q, k, v, mask, sinks):
    """For q [Hq, Sq, D], and k and v [Hk, keys, ...]."""
    result = np.zeros((*q.shape[:2], v.shape[2] + 1), F)
    for h, i in np.ndindex(q.shape[:2]):
        g, row = h // (len(q) // len(k)), None if mask is None else mask[h, i]
        seen = list(scores(params, q[h, i], k[g], row, i, q.shape[1]))
        sink = F(-np.inf) if sinks is None else widen(sinks)[h]
        result[h, i] = one_query(seen, v[g], sink, F(params.get("v_scale", 1)))
    return result


def draw(rng, dtype, *shape):
    values = rng.standard_normal(shape) * rng.choice([1, 1, 1, 1, 30, 1e-22, 1e-44])
    if values.size and rng.random() < 0.4:
        values.flat[rng.integers(values.size, size=3)] = rng.choice(SPECIALS, 3)
    return tensor(dtype, values)


def draw_call(rng):
    causal = str(rng.choice(["none", "top_left", "bottom_right", "bottom_right"]))
    window = 0 if causal == "none" else int(rng.choice([0, 0, 1, 3, 50, 150, 2**63 - 1]))
    scale, softcap = rng.choice([0.4, 0.4, -3, 0]), rng.choice([0, 0, 0.3, 30])
    params = {"scale": scale, "causal": causal, "window": window, "softcap": softcap}
    key_heads = int(rng.integers(1, 3))
    heads = key_heads * int(rng.integers(1, 3))
    sinks = {"sinks": draw(rng, "f32", heads)} if rng.random() < 0.4 else {}
    return params, str(rng.choice(FLOATS)), heads, key_heads, int(rng.integers(4)), sinks


def assert_gives(op, params, inputs, expected):
    dtype = inputs["q"].dtype
    outputs = tensor(dtype, expected[..., :-1]), tensor("f32", expected[..., -1])
    wanted = Result(dict(zip(("output", "output_lse"), outputs, strict=True)))
    assert canonical(op, evaluate(op, params, inputs)) == canonical(op, wanted)


@pytest.mark.parametrize("seed", range(60))
def test_attention_is_the_rules_one_by_one(seed):
    rng = np.random.default_rng(seed)
    params, dtype, heads, key_heads, depth, inputs = draw_call(rng)
    queries, keys = [(1, 400), (4, 131), (3, 260), (20, 9), (7, 20), (2, 0)][seed % 6]
    shape = (2, heads, queries, keys)
    inputs["q"] = draw(rng, dtype, *shape[:3], depth)
    inputs["k"] = draw(rng, dtype, 2, key_heads, keys, depth)
    inputs["v"] = draw(rng, dtype, 2, key_heads, keys, rng.integers(4))
    lengths, masks = [keys, keys], [None, None]
    if rng.random() < 0.5:
        lengths = rng.integers(keys + 1, size=2)
        inputs["key_lengths"] = tensor("i32", lengths)
    if rng.random() < 0.5:
        extents = [rng.choice([1, n, n]) for n in shape[rng.integers(5) :]]
        hidden = rng.random(extents) < rng.choice([0.3, 0.99])
        inputs["mask"] = tensor(dtype, np.where(hidden, -np.inf, rng.standard_normal(extents)))
        masks = np.broadcast_to(widen(inputs["mask"]), shape)
    sequences = zip(*(widen(inputs[name]) for name in "qkv"), lengths, masks, strict=True)
    expected = [
        one_sequence(params, q, k[:, :n], v[:, :n], mask, inputs.get("sinks"))
        for q, k, v, n, mask in sequences
    ]
    assert_gives("attention", params, inputs, np.stack(expected))


@pytest.mark.parametrize("seed", range(30))
def test_paged_attention_is_the_rules_one_by_one(seed):
    rng = np.random.default_rng(seed)
    params, dtype, heads, key_heads, depth, inputs = draw_call(rng)
    params |= {"k_scale": 0.7, "v_scale": -1.3}
    size, cache_type = int(rng.choice([1, 7, 200])), str(rng.choice([dtype, "f8_e4m3"]))
    lengths, counts = rng.choice([0, 1, 5, 40, 129, 290], 4), rng.choice([0, 1, 1, 4], 4)
    starts, table = np.cumsum([0, *counts]), rng.integers(9, size=(4, 290 // size + 1))
    table[np.arange(table.shape[1]) * size >= lengths[:, None]] = -99
    inputs["q"] = draw(rng, dtype, starts[-1], heads, depth)
    inputs |= {name: draw(rng, cache_type, 9, size, key_heads, depth) for name in "kv"}
    indices = {"page_table": table, "query_starts": starts, "key_lengths": lengths}
    inputs |= {name: tensor("i32", values) for name, values in indices.items()}
    expected = []
    for b, j in enumerate(map(np.arange, lengths)):
        q = widen(inputs["q"])[starts[b] : starts[b + 1]].swapaxes(0, 1)
        k, v = (widen(inputs[name])[table[b, j // size], j % size].swapaxes(0, 1) for name in "kv")
        expected.append(one_sequence(params, q, k, v, None, inputs.get("sinks")).swapaxes(0, 1))
    assert_gives("paged_attention", params, inputs, np.concatenate(expected))


def assert_near(op, params, inputs, expected, size, ulps):
    """Within so many units in the last place of `size`, which allows for cancellation."""
    tensors = {
        name: tensor("i32" if name == "positions" else "f32", x) for name, x in inputs.items()
    }
    actual = widen(evaluate(op, params, tensors).outputs["output"])
    assert actual.shape == expected.shape
    assert (np.abs(actual - expected) <= ulps * 2.0**-23 * np.abs(size)).all()


def bell(rng, *shape):
    return rng.standard_normal(shape, F).astype(np.float64)


@pytest.mark.parametrize("shape", [(3, 5), (40, 33), (1, 2000)])
def test_rows_are_near_f64(rng, shape):
    x, weight, bias = bell(rng, *shape), bell(rng, shape[1]), bell(rng, shape[1])
    normal = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 0.25)
    inputs, y = {"input": x, "weight": weight, "bias": bias}, normal * weight + bias
    assert_near("layer_norm", {"epsilon": 0.25}, inputs, y, np.abs(y) + np.abs(bias) + 1, 4)
    y = -x / 2 - np.log(np.exp(-x / 2).sum(1, keepdims=True))
    assert_near("softmax", {"scale": -0.5}, {"input": x}, np.exp(y), np.exp(y), 6)
    assert_near("softmax", {"scale": -0.5, "log": True}, {"input": x}, y, y, 4)


@pytest.mark.parametrize(
    ("function", "weight"),
    [
        ("gelu", lambda x: (1 + np.vectorize(math.erf)(x / 2**0.5)) / 2),
        ("gelu_tanh", lambda x: (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3))) / 2),
        ("silu", lambda x: 1 / (1 + np.exp(-x))),
    ],
)
def test_activations_are_near_f64(rng, function, weight):
    x, up = 4 * bell(rng, 2, 900), bell(rng, 2, 900)
    inputs = {"input": x, "up": up}
    assert_near("activation", {"function": function}, inputs, x * weight(x) * up, x * up, 3)


@pytest.mark.parametrize(("interleaved", "step", "gap"), [(False, 1, 3), (True, 2, 1)])
def test_rope_is_near_f64(rng, interleaved, step, gap):
    x, cos, sin = bell(rng, 2, 3, 40, 7), bell(rng, 9, 3), bell(rng, 9, 3)
    positions, i = rng.integers(9, size=(2, 40)), np.arange(3) * step
    turned = (x[..., i] + 1j * x[..., i + gap]) * (cos + 1j * sin)[positions[:, None]]
    y, size = x.copy(), np.zeros_like(x)
    y[..., i], y[..., i + gap] = turned.real, turned.imag
    size[..., i] = size[..., i + gap] = np.abs(turned)
    inputs = {"input": x, "cos": cos, "sin": sin, "positions": positions}
    assert_near("rope", {"interleaved": interleaved}, inputs, y, size, 1)
