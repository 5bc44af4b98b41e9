"""The math backend of PyTorch's scaled_dot_product_attention as a port."""

from typing import TYPE_CHECKING, Any

import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

import karat

if TYPE_CHECKING:
    from conformance.adapters import pytorch_calls
else:
    import pytorch_calls

DEVICE = pytorch_calls.DEVICE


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
    threads: int,
) -> Any:
    torch.set_num_threads(threads or 1)
    inputs = map(pytorch_calls.tensor, (q, k, v))
    added, is_causal = pytorch_calls.masking(q, k, mask, key_lengths, causal, window)
    with sdpa_kernel(SDPBackend.MATH):
        return functional.scaled_dot_product_attention(
            *inputs, attn_mask=added, is_causal=is_causal, scale=scale, enable_gqa=True
        )
