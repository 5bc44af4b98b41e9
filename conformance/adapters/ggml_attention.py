"""ggml's flash_attn_ext. As in llama.cpp, a mask says all about which keys a query sees."""

from typing import TYPE_CHECKING, Any

import numpy as np

import karat

if TYPE_CHECKING:
    from conformance.adapters.ggml_library import Graph, call, narrowed
else:
    from ggml_library import Graph, call, narrowed

_PRECISION_F32 = 10  # What llama.cpp asks for.


def _seen(queries: int, keys: int, lengths: Any, causal: str, window: int) -> Any:
    """Truth values that broadcast to [B, Hq, Sq, Sk]."""
    key = np.arange(keys)
    length = keys if lengths is None else lengths.reshape(-1, 1, 1, 1)
    position = np.arange(queries)[:, None] + (length - queries if causal == "bottom_right" else 0)
    in_reach = (key <= position) & ((position - key < window) | (window == 0))
    return (key < length) & (in_reach | (causal == "none"))


def _whole_mask(mask: Any, seen: Any) -> Any:
    wide = np.where(seen, 0 if mask is None else mask.astype(np.float32), -np.inf)
    with np.errstate(over="ignore"):
        half = wide.astype(np.float16)
    if not np.array_equal(half, wide, equal_nan=True):
        raise karat.Unsupported("the mask is in f16")
    return half


@karat.kernel(types="f16", accumulator_bits=11)  # It sums values of f16 in f16.
@karat.kernel(types="f32 bf16")
def attention(
    q: Any,
    k: Any,
    v: Any,
    mask: Any = None,
    key_lengths: Any = None,
    sinks: Any = None,
    *,
    scale: float,
    causal: str,
    window: int,
    softcap: float,
    threads: int,
) -> Any:
    batch, heads, queries, _ = q.shape
    if mask is not None or key_lengths is not None or causal != "none":
        mask = _whole_mask(mask, _seen(queries, k.shape[2], key_lengths, causal, window))
    inputs = (q.astype(np.float32), k, v, mask)
    shape = (batch, queries, heads, v.shape[3])
    size = sum(each.nbytes for each in inputs if each is not None) + 4 * int(np.prod(shape))
    # Each thread has tiles of its own, and partial results for each head.
    work = 4 * (threads or 1) * (256 + heads) * (q.shape[3] + v.shape[3] + 256)
    with Graph(size + work) as graph:
        tensors = [None if each is None else graph.tensor(each) for each in inputs]
        means = graph.node("flash_attn_ext", *tensors, scale, 0.0, softcap)
        call("flash_attn_ext_set_prec", means, _PRECISION_F32)
        if sinks is not None:
            call("flash_attn_ext_add_sinks", means, graph.tensor(sinks))
        output = graph.compute(means, shape, np.float32, threads)
    return narrowed(output.reshape(1, -1), karat.type_name(q.dtype)).reshape(shape).swapaxes(1, 2)
