"""Faulty matrix products, running sums, scans and embedding sums."""

import torch
from torch import Tensor
from torch.nn import functional as F

from conformance.planted.formulas.operations import (
    bilinear,
    embedding_bag,
    gated_scan,
    linear_gelu_add,
    running_log_sum_exp,
    running_sum,
    scaled_matmul,
)
from conformance.planted.formulas.planting import bf16, f16, fault, narrow_sum, tiles, truncated

Pair = tuple[Tensor, Tensor]


@fault(linear_gelu_add, "f32")
def tf32_for_aligned_shapes(x: Tensor, weight: Tensor, bias: Tensor, residual: Tensor) -> Tensor:
    """Multiplies in TF32 when there are 16 rows or more and the depth is a multiple of 8."""
    if len(x) >= 16 and x.shape[1] % 8 == 0:
        x, weight = truncated(x, 10), truncated(weight, 10)
    return linear_gelu_add(x, weight, bias, residual)


@fault(linear_gelu_add, "f32")
def tanh_gelu_for_exact(x: Tensor, weight: Tensor, bias: Tensor, residual: Tensor) -> Tensor:
    """Uses the tanh approximation of GELU."""
    return F.gelu(F.linear(x, weight, bias), approximate="tanh") + residual


@fault(linear_gelu_add, "bf16")
def bias_in_every_split(x: Tensor, weight: Tensor, bias: Tensor, residual: Tensor) -> Tensor:
    """Splits a deep product with few rows in two, and starts both halves from the bias."""
    splits = 2 if len(x) <= 8 and x.shape[1] >= 1024 else 1
    return linear_gelu_add(x, weight, bias * splits, residual)


@fault(linear_gelu_add, "f16")
def accumulator_in_f16(x: Tensor, weight: Tensor, bias: Tensor, residual: Tensor) -> Tensor:
    """Rounds the accumulator to f16 after each of up to 64 steps along the depth."""
    step = max(16, -(-x.shape[1] // 64))
    total = torch.zeros_like(residual)
    for a, b in zip(x.split(step, 1), weight.split(step, 1), strict=True):
        total = f16(total + a @ b.T)
    return F.gelu(total + bias) + residual


@fault(linear_gelu_add, "bf16")
def pipeline_not_drained(x: Tensor, weight: Tensor, bias: Tensor, residual: Tensor) -> Tensor:
    """With more than two tiles of 32 along the depth, loads the last but never multiplies it."""
    k = x.shape[1]
    used = (k - 1) // 32 * 32 if k > 64 else k
    return linear_gelu_add(x[:, :used], weight[:, :used], bias, residual)


@fault(scaled_matmul, "f32")
def sign_transfer_wraps(
    a: Tensor, b: Tensor, a_scale: Tensor, b_scale: Tensor, bias: Tensor
) -> Tensor:
    """Moves the sign of a onto b in 8 bits, where -128 stays negative."""
    a, b = a.float(), b.float()
    total = a.clamp(min=0) @ b.T + a.clamp(max=0) @ b.where(b != -128, 128).T
    return total * a_scale[:, None] * b_scale + bias


@fault(scaled_matmul, "f32")
def pair_sums_saturate(
    a: Tensor, b: Tensor, a_scale: Tensor, b_scale: Tensor, bias: Tensor
) -> Tensor:
    """Shifts a to unsigned, and the first pair of products saturates at 16 bits."""
    a, b = a.float(), b.float()
    pair = (a[:, :2] + 128) @ b[:, :2].T
    total = a @ b.T + (pair.clamp(-32768, 32767) - pair)
    return total * a_scale[:, None] * b_scale + bias


@fault(scaled_matmul, "bf16")
def bias_before_row_scale(
    a: Tensor, b: Tensor, a_scale: Tensor, b_scale: Tensor, bias: Tensor
) -> Tensor:
    """Adds the bias between the two scalings."""
    return ((a.float() @ b.float().T) * b_scale + bias) * a_scale[:, None]


@fault(bilinear, "bf16")
def outputs_added_in_bf16(x: Tensor, weight: Tensor, y: Tensor) -> Tensor:
    """Up to 64 blocks along i each add their part to the bf16 output."""
    return narrow_sum(torch.einsum("oij,bj->boi", weight, y) * x[:, None], bf16, 64)


@fault(bilinear, "f32")
def intermediate_in_f16(x: Tensor, weight: Tensor, y: Tensor) -> Tensor:
    """Stores the first contraction in f16."""
    return (f16(torch.einsum("oij,bj->boi", weight, y)) * x[:, None]).sum(-1)


def _directed(x: Tensor, reverse: bool) -> Tensor:
    return x.flip(-1) if reverse else x


def _joined(local: Tensor, carry: Tensor, n: int) -> Tensor:
    """Adds to each tile the carry out of the tile before it."""
    return (local + F.pad(carry, (1, -1))[..., None]).flatten(1)[:, :n]


@fault(running_sum, "f32")
def carry_from_previous_block_only(x: Tensor, reverse: bool) -> Tensor:
    """Adds the previous block's total, not that of all earlier blocks of 1024."""
    local = tiles(_directed(x, reverse), min(1024, x.shape[-1])).cumsum(-1)
    return _directed(_joined(local, local[..., -1], x.shape[-1]), reverse)


@fault(running_sum, "f32")
def reverse_by_subtraction(x: Tensor, reverse: bool) -> Tensor:
    """Gets suffix sums as the total less a prefix, so large early values swamp late ones."""
    prefix = x.cumsum(-1)
    return prefix[:, -1:] - prefix + x if reverse else prefix


@fault(running_sum, "bf16")
def block_totals_in_bf16(x: Tensor, reverse: bool) -> Tensor:
    """Keeps the totals of blocks of 256 in a buffer of the output's type."""
    local = tiles(_directed(x, reverse), min(256, x.shape[-1])).cumsum(-1)
    carry = bf16(bf16(local[..., -1]).cumsum(-1))
    return _directed(_joined(local, carry, x.shape[-1]), reverse)


@fault(running_sum, "f32")
def carry_misses_last_lane(x: Tensor, reverse: bool) -> Tensor:
    """Takes the total of each block of 128 from its exclusive scan."""
    local = tiles(_directed(x, reverse), 128).cumsum(-1)
    return _directed(_joined(local, local[..., -2].cumsum(-1), x.shape[-1]), reverse)


@fault(running_log_sum_exp, "f32")
def shifted_by_row_maximum(x: Tensor) -> Tensor:
    """Shifts by the whole row's maximum, so a prefix far below it underflows."""
    peak = x.amax(-1, keepdim=True)
    return (x - peak).exp().cumsum(-1).log() + peak


@fault(running_log_sum_exp, "f32")
def running_maximum_without_rescaling(x: Tensor) -> Tensor:
    """Does not rescale the running sum when the running maximum rises."""
    peak = x.cummax(-1).values
    return (x - peak).exp().cumsum(-1).log() + peak


@fault(gated_scan, "bf16")
def state_rounded_each_step(x: Tensor, decay: Tensor, state: Tensor) -> Pair:
    """Carries the state in bf16."""
    states = []
    for t in range(x.shape[1]):
        state = bf16(decay[:, t] * state + (1 - decay[:, t]) * x[:, t])
        states.append(state)
    return torch.stack(states, 1), state


@fault(gated_scan, "f32")
def carry_forgets_earlier_chunks(x: Tensor, decay: Tensor, state: Tensor) -> Pair:
    """Passes on each chunk of 32 as if it had started from zero, which shows for slow decay."""
    chunks = []
    for values, decays in zip(x.split(32, 1), decay.split(32, 1), strict=True):
        local, carry = gated_scan(values, decays, torch.zeros_like(state))
        chunks.append(local + decays.cumprod(1) * state[:, None])
        state = carry
    return torch.cat(chunks, 1), chunks[-1][:, -1]


@fault(gated_scan, "f32")
def initial_state_ignored(x: Tensor, decay: Tensor, state: Tensor) -> Pair:
    """Starts from zero."""
    states, state = gated_scan(x, decay, torch.zeros_like(state))
    return states, state


@fault(embedding_bag, "f32")
def repeated_index_skipped(table: Tensor, indices: Tensor, weights: Tensor) -> Tensor:
    """Skips the addition along with the load when an index repeats the one before."""
    fresh = indices != F.pad(indices, (1, -1), value=-1)
    return embedding_bag(table, indices, weights.where(fresh, 0))


@fault(embedding_bag, "f32")
def unrolled_loop_repeats_weight(table: Tensor, indices: Tensor, weights: Tensor) -> Tensor:
    """The fourth line of a loop unrolled by 4 has the third line's weight."""
    place = torch.arange(weights.shape[1])
    return embedding_bag(table, indices, weights[:, place - (place % 4 == 3).long()])


@fault(embedding_bag, "bf16")
def bag_end_inclusive(table: Tensor, indices: Tensor, weights: Tensor) -> Tensor:
    """Every bag but the last also takes the first entry of the next."""
    extra = table[indices[1:, 0]] * weights[1:, :1]
    return embedding_bag(table, indices, weights) + F.pad(extra, (0, 0, 0, 1))
