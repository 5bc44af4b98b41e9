"""A transformer's operations for numpy_port.py, by their textbook formulas in f32."""

import math
from typing import Any

import numpy as np

import karat

_erf = np.vectorize(math.erf, otypes=[np.float32])  # NumPy has none.


def _f32(array: Any) -> Any:
    return array.astype(np.float32, copy=False)


def _mean(x: Any) -> Any:
    return x.sum(axis=-1, keepdims=True) / np.float32(x.shape[-1])


@karat.kernel(strided=True, in_place=True)
def rms_norm(input: Any, weight: Any = None, *, epsilon: float, out: Any) -> None:
    x = _f32(input)
    scale = 1 / np.sqrt(_mean(np.square(x)) + epsilon)
    np.multiply(x, scale, out=out, casting="unsafe")
    if weight is not None:
        out *= weight


@karat.kernel(strided=True)
def layer_norm(input: Any, weight: Any = None, bias: Any = None, *, epsilon: float) -> Any:
    x = _f32(input)
    x = x - _mean(x)
    y = x / np.sqrt(_mean(np.square(x)) + epsilon)
    if weight is not None:
        y *= _f32(weight)
    if bias is not None:
        y += _f32(bias)
    return y.astype(input.dtype)


@karat.kernel(strided=True)
def softmax(input: Any, scale: float, log: bool) -> Any:
    z = _f32(input) * scale
    z -= z.max(axis=-1, keepdims=True, initial=-np.inf)
    terms = np.exp(z)
    total = terms.sum(axis=-1, keepdims=True)
    return (z - np.log(total) if log else terms / total).astype(input.dtype)


@karat.kernel(strided=True)
def activation(input: Any, up: Any = None, *, function: str) -> Any:
    x = _f32(input)
    if function == "gelu":
        y = 0.5 * x * (1 + _erf(x / math.sqrt(2)))
    elif function == "gelu_tanh":
        y = 0.5 * x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)))
    else:
        y = x / (1 + np.exp(-x))
    return np.asarray(y if up is None else y * _f32(up)).astype(input.dtype)


@karat.kernel(strided=True)
def rope(input: Any, cos: Any, sin: Any, positions: Any, interleaved: bool) -> Any:
    pairs = cos.shape[1]
    first = np.s_[..., 0 : 2 * pairs : 2] if interleaved else np.s_[..., :pairs]
    second = np.s_[..., 1 : 2 * pairs : 2] if interleaved else np.s_[..., pairs : 2 * pairs]
    x, y = _f32(input[first]), _f32(input[second])
    cos, sin = cos[positions][:, None], sin[positions][:, None]
    output = input.copy()
    output[first], output[second] = x * cos - y * sin, y * cos + x * sin
    return output


def _attend(
    q: Any,
    k: Any,
    v: Any,
    mask: Any,
    sinks: Any,
    *,
    scale: float,
    causal: str,
    window: int,
    softcap: float,
) -> tuple[Any, Any]:
    """The output and the log-sum-exp of one sequence, whose tensors are [heads, tokens, D]."""
    (heads, queries, _), (key_heads, keys, _) = q.shape, k.shape
    grouped = (key_heads, heads // key_heads, queries)
    scores = (q.reshape(*grouped, q.shape[2]) @ k[:, None].mT).reshape(heads, queries, keys) * scale
    if softcap:
        scores = softcap * np.tanh(scores / softcap)
    if mask is not None:
        scores += mask
    if causal != "none":
        positions = np.arange(queries) + (keys - queries if causal == "bottom_right" else 0)
        behind = positions[:, None] - np.arange(keys)
        scores[:, (behind < 0) | (behind >= (window or np.inf))] = -np.inf
    sink = np.float32(-np.inf) if sinks is None else sinks[:, None]
    largest = np.maximum(scores.max(axis=-1, initial=-np.inf), sink)
    largest[largest == -np.inf] = 0
    weights = np.exp(scores - largest[..., None])
    total = weights.sum(axis=-1) + np.exp(sink - largest)
    sums = (weights.reshape(*grouped, keys) @ v[:, None]).reshape(heads, queries, v.shape[2])
    output = np.where(total[..., None] == 0, 0, sums / total[..., None])
    return output, largest + np.log(total)


@karat.kernel(strided=True)
def attention(
    q: Any,
    k: Any,
    v: Any,
    mask: Any = None,
    key_lengths: Any = None,
    sinks: Any = None,
    *,
    optional_outputs: bool,
    **params: Any,
) -> Any:
    output = np.empty((*q.shape[:3], v.shape[3]), q.dtype)
    lse = np.empty(q.shape[:3], np.float32)
    masks = None if mask is None else np.broadcast_to(_f32(mask), (*lse.shape, k.shape[2]))
    for b in range(len(q) if lse.size else 0):
        used = slice(None if key_lengths is None else key_lengths[b])
        keys, values = _f32(k[b, :, used]), _f32(v[b, :, used])
        added = None if masks is None else masks[b, ..., used]
        output[b], lse[b] = _attend(_f32(q[b]), keys, values, added, sinks, **params)
    return output, lse


def _gathered(cache: Any, pages: Any, length: int) -> Any:
    """One sequence's keys or values, as [heads, tokens, D]."""
    page, slot = np.divmod(np.arange(length), cache.shape[1])
    return _f32(cache[pages[page], slot]).swapaxes(0, 1)


@karat.kernel(strided=True)
def paged_attention(
    q: Any,
    k: Any,
    v: Any,
    page_table: Any,
    query_starts: Any,
    key_lengths: Any,
    sinks: Any = None,
    *,
    k_scale: float,
    v_scale: float,
    optional_outputs: bool,
    **params: Any,
) -> Any:
    output, lse = np.empty(q.shape, q.dtype), np.empty(q.shape[:2], np.float32)
    for b, (pages, length) in enumerate(zip(page_table, key_lengths, strict=True)):
        tokens = slice(query_starts[b], query_starts[b + 1])
        keys, values = _gathered(k, pages, length) * k_scale, _gathered(v, pages, length) * v_scale
        results = _attend(_f32(q[tokens]).swapaxes(0, 1), keys, values, None, sinks, **params)
        output[tokens], lse[tokens] = (each.swapaxes(0, 1) for each in results)
    return output, lse
