"""What PyTorch's ports share: Karat's calls in PyTorch's terms."""

from typing import Any

import torch

import karat

DEVICE = f"CPU, PyTorch {torch.__version__}"


# oneDNN flushes subnormals in bf16 wherever the CPU has instructions for that type.
flushes_bf16 = karat.kernel(types="bf16", strided=True, flushes_subnormals=True)


def tensor(array: Any) -> Any:
    """On the same memory. An input that is left out stays None."""
    return None if array is None else torch.from_dlpack(karat.dlpack(array))


def require(condition: bool, reason: str) -> None:
    if not condition:
        raise karat.Unsupported(reason)


def sees(query: Any, key: Any, queries: int, keys: Any, causal: str, window: int) -> Any:
    """Whether the query of this index sees that key, in a sequence with so many of each."""
    seen = key < keys
    if causal != "none":
        behind = query - key + (keys - queries if causal == "bottom_right" else 0)
        seen = seen & (behind >= 0)
        if window:
            seen = seen & (behind < window)
    return seen


def masking(q: Any, k: Any, mask: Any, key_lengths: Any, causal: str, window: int) -> Any:
    """The `attn_mask` and `is_causal` of scaled_dot_product_attention, which takes only one."""
    added = None if mask is None else tensor(mask)[(None,) * (4 - mask.ndim)]
    if key_lengths is None and causal == "none":
        return added, False
    if key_lengths is None and causal == "top_left" and mask is None and not window:
        return None, True
    queries, keys = q.shape[2], k.shape[2]
    lengths = keys if key_lengths is None else tensor(key_lengths)[:, None, None, None]
    rows, columns = torch.arange(queries)[:, None], torch.arange(keys)[None, None, None]
    seen = sees(rows, columns, queries, lengths, causal, window)
    return (seen if added is None else torch.where(seen, added, -torch.inf)), False
