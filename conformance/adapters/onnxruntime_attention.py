"""ONNX's Attention, and for windows and sinks ONNX Runtime's own GroupQueryAttention."""

from typing import TYPE_CHECKING, Any

import numpy as np
from onnx import helper

import karat

if TYPE_CHECKING:
    from conformance.adapters.onnxruntime_model import CONTRIB, require, run
else:
    from onnxruntime_model import CONTRIB, require, run

_OPSET = 24  # The first with nonpad_kv_seqlen.


def _given(inputs: dict[str, Any]) -> tuple[list[str], dict[str, Any]]:
    """A node's list of inputs, in which one that is left out has no name; and those that it has."""
    given = {name: each for name, each in inputs.items() if each is not None}
    return [name if name in given else "" for name in inputs], given


def _standard(q: Any, k: Any, v: Any, mask: Any, lengths: Any, causal: str, **params: Any) -> Any:
    """Its causal mask is aligned bottom-right if it is given lengths, and otherwise top-left."""
    require(params["scale"] > 0, "ONNX takes the root of the scale")
    require(causal != "top_left" or lengths is None, "with lengths, the mask is bottom-right")
    if causal == "bottom_right" and lengths is None:
        lengths = np.full(len(q), k.shape[2])
    if mask is not None:  # It would pad a short last axis with -inf.
        mask = np.broadcast_to(mask, (*mask.shape[:-2], q.shape[2], k.shape[2])).copy()
    lengths = None if lengths is None else lengths.astype(np.int64)
    names, inputs = _given(
        {"q": q, "k": k, "v": v, "mask": mask, "past_k": None, "past_v": None, "lengths": lengths}
    )
    node = helper.make_node("Attention", names, ["y"], is_causal=causal != "none", **params)
    return run([node], None, _OPSET, **inputs)


def _by_token(heads: Any) -> Any:
    """[B, H, S, D] as [B, S, H * D]."""
    return heads.swapaxes(1, 2).reshape(len(heads), heads.shape[2], -1).copy()


def _grouped(
    q: Any, k: Any, v: Any, mask: Any, lengths: Any, sinks: Any, causal: str, **params: Any
) -> Any:
    """Each query brings the key at its own position, and the earlier keys are the cache."""
    batch, heads, queries, width = q.shape
    lengths = np.full(batch, k.shape[2], np.int32) if lengths is None else lengths
    require(causal != "none", "GroupQueryAttention takes the queries' lengths only if it is causal")
    require(q.size > 0 and k.shape == v.shape, "GroupQueryAttention has one positive head size")
    require(width % 8 == 0, "GroupQueryAttention's head size is a multiple of 8")
    require((lengths >= queries).all(), "GroupQueryAttention has a new key for each query")
    require(
        causal != "top_left" or (lengths == queries).all(), "GroupQueryAttention is bottom-right"
    )
    if sinks is not None:
        narrow = sinks.astype(q.dtype)
        require(np.array_equal(narrow, sinks, equal_nan=True), "the sinks have the type of q")
        sinks = narrow
    if mask is not None:
        mask = np.broadcast_to(mask, (*np.array(mask, ndmin=4).shape[:2], queries, k.shape[2]))
        mask = mask.copy()
    newest = (lengths[:, None] + np.arange(-queries, 0))[:, None, :, None]
    names, inputs = _given(
        {
            "q": _by_token(q),
            "new_k": _by_token(np.take_along_axis(k, newest, 2)),
            "new_v": _by_token(np.take_along_axis(v, newest, 2)),
            "k": k,
            "v": v,
            "last": lengths - 1,
            "capacity": np.array(k.shape[2], np.int32),
            **dict.fromkeys(("cos", "sin", "positions")),
            "mask": mask,
            "sinks": sinks,
            **dict.fromkeys(("k_scale", "v_scale", "q_norm", "k_norm")),
            "queries": np.full(batch, queries, np.int32),
        }
    )
    params |= {"num_heads": heads, "kv_num_heads": k.shape[1]}
    outputs = ["y", "next_k", "next_v"]
    node = helper.make_node("GroupQueryAttention", names, outputs, domain=CONTRIB, **params)
    return run([node], **inputs)[0].reshape(batch, queries, heads, width).swapaxes(1, 2)


@karat.kernel(types="f16", operand_bits=11)  # It keeps the scores in f16.
@karat.kernel(types="f32")
def attention(
    q: Any,
    k: Any,
    v: Any,
    mask: Any = None,
    key_lengths: Any = None,
    sinks: Any = None,
    *,
    window: int,
    **params: Any,
) -> Any:
    if sinks is None and not window:
        return _standard(q, k, v, mask, key_lengths, **params)
    require(params["scale"] != 0, "a scale of 0 stands for the default")
    require(window < 2**31, "GroupQueryAttention's window has 32 bits")
    return _grouped(q, k, v, mask, key_lengths, sinks, local_window_size=window or -1, **params)
