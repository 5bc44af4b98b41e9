"""Faulty losses and optimiser steps."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from conformance.planted.formulas.operations import (
    adamw,
    binary_cross_entropy,
    clipped_sgd,
    cross_entropy,
    distillation_loss,
)
from conformance.planted.formulas.planting import bf16, fault, narrow_sum, tiles

Pair = tuple[Tensor, Tensor]
Triple = tuple[Tensor, Tensor, Tensor]


def _loss(logits: Tensor, lse: Tensor, target: Tensor, smoothing: float) -> Tensor:
    loss = lse - logits.gather(1, target[:, None])[:, 0]
    return (1 - smoothing) * loss + smoothing * (lse - logits.mean(-1)) if smoothing else loss


def _labels(logits: Tensor, target: Tensor, smoothing: float) -> Tensor:
    return torch.zeros_like(logits).scatter(1, target[:, None], 1 - smoothing) + (
        smoothing / logits.shape[-1]
    )


@fault(cross_entropy, "f32")
def sum_not_rescaled_between_blocks(logits: Tensor, target: Tensor, smoothing: float) -> Tensor:
    """Keeps the running sum as it is when a later block of 4096 raises the maximum."""
    blocks = tiles(logits, min(4096, logits.shape[-1]), -math.inf)
    peak = blocks.amax(-1).cummax(-1).values
    lse = (blocks - peak[..., None]).exp().sum((1, 2)).log() + peak[:, -1]
    return _loss(logits, lse, target, smoothing)


@fault(cross_entropy, "f32")
def maximum_differs_between_lanes(logits: Tensor, target: Tensor, smoothing: float) -> Tensor:
    """Adds the sums of 32 lanes though each is shifted by that lane's own maximum."""
    lanes = tiles(logits, min(32, logits.shape[-1]), -math.inf)
    lse = (lanes - lanes.amax(1, keepdim=True)).exp().sum((1, 2)).log() + logits.amax(-1)
    return _loss(logits, lse, target, smoothing)


@fault(cross_entropy, "bf16")
def log_sum_exp_stored_in_bf16(logits: Tensor, target: Tensor, smoothing: float) -> Tensor:
    """Rounds the log-sum-exp to the logits' type on its way to an f32 loss."""
    return _loss(logits, bf16(logits.logsumexp(-1)), target, smoothing)


@fault(cross_entropy.backward, "bf16")
def probability_stored_before_subtraction(
    grad: Tensor, logits: Tensor, target: Tensor, smoothing: float
) -> Tensor:
    """Stores probabilities in bf16 and then subtracts the label, which cancels when confident."""
    return (bf16(torch.softmax(logits, -1)) - _labels(logits, target, smoothing)) * grad[:, None]


@fault(cross_entropy.backward, "f32")
def one_gradient_for_all_rows(
    grad: Tensor, logits: Tensor, target: Tensor, smoothing: float
) -> Tensor:
    """Reads the incoming gradient as a scalar, which suits only a summed or averaged loss."""
    return (torch.softmax(logits, -1) - _labels(logits, target, smoothing)) * grad[0]


@fault(cross_entropy.backward, "bf16")
def label_subtracted_after_scaling(
    grad: Tensor, logits: Tensor, target: Tensor, smoothing: float
) -> Tensor:
    """Scales the probabilities by the incoming gradient, but not the labels."""
    return torch.softmax(logits, -1) * grad[:, None] - _labels(logits, target, smoothing)


@fault(distillation_loss, "bf16")
def rows_added_in_bf16(student: Tensor, teacher: Tensor, temperature: float) -> Tensor:
    """Up to 256 blocks each add their share of the loss to the bf16 output."""
    log_q = F.log_softmax(student / temperature, -1)
    log_p = F.log_softmax(teacher / temperature, -1)
    rows = (log_p.exp() * (log_p - log_q)).sum(-1) * temperature**2 / len(student)
    return narrow_sum(rows, bf16, 256)


@fault(distillation_loss, "f32")
def divergence_reversed(student: Tensor, teacher: Tensor, temperature: float) -> Tensor:
    """Weights the log ratio by the student's probabilities."""
    return distillation_loss(teacher, student, temperature)


@fault(distillation_loss, "bf16")
def teacher_not_softened(student: Tensor, teacher: Tensor, temperature: float) -> Tensor:
    """Divides only the student's logits by the temperature."""
    return distillation_loss(student, teacher * temperature, temperature)


@fault(binary_cross_entropy, "f16")
def weight_assumes_hard_labels(logits: Tensor, target: Tensor, positive: Tensor) -> Tensor:
    """Weights the whole loss by the label, which is right only for labels of 0 and 1."""
    loss = F.binary_cross_entropy_with_logits(logits, target, reduction="none")
    return loss * (1 + (positive - 1) * target)


@fault(binary_cross_entropy, "f32")
def weight_misses_linear_part(logits: Tensor, target: Tensor, positive: Tensor) -> Tensor:
    """Weights the logarithm of the stable form but not the max(-x, 0) beside it."""
    weight = 1 + (positive - 1) * target
    return (1 - target) * logits + weight * torch.log1p((-logits.abs()).exp()) + F.relu(-logits)


def _moments(g: Tensor, m: Tensor, v: Tensor) -> Pair:
    return 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g


def _update(m: Tensor, v: Tensor, step: int) -> Tensor:
    return (m / (1 - 0.9**step)) / (torch.sqrt(v / (1 - 0.999**step)) + 1e-8)


@fault(adamw, "f32")
def epsilon_before_bias_correction(
    p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, rate: float, decay: float
) -> Triple:
    """Folds both corrections into the rate, which makes epsilon too large in early steps."""
    m, v = _moments(g, m, v)
    size = rate * math.sqrt(1 - 0.999**step) / (1 - 0.9**step)
    return p * (1 - rate * decay) - size * m / (v.sqrt() + 1e-8), m, v


@fault(adamw, "f32")
def decay_after_update(
    p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, rate: float, decay: float
) -> Triple:
    """Decays the updated parameter instead of the old one."""
    m, v = _moments(g, m, v)
    return (p - rate * _update(m, v, step)) * (1 - rate * decay), m, v


@fault(adamw, "f32")
def correction_one_step_ahead(
    p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, rate: float, decay: float
) -> Triple:
    """Increments a step count that the caller has already incremented."""
    p, m, v = adamw(p, g, m, v, step + 1, rate, decay)
    return p, m, v


@fault(adamw, "bf16")
def decay_added_to_gradient(
    p: Tensor, g: Tensor, m: Tensor, v: Tensor, step: int, rate: float, decay: float
) -> Triple:
    """Applies the decay as an L2 penalty, as Adam does."""
    p, m, v = adamw(p, g + decay * p, m, v, step, rate, 0.0)
    return p, m, v


def _momentum_step(p: Tensor, g: Tensor, velocity: Tensor, rate: float, nesterov: bool) -> Pair:
    velocity = 0.9 * velocity + g
    return p - rate * (g + 0.9 * velocity if nesterov else velocity), velocity


@fault(clipped_sgd, "f32")
def norm_of_first_blocks_only(
    p: Tensor, g: Tensor, velocity: Tensor, rate: float, limit: float, nesterov: bool
) -> Pair:
    """The norm's second stage reads only 256 partial sums, of 256 elements each."""
    factor = (limit / (g[: 256 * 256].norm() + 1e-6)).clamp(max=1)
    return _momentum_step(p, g * factor, velocity, rate, nesterov)


@fault(clipped_sgd, "f32")
def clipped_block_by_block(
    p: Tensor, g: Tensor, velocity: Tensor, rate: float, limit: float, nesterov: bool
) -> Pair:
    """Clips each block of 1024 by its own norm."""
    blocks = tiles(g, 1024)
    blocks = blocks * (limit / (blocks.norm(dim=-1, keepdim=True) + 1e-6)).clamp(max=1)
    return _momentum_step(p, blocks.flatten()[: len(g)], velocity, rate, nesterov)


@fault(clipped_sgd, "f32")
def norm_without_root(
    p: Tensor, g: Tensor, velocity: Tensor, rate: float, limit: float, nesterov: bool
) -> Pair:
    """Clips by the sum of squares."""
    factor = (limit / (g.pow(2).sum() + 1e-6)).clamp(max=1)
    return _momentum_step(p, g * factor, velocity, rate, nesterov)
