"""The operations of docs/spec/attention.md: their errors, and where their keys lie."""

import numpy as np

from golden.casefile import Array, Params, Result, Tensor
from golden.model.arithmetic import (
    FLOATS,
    real,
    require,
    require_between,
    require_input,
    require_shape,
    round_to_bits,
    widen,
    zeros,
)
from golden.model.attention_blocks import Call, Options, attend


def _options(params: Params, *, scaled_cache: bool) -> Options:
    """The parameters, checked by ATT-12."""
    causal, window = params.get("causal", "none"), params.get("window", 0)
    softcap = float(params.get("softcap", 0))
    require(window == 0 or (window > 0 and causal != "none"))
    require(softcap == 0 or softcap >= 2.0**-126)
    k_scale, v_scale = (
        real(params.get(name, 1) if scaled_cache else 1) for name in ("k_scale", "v_scale")
    )
    return Options(real(params["scale"]) * k_scale, real(softcap), v_scale, causal, window)


def _require_heads(heads: int, key_heads: int, sinks: Tensor | None) -> None:
    require(key_heads > 0 and heads % key_heads == 0)
    if sinks is not None:
        require_input(sinks, ("f32",), heads)


def _key_lengths(tensor: Tensor, batch: int, most: int) -> Array:
    require_input(tensor, ("i32",), batch)
    lengths = tensor.bits.view(np.int32).astype(np.int64)
    require_between(lengths, 0, most)
    return lengths


def _empty_result(dtype: str, shape: tuple[int, ...]) -> Result:
    return Result({"output": zeros(dtype, shape), "output_lse": zeros("f32", shape[:-1])})


def _result(dtype: str, output: Array, lse: Array) -> Result:
    return Result(
        {
            "output": Tensor(dtype, round_to_bits(np.ascontiguousarray(output), dtype)),
            "output_lse": Tensor("f32", round_to_bits(np.ascontiguousarray(lse), "f32")),
        }
    )


def attention(params: Params, inputs: dict[str, Tensor]) -> Result:
    q, k, v, mask, sinks = (
        *(inputs[name] for name in "qkv"),
        inputs.get("mask"),
        inputs.get("sinks"),
    )
    require_input(q, FLOATS, None, None, None, None)  # ATT-12
    batch, heads, queries, depth = q.bits.shape
    require_input(k, (q.dtype,), batch, None, None, depth)
    _, key_heads, keys, _ = k.bits.shape
    require_input(v, (q.dtype,), batch, key_heads, keys, None)
    _require_heads(heads, key_heads, sinks)
    if mask is not None:
        require_input(mask, (q.dtype,), *mask.bits.shape)
        require(mask.bits.ndim <= 4)
        pairs = zip(mask.bits.shape[::-1], (keys, queries, heads, batch), strict=False)
        require(all(extent in (1, full) for extent, full in pairs))
    options = _options(params, scaled_cache=False)
    lengths = _key_lengths(inputs["key_lengths"], batch, keys) if "key_lengths" in inputs else None
    shape = (batch, heads, queries, v.bits.shape[3])
    require_shape(q.dtype, shape)
    require_shape("f32", shape[:-1])
    if 0 in shape[:-1]:
        return _empty_result(q.dtype, shape)

    call = Call(
        q=widen(q).swapaxes(1, 2).reshape(batch * queries, heads, depth),
        k=k,
        v=v,
        key_heads=key_heads,
        locate=lambda sequence, head, j: (sequence, head, j),  # ATT-1
        query_starts=np.arange(batch + 1) * queries,
        key_lengths=np.full(batch, keys) if lengths is None else lengths,
        mask=mask,
        sinks=sinks,
    )
    output, lse = (
        x.reshape(batch, queries, *x.shape[1:]).swapaxes(1, 2) for x in attend(call, options)
    )
    return _result(q.dtype, output, lse)


def paged_attention(params: Params, inputs: dict[str, Tensor]) -> Result:
    q, k, v, sinks = inputs["q"], inputs["k"], inputs["v"], inputs.get("sinks")
    require_input(q, FLOATS, None, None, None)  # ATT-12
    tokens, heads, depth = shape = q.bits.shape
    require_input(k, (q.dtype, "f8_e4m3"), None, None, None, depth)
    require_input(v, (k.dtype,), *k.bits.shape)
    pages, page_size, key_heads, _ = k.bits.shape
    require(page_size > 0)
    _require_heads(heads, key_heads, sinks)
    require_input(inputs["page_table"], ("i32",), None, None)
    table = inputs["page_table"].bits.view(np.int32)
    batch, most_pages = table.shape
    require_input(inputs["query_starts"], ("i32",), batch + 1)
    options = _options(params, scaled_cache=True)
    lengths = _key_lengths(inputs["key_lengths"], batch, most_pages * page_size)
    starts = inputs["query_starts"].bits.view(np.int32).astype(np.int64)
    require(starts[0] == 0 and int(starts[-1]) == tokens and bool((np.diff(starts) >= 0).all()))
    if table.size > 0:
        used = np.arange(most_pages) <= (lengths[:, None] - 1) // page_size  # ATT-9
        require_between(table[used], 0, pages - 1)
    require_shape("f32", shape[:-1])
    if 0 in shape[:-1]:
        return _empty_result(q.dtype, shape)

    call = Call(
        q=widen(q),
        k=k,
        v=v,
        key_heads=key_heads,
        locate=lambda sequence, head, j: (table[sequence, j // page_size], j % page_size, head),
        query_starts=starts,
        key_lengths=lengths,
        mask=None,
        sinks=sinks,
    )
    return _result(q.dtype, *attend(call, options))
