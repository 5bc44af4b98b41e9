"""PyTorch's flex_attention as a port, in eager mode on the CPU."""

from typing import TYPE_CHECKING, Any

import torch
from torch.nn.attention import flex_attention as flex

import karat

if TYPE_CHECKING:
    from conformance.adapters import pytorch_calls
else:
    import pytorch_calls

DEVICE = pytorch_calls.DEVICE

# Otherwise even eager mode traces each new call, and then runs the same operators.
flex._FLEX_ATTENTION_DISABLE_COMPILE_DEBUG = True


@pytorch_calls.flushes_bf16
@karat.kernel(strided=True)
def attention(
    q: Any,
    k: Any,
    v: Any,
    mask: Any = None,
    key_lengths: Any = None,
    *,
    scale: float,
    causal: str,
    window: int,
    softcap: float,
    optional_outputs: bool,
    threads: int,
) -> Any:
    pytorch_calls.require(0 not in (*q.shape, *v.shape), "no extent may be 0")
    torch.set_num_threads(threads or 1)
    *inputs, added, lengths = map(pytorch_calls.tensor, (q, k, v, mask, key_lengths))
    queries, keys = q.shape[2], k.shape[2]
    if added is not None:
        added = added.expand(*q.shape[:3], keys)

    def modified(score: Any, b: Any, h: Any, i: Any, j: Any) -> Any:
        if softcap:
            score = softcap * torch.tanh(score / softcap)
        if added is not None:
            score = score + added[b, h, i, j]
        length = keys if lengths is None else lengths[b]
        seen = pytorch_calls.sees(i, j, queries, length, causal, window)
        return torch.where(seen, score, -torch.inf)

    output, extras = flex.flex_attention(
        *inputs, modified, scale=scale, enable_gqa=True, return_aux=flex.AuxRequest(lse=True)
    )
    return output, extras.lse
