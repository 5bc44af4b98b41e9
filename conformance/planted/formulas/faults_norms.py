"""Faulty norms, statistics, activations, rotations and quantisers."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from conformance.planted.formulas.operations import (
    add_rms_norm,
    bias_geglu,
    bias_softplus,
    column_moments,
    cosine_similarity,
    group_norm_silu,
    layer_norm,
    quantise_rows,
    rotary,
    swiglu,
)
from conformance.planted.formulas.planting import bf16, f16, fault, padded, tiles, truncated

Pair = tuple[Tensor, Tensor]
Triple = tuple[Tensor, Tensor, Tensor]


@fault(add_rms_norm, "f32")
def epsilon_outside_root(x: Tensor, residual: Tensor, weight: Tensor, epsilon: float) -> Pair:
    """Adds epsilon to the root instead of the mean square."""
    total = x + residual
    return total / (total.pow(2).mean(-1, keepdim=True).sqrt() + epsilon) * weight, total


@fault(add_rms_norm, "f16")
def squares_in_f16(x: Tensor, residual: Tensor, weight: Tensor, epsilon: float) -> Pair:
    """Squares in f16, which overflows from 256."""
    total = x + residual
    return total * torch.rsqrt(f16(total * total).mean(-1, keepdim=True) + epsilon) * weight, total


@fault(add_rms_norm, "f32")
def reciprocal_root_estimate(x: Tensor, residual: Tensor, weight: Tensor, epsilon: float) -> Pair:
    """Uses a 12-bit estimate of the reciprocal root with no Newton step."""
    total = x + residual
    inverse = truncated(torch.rsqrt(total.pow(2).mean(-1, keepdim=True) + epsilon), 12)
    return total * inverse * weight, total


@fault(add_rms_norm, "bf16")
def square_of_input_alone(x: Tensor, residual: Tensor, weight: Tensor, epsilon: float) -> Pair:
    """Accumulates the squares before the residual is added."""
    total = x + residual
    return total * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + epsilon) * weight, total


@fault(layer_norm, "f32")
def variance_from_raw_moments(x: Tensor, weight: Tensor, bias: Tensor, epsilon: float) -> Tensor:
    """Subtracts the squared mean from the mean square, which cancels."""
    mean = x.mean(-1, keepdim=True)
    variance = ((x * x).mean(-1, keepdim=True) - mean * mean).clamp(min=0)
    return (x - mean) * torch.rsqrt(variance + epsilon) * weight + bias


@fault(layer_norm, "bf16")
def masked_lanes_in_variance(x: Tensor, weight: Tensor, bias: Tensor, epsilon: float) -> Tensor:
    """Lanes past the row load zero, and each then adds the squared mean to the variance."""
    n = x.shape[-1]
    mean = x.mean(-1, keepdim=True)
    variance = (padded(x, 1 << (n - 1).bit_length()) - mean).pow(2).sum(-1, keepdim=True) / n
    return (x - mean) * torch.rsqrt(variance + epsilon) * weight + bias


@fault(layer_norm, "f32")
def last_warp_left_out_of_mean(x: Tensor, weight: Tensor, bias: Tensor, epsilon: float) -> Tensor:
    """Reduces by halving, which loses partial sums unless their count is a power of two."""
    partial = tiles(x, 32).sum(-1)
    reached = 1 << (partial.shape[-1].bit_length() - 1)
    centred = x - partial[:, :reached].sum(-1, keepdim=True) / x.shape[-1]
    return centred * torch.rsqrt(centred.pow(2).mean(-1, keepdim=True) + epsilon) * weight + bias


def _standardised(x: Tensor, epsilon: float) -> Pair:
    centred = x - x.mean(-1, keepdim=True)
    inverse = torch.rsqrt(centred.pow(2).mean(-1, keepdim=True) + epsilon)
    return centred * inverse, inverse


def _norm_gradients(grad: Tensor, normal: Tensor, inverse: Tensor, weight: Tensor) -> Triple:
    scaled = grad * weight
    along = (scaled * normal).mean(-1, keepdim=True)
    dx = (scaled - scaled.mean(-1, keepdim=True) - normal * along) * inverse
    return dx, (grad * normal).sum(0), grad.sum(0)


@fault(layer_norm.backward, "f32")
def weight_applied_after_means(
    grad: Tensor, x: Tensor, weight: Tensor, bias: Tensor, epsilon: float
) -> Triple:
    """Takes the two row means of the gradient before multiplying it by the weight."""
    normal, inverse = _standardised(x, epsilon)
    dx, dw, db = _norm_gradients(grad, normal, inverse, torch.ones_like(weight))
    return dx * weight, dw, db


@fault(layer_norm.backward, "f32")
def leftover_rows_unreduced(
    grad: Tensor, x: Tensor, weight: Tensor, bias: Tensor, epsilon: float
) -> Triple:
    """Shares rows among at most 128 blocks by floor division, so the weight misses the rest."""
    normal, inverse = _standardised(x, epsilon)
    dx, _, _ = _norm_gradients(grad, normal, inverse, weight)
    rows = len(x) - len(x) % min(len(x), 128)
    return dx, (grad * normal)[:rows].sum(0), grad[:rows].sum(0)


@fault(layer_norm.backward, "bf16")
def statistics_saved_in_bf16(
    grad: Tensor, x: Tensor, weight: Tensor, bias: Tensor, epsilon: float
) -> Triple:
    """Reads back a mean and a reciprocal deviation that were stored in the input's type."""
    inverse = bf16(_standardised(x, epsilon)[1])
    return _norm_gradients(grad, (x - bf16(x.mean(-1, keepdim=True))) * inverse, inverse, weight)


@fault(layer_norm.backward, "f32")
def normal_recovered_from_output(
    grad: Tensor, x: Tensor, weight: Tensor, bias: Tensor, epsilon: float
) -> Triple:
    """Saves memory by inverting the affine map, which fails for small or zero weights."""
    normal, inverse = _standardised(x, epsilon)
    return _norm_gradients(grad, (normal * weight + bias - bias) / weight, inverse, weight)


@fault(group_norm_silu, "f16")
def unbiased_group_variance(x: Tensor, weight: Tensor, bias: Tensor, epsilon: float) -> Tensor:
    """Divides the variance by one less than the count."""
    groups = x.reshape(len(x), len(weight), -1)
    centred = groups - groups.mean(-1, keepdim=True)
    variance = centred.pow(2).sum(-1, keepdim=True) / max(groups.shape[-1] - 1, 1)
    normal = (centred * torch.rsqrt(variance + epsilon)).reshape(x.shape)
    return F.silu(normal * weight.reshape(-1, 1) + bias.reshape(-1, 1))


@fault(group_norm_silu, "f32")
def channel_variances_averaged(x: Tensor, weight: Tensor, bias: Tensor, epsilon: float) -> Tensor:
    """Merges the channels' variances without the spread of their means."""
    groups = x.reshape(len(x), *weight.shape, -1)
    variance = groups.var(-1, correction=0, keepdim=True).mean(2, keepdim=True)
    normal = (groups - groups.mean((2, 3), keepdim=True)) * torch.rsqrt(variance + epsilon)
    return F.silu(normal * weight[..., None] + bias[..., None]).reshape(x.shape)


@fault(group_norm_silu, "f16")
def affine_without_group_offset(x: Tensor, weight: Tensor, bias: Tensor, epsilon: float) -> Tensor:
    """Indexes the bias by the channel within its group."""
    return group_norm_silu(x, weight, bias[:1].expand_as(bias), epsilon)


@fault(column_moments, "f32")
def block_means_unweighted(x: Tensor) -> Pair:
    """Gives a short last block of rows the same weight in the mean as a full one of 256."""
    counts = tiles(torch.ones(len(x)), 256).sum(-1)
    return (tiles(x.T, 256).sum(-1) / counts).mean(-1), x.var(0)


@fault(column_moments, "bf16")
def biased_variance(x: Tensor) -> Pair:
    """Divides the variance by the count."""
    return x.mean(0), x.var(0, correction=0)


@fault(column_moments, "f32")
def welford_with_old_mean_twice(x: Tensor) -> Pair:
    """Squares the distance from the old mean instead of multiplying by that from the new."""
    means = x.cumsum(0) / torch.arange(1, len(x) + 1)[:, None]
    return x.mean(0), (x[1:] - means[:-1]).pow(2).sum(0) / (len(x) - 1)


@fault(cosine_similarity, "f32")
def product_of_norms_clamped(a: Tensor, b: Tensor, epsilon: float) -> Tensor:
    """Clamps the product of the norms instead of each norm."""
    return (a * b).sum(-1) / (a.norm(dim=-1) * b.norm(dim=-1)).clamp(min=epsilon)


@fault(cosine_similarity, "f32")
def first_norm_used_twice(a: Tensor, b: Tensor, epsilon: float) -> Tensor:
    """Reuses the reduction's scratch space, so both norms are the first input's."""
    return (a * b).sum(-1) / a.norm(dim=-1).clamp(min=epsilon) ** 2


@fault(cosine_similarity, "f16")
def last_vector_left_out(a: Tensor, b: Tensor, epsilon: float) -> Tensor:
    """Loops while i + 8 < n, and starts the tail at n rounded down, so a vector is skipped."""
    n = a.shape[-1]
    seen = (torch.arange(n) // 8 != n // 8 - 1) | (n % 8 != 0)
    return cosine_similarity(a * seen, b * seen, epsilon)


@fault(swiglu, "bf16")
def output_truncated(x: Tensor) -> Tensor:
    """Converts to bf16 by a shift."""
    return truncated(swiglu(x), 7)


@fault(swiglu, "f32")
def exponential_of_second_degree(x: Tensor) -> Tensor:
    """Approximates the reduced exponential by a quadratic."""
    gate, up = x.chunk(2, -1)
    power = (-gate / math.log(2)).clamp(-126, 126)
    r = (power - power.round()) * math.log(2)
    return gate / (1 + torch.exp2(power.round()) * (1 + r + r * r / 2)) * up


@fault(swiglu, "f16")
def halves_read_as_pairs(x: Tensor) -> Tensor:
    """Takes gates and values to be interleaved."""
    return F.silu(x[:, ::2]) * x[:, 1::2]


@fault(swiglu.backward, "f32")
def sigmoid_recovered_by_division(grad: Tensor, x: Tensor) -> Tensor:
    """Divides the activation by the gate to get the sigmoid, which is NaN at zero."""
    gate, up = x.chunk(2, -1)
    silu = F.silu(gate)
    sigmoid = silu / gate
    return torch.cat([grad * up * (sigmoid + silu * (1 - sigmoid)), grad * silu], -1)


@fault(swiglu.backward, "bf16")
def product_rule_term_missing(grad: Tensor, x: Tensor) -> Tensor:
    """Takes the sigmoid alone for the derivative of SiLU."""
    gate, up = x.chunk(2, -1)
    return torch.cat([grad * up * torch.sigmoid(gate), grad * F.silu(gate)], -1)


@fault(bias_geglu, "f32")
def cubic_coefficient_mistyped(gate: Tensor, up: Tensor, bias: Tensor) -> Tensor:
    """Has 0.044175 for 0.044715."""
    z = gate + bias
    return z * torch.sigmoid(2 * math.sqrt(2 / math.pi) * (z + 0.044175 * z**3)) * up


@fault(bias_geglu, "bf16")
def tanh_from_one_exponential(gate: Tensor, up: Tensor, bias: Tensor) -> Tensor:
    """Computes tanh as (e - 1) / (e + 1), which is NaN for a gate above 10."""
    z = gate + bias
    e = torch.exp(2 * math.sqrt(2 / math.pi) * (z + 0.044715 * z**3))
    return 0.5 * z * (1 + (e - 1) / (e + 1)) * up


@fault(bias_geglu, "bf16")
def quick_gelu(gate: Tensor, up: Tensor, bias: Tensor) -> Tensor:
    """Uses the approximation z sigmoid(1.702 z)."""
    z = gate + bias
    return z * torch.sigmoid(1.702 * z) * up


@fault(bias_softplus, "f32")
def log_of_one_plus(x: Tensor, bias: Tensor, beta: float) -> Tensor:
    """Uses log(1 + e) for log1p(e), so small results lose their digits and become zero."""
    z = x + bias
    return torch.where(z * beta > 20, z, torch.log(1 + torch.exp(z * beta)) / beta)


@fault(bias_softplus, "f32")
def linear_from_five(x: Tensor, bias: Tensor, beta: float) -> Tensor:
    """Turns linear at 5 instead of 20."""
    return F.softplus(x + bias, beta, 5)


@fault(bias_softplus, "bf16")
def first_bias_of_each_pair(x: Tensor, bias: Tensor, beta: float) -> Tensor:
    """Unpacks the low half of a pair of biases for both lanes."""
    return bias_softplus(x, bias[torch.arange(len(bias)) // 2 * 2], beta)


def _frequencies(x: Tensor, base: float) -> Tensor:
    half = x.shape[-1] // 2
    return base ** (-torch.arange(half) / half)


def _rotated(x: Tensor, angle: Tensor) -> Tensor:
    first, second = x.chunk(2, -1)
    cos, sin = angle.cos(), angle.sin()
    return torch.cat([first * cos - second * sin, second * cos + first * sin], -1)


@fault(rotary, "bf16")
def positions_in_bf16(x: Tensor, positions: Tensor, base: float) -> Tensor:
    """Converts positions to bf16, which merges neighbours above 256."""
    return _rotated(x, bf16(positions.float())[:, None] * _frequencies(x, base))


@fault(rotary, "f32")
def second_half_from_rotated_first(x: Tensor, positions: Tensor, base: float) -> Tensor:
    """Rotates in place, and reads the first half again after storing it."""
    first, second = x.chunk(2, -1)
    angle = positions[:, None] * _frequencies(x, base)
    first = first * angle.cos() - second * angle.sin()
    return torch.cat([first, second * angle.cos() + first * angle.sin()], -1)


@fault(rotary, "f32")
def frequencies_stored_in_f16(x: Tensor, positions: Tensor, base: float) -> Tensor:
    """Reads its frequencies from a buffer that was converted to f16."""
    return _rotated(x, positions[:, None] * f16(_frequencies(x, base)))


def _scales(x: Tensor) -> Tensor:
    return x.abs().amax(-1).clamp(min=1e-10) / 127


def _codes(x: Tensor, scale: Tensor) -> Tensor:
    return torch.round(x / scale[:, None]).clamp(-127, 127)


@fault(quantise_rows, "f32")
def ties_away_from_zero(x: Tensor) -> Pair:
    """Rounds as roundf does, not to even."""
    scale = _scales(x)
    ratio = x / scale[:, None]
    tie = ratio.frac().abs() == 0.5
    return torch.where(tie, ratio + 0.5 * ratio.sign(), ratio.round()).clamp(-127, 127), scale


@fault(quantise_rows, "bf16")
def quotient_in_bf16(x: Tensor) -> Pair:
    """Divides in bf16, so some codes are one off."""
    scale = _scales(x)
    return bf16(x / scale[:, None]).round().clamp(-127, 127), scale


@fault(quantise_rows, "f32")
def tail_maximum_keeps_sign(x: Tensor) -> Pair:
    """The scalar tail after the vectors of 16 forgets the absolute value."""
    n = x.shape[-1]
    scale = _scales(torch.where(torch.arange(n) < n // 16 * 16, x, x.clamp(min=0)))
    return _codes(x, scale), scale


@fault(quantise_rows, "f32")
def scale_for_128_levels(x: Tensor) -> Pair:
    """Divides the maximum by 128, so the largest value saturates."""
    scale = _scales(x) * (127 / 128)
    return _codes(x, scale), scale
