"""Faulty softmaxes, token choices and attentions."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from conformance.planted.formulas.operations import (
    capped_log_softmax,
    causal_attention,
    greedy_token,
    masked_softmax,
    merge_splits,
    window_attention,
)
from conformance.planted.formulas.planting import bf16, f16, fault, padded, tiles, truncated

Pair = tuple[Tensor, Tensor]


@fault(masked_softmax, "f32")
def empty_row_uniform(x: Tensor, keep: Tensor, scale: float) -> Tensor:
    """Masks with the lowest float, so a row with nothing to keep is uniform."""
    return torch.softmax((x * scale).masked_fill(~keep[:, None], torch.finfo(x.dtype).min), -1)


@fault(masked_softmax, "f32")
def maximum_includes_hidden(x: Tensor, keep: Tensor, scale: float) -> Tensor:
    """Shifts by the maximum of the whole row, so a large hidden score wipes out the rest."""
    z = x * scale
    e = torch.where(keep[:, None], (z - z.amax(-1, keepdim=True)).exp(), 0)
    total = e.sum(-1, keepdim=True)
    return torch.where(total > 0, e / total, 0)


@fault(masked_softmax, "f16")
def hidden_scores_in_denominator(x: Tensor, keep: Tensor, scale: float) -> Tensor:
    """Applies the mask only when it stores."""
    return torch.softmax(x * scale, -1).where(keep[:, None], 0)


@fault(masked_softmax, "f32")
def mask_word_shifted_in_32_bits(x: Tensor, keep: Tensor, scale: float) -> Tensor:
    """Packs the mask in words of 64 bits but tests them with a shift that wraps at 32."""
    place = torch.arange(x.shape[-1])
    return masked_softmax(x, keep[:, place // 64 * 64 + place % 32], scale)


@fault(capped_log_softmax, "f32")
def padding_passes_through_cap(x: Tensor, cap: float) -> Tensor:
    """Caps after loading -inf for the lanes past the row, which makes them -cap."""
    return capped_log_softmax(padded(x, 128, -math.inf), cap)[:, : x.shape[-1]]


@fault(capped_log_softmax, "f32")
def approximate_tanh(x: Tensor, cap: float) -> Tensor:
    """Uses a hardware tanh that is good to 11 bits."""
    return F.log_softmax(cap * truncated(torch.tanh(x / cap), 11), -1)


@fault(capped_log_softmax, "f32")
def cap_by_clamping(x: Tensor, cap: float) -> Tensor:
    """Clamps the logits instead of passing them through tanh."""
    return F.log_softmax(x.clamp(-cap, cap), -1)


@fault(capped_log_softmax.backward, "f32")
def gradient_sum_of_32_warps(grad: Tensor, x: Tensor, cap: float) -> Tensor:
    """Sums the gradient with 1024 threads of 8 elements and no loop for longer rows."""
    inner = grad - capped_log_softmax(x, cap).exp() * grad[:, :8192].sum(-1, keepdim=True)
    return inner / torch.cosh(x / cap) ** 2


@fault(capped_log_softmax.backward, "f32")
def tanh_derivative_unsquared(grad: Tensor, x: Tensor, cap: float) -> Tensor:
    """Multiplies by 1 - tanh instead of 1 - tanh squared."""
    inner = grad - capped_log_softmax(x, cap).exp() * grad.sum(-1, keepdim=True)
    return inner * (1 - torch.tanh(x / cap))


@fault(capped_log_softmax.backward, "bf16")
def row_sum_as_for_softmax(grad: Tensor, x: Tensor, cap: float) -> Tensor:
    """Weights the gradient's row sum by the probabilities, as the backward of softmax does."""
    p = capped_log_softmax(x, cap).exp()
    return (grad - p * (grad * p).sum(-1, keepdim=True)) / torch.cosh(x / cap) ** 2


@fault(greedy_token, "bf16")
def tie_goes_to_lowest_lane(logits: Tensor) -> Pair:
    """Breaks a tie among 32 strided lanes by lane instead of by index."""
    best, turn = tiles(logits, 32, -math.inf).max(1)
    lane = best.argmax(-1, keepdim=True)
    return logits.amax(-1), (turn.gather(1, lane) * 32 + lane)[:, 0]


@fault(greedy_token, "f32")
def index_packed_into_key(logits: Tensor) -> Pair:
    """Gives the key's low 8 bits to the lane number, so close logits compare as equal."""
    index = truncated(logits, 15).argmax(-1, keepdim=True)
    return logits.gather(1, index)[:, 0], index[:, 0]


@fault(greedy_token, "f32")
def index_within_block(logits: Tensor) -> Pair:
    """Returns the winner's place in its block of 4096."""
    return logits.amax(-1), logits.argmax(-1) % 4096


def _repeated(q: Tensor, x: Tensor) -> Tensor:
    return x.repeat_interleave(len(q) // len(x), 0)


def _products(q: Tensor, k: Tensor) -> Tensor:
    return q @ _repeated(q, k).mT


def _future(q: Tensor, k: Tensor) -> Tensor:
    m, n = q.shape[1], k.shape[1]
    return torch.ones(m, n, dtype=torch.bool).triu(n - m + 1)


def _attended(q: Tensor, scores: Tensor, hidden: Tensor, v: Tensor) -> Tensor:
    scaled = scores / math.sqrt(q.shape[-1])
    return torch.softmax(scaled.masked_fill(hidden, -math.inf), -1) @ _repeated(q, v)


@fault(causal_attention, "f16")
def decode_path_tiles_heads(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    """The path for a single query finds its key head by remainder instead of quotient."""
    if q.shape[1] == 1:
        head = torch.arange(len(q)) % len(k)
        k, v = k[head], v[head]
    return causal_attention(q, k, v)


@fault(causal_attention, "bf16")
def scores_stored_in_bf16(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    """Rounds the products of queries and keys to bf16 before the softmax."""
    return _attended(q, bf16(_products(q, k)), _future(q, k), v)


@fault(causal_attention, "f16")
def own_key_hidden(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    """Masks with a strict comparison, so a token does not see itself."""
    m, n = q.shape[1], k.shape[1]
    return _attended(q, _products(q, k), torch.ones(m, n, dtype=torch.bool).triu(n - m), v)


@fault(causal_attention, "f32")
def accumulator_not_rescaled(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    """Rescales the denominator but not the output when a later tile of 64 raises the maximum."""
    scores = (_products(q, k) / math.sqrt(q.shape[-1])).masked_fill(_future(q, k), -math.inf)
    blocks = tiles(scores, 64, -math.inf)
    peak = blocks.amax(-1, keepdim=True).cummax(-2).values
    weights = (blocks - peak).exp().flatten(-2)[..., : k.shape[1]]
    return weights @ _repeated(q, v) / (scores - peak[..., -1, :]).exp().sum(-1, keepdim=True)


def _distances(q: Tensor) -> Tensor:
    place = torch.arange(q.shape[1])
    return place[:, None] - place


@fault(window_attention, "f16")
def window_one_too_wide(q: Tensor, k: Tensor, v: Tensor, slopes: Tensor, window: int) -> Tensor:
    """Does not count the current token in the window."""
    return window_attention(q, k, v, slopes, window + 1)


@fault(window_attention, "f16")
def penalty_by_position_in_f16(
    q: Tensor, k: Tensor, v: Tensor, slopes: Tensor, window: int
) -> Tensor:
    """Adds slope times key position in f16, which is too coarse late in a sequence."""
    distance = _distances(q)
    bias = f16(slopes[:, None, None] * torch.arange(q.shape[1]))
    bias = torch.where((distance < 0) | (distance >= window), -math.inf, bias)
    return torch.softmax(q @ k.mT / math.sqrt(q.shape[-1]) + bias, -1) @ v


@fault(window_attention, "f32")
def penalty_scaled_with_scores(
    q: Tensor, k: Tensor, v: Tensor, slopes: Tensor, window: int
) -> Tensor:
    """Adds the penalty before the scores are scaled."""
    return window_attention(q, k, v, slopes / math.sqrt(q.shape[-1]), window)


@fault(merge_splits, "bf16")
def light_splits_skipped(parts: Tensor, lse: Tensor) -> Pair:
    """Does not load a split whose weight is under a thousandth."""
    weights = torch.softmax(lse, 0)
    return (weights.where(weights >= 1e-3, 0)[..., None] * parts).sum(0), lse.logsumexp(0)


@fault(merge_splits, "f32")
def weights_in_base_two(parts: Tensor, lse: Tensor) -> Pair:
    """Weights the splits with exp2 though the log-sum-exps are natural."""
    return merge_splits(parts, lse * math.log(2))[0], lse.logsumexp(0)


@fault(merge_splits, "bf16")
def merged_lse_without_shift(parts: Tensor, lse: Tensor) -> Pair:
    """Does not add the maximum back to the merged log-sum-exp."""
    merged, total = merge_splits(parts, lse - lse.amax(0))
    return merged, total
