"""A transformer's operations for pytorch.py."""

from typing import TYPE_CHECKING, Any

import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend

import karat

if TYPE_CHECKING:
    from conformance.adapters.pytorch_calls import flushes_bf16, masking, require, tensor
else:
    from pytorch_calls import flushes_bf16, masking, require, tensor


@karat.kernel(strided=True)
def rms_norm(input: Any, weight: Any = None, *, epsilon: float, threads: int) -> Any:
    torch.set_num_threads(threads or 1)
    return functional.rms_norm(tensor(input), input.shape[-1:], tensor(weight), epsilon)


@karat.kernel(strided=True)
def layer_norm(
    input: Any, weight: Any = None, bias: Any = None, *, epsilon: float, threads: int
) -> Any:
    torch.set_num_threads(threads or 1)
    shape = input.shape[-1:]
    return functional.layer_norm(tensor(input), shape, tensor(weight), tensor(bias), epsilon)


@karat.kernel(strided=True)
def softmax(input: Any, scale: float, log: bool, threads: int) -> Any:
    """It has no scale, so that is a product in f32 before it."""
    torch.set_num_threads(threads or 1)
    x = tensor(input)
    scores = x if scale == 1 else x.float() * scale
    return (scores.log_softmax(-1) if log else scores.softmax(-1)).to(x.dtype)


@flushes_bf16
@karat.kernel(strided=True)
def activation(input: Any, up: Any = None, *, function: str, threads: int) -> Any:
    torch.set_num_threads(threads or 1)
    if function == "silu":
        gate = functional.silu(tensor(input))
    else:
        gate = functional.gelu(tensor(input), approximate="none" if function == "gelu" else "tanh")
    return gate if up is None else gate * tensor(up)


@karat.kernel(strided=True)
def rope(input: Any, cos: Any, sin: Any, positions: Any, interleaved: bool, threads: int) -> Any:
    """With tables of f32, its result is f32."""
    require(cos.shape[1] > 0, "a rotary_embedding_dim of 0 means the whole head")
    torch.set_num_threads(threads or 1)
    x, *others = map(tensor, (input, cos, sin, positions))
    return torch.onnx.ops.rotary_embedding(
        x, *others, interleaved=interleaved, rotary_embedding_dim=2 * cos.shape[1]
    ).to(x.dtype)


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
    optional_outputs: bool,
    threads: int,
) -> Any:
    """PyTorch chooses the backend. Only the flash kernel's own operator gives the log-sum-exp."""
    torch.set_num_threads(threads or 1)
    inputs = tuple(map(tensor, (q, k, v)))
    added, is_causal = masking(q, k, mask, key_lengths, causal, window)
    options = {"attn_mask": added, "is_causal": is_causal, "scale": scale}
    if not optional_outputs:
        return functional.scaled_dot_product_attention(*inputs, **options, enable_gqa=True)
    backend = torch._fused_sdp_choice(*inputs, **options, enable_gqa=True)
    is_flash = backend == SDPBackend.FLASH_ATTENTION.value and q.size > 0
    require(is_flash, "only the flash kernel gives the log-sum-exp")
    if added is not None and added.dtype == torch.bool:
        options["attn_mask"] = torch.where(added, 0, -torch.inf).to(inputs[0].dtype)
    return torch._scaled_dot_product_flash_attention_for_cpu(*inputs, **options)
