"""Faulty convolutions, poolings, resizings and paddings."""

import torch
from torch import Tensor
from torch.nn import functional as F

from conformance.planted.formulas.operations import (
    adaptive_pool2d,
    average_pool3d,
    causal_conv1d,
    conv2d_relu,
    reflection_pad,
    resize_bilinear,
)
from conformance.planted.formulas.planting import bf16, f16, fault, narrow_sum

Triple = tuple[Tensor, Tensor, Tensor]


def _history(x: Tensor, weight: Tensor) -> Tensor:
    """The inputs under the taps at each step, as b c t k."""
    k = weight.shape[1]
    return F.pad(x, (k - 1, 0)).unfold(-1, k, 1)


def _filtered(history: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return (history * weight[:, None]).sum(-1) + bias[:, None]


@fault(causal_conv1d, "f32")
def history_from_previous_channel(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """Tests the flat index against zero, so a row starts with the end of the row before."""
    history = _history(x.flatten(), weight).reshape(*x.shape, -1)
    return F.silu(_filtered(history, weight, bias))


@fault(causal_conv1d, "bf16")
def taps_reversed(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """Convolves where it should correlate."""
    return causal_conv1d(x, weight.flip(-1), bias)


def _silu_gradient(grad: Tensor, z: Tensor) -> Tensor:
    return grad * torch.sigmoid(z) * (1 + z * torch.sigmoid(-z))


def _conv_gradients(dz: Tensor, history: Tensor, weight: Tensor) -> Triple:
    future = F.pad(dz, (0, weight.shape[1] - 1)).unfold(-1, weight.shape[1], 1)
    dx = (future * weight.flip(-1)[:, None]).sum(-1)
    return dx, (dz[..., None] * history).sum((0, 2)), dz.sum((0, 2))


@fault(causal_conv1d.backward, "f32")
def activation_recomputed_without_bias(
    grad: Tensor, x: Tensor, weight: Tensor, bias: Tensor
) -> Triple:
    """Leaves out the bias when it recomputes the activation's input."""
    history = _history(x, weight)
    dz = _silu_gradient(grad, _filtered(history, weight, torch.zeros_like(bias)))
    return _conv_gradients(dz, history, weight)


@fault(causal_conv1d.backward, "f32")
def gradient_halo_one_short(grad: Tensor, x: Tensor, weight: Tensor, bias: Tensor) -> Triple:
    """A chunk of 256 steps reads one gradient too few from the next chunk."""
    history = _history(x, weight)
    dz = _silu_gradient(grad, _filtered(history, weight, bias))
    dx, dw, db = _conv_gradients(dz, history, weight)
    reach = weight.shape[1] - 1
    missed = F.pad(dz, (0, reach))[..., reach:] * weight[:, :1]
    return dx - missed.where(torch.arange(x.shape[-1]) % 256 == 255, 0), dw, db


@fault(causal_conv1d.backward, "bf16")
def bias_gradient_added_in_bf16(grad: Tensor, x: Tensor, weight: Tensor, bias: Tensor) -> Triple:
    """Up to 64 blocks each add their part to the bias's bf16 gradient."""
    history = _history(x, weight)
    dz = _silu_gradient(grad, _filtered(history, weight, bias))
    dx, dw, _ = _conv_gradients(dz, history, weight)
    return dx, dw, narrow_sum(dz.transpose(0, 1).flatten(1), bf16, 64)


@fault(causal_conv1d.backward, "f32")
def last_batch_overwrites_weight_gradient(
    grad: Tensor, x: Tensor, weight: Tensor, bias: Tensor
) -> Triple:
    """Each batch stores its part of the weight's gradient instead of adding it."""
    history = _history(x, weight)
    dz = _silu_gradient(grad, _filtered(history, weight, bias))
    dx, _, db = _conv_gradients(dz, history, weight)
    return dx, (dz[-1, ..., None] * history[-1]).sum(1), db


@fault(conv2d_relu, "f32")
def pointwise_border_misses_bias(x: Tensor, weight: Tensor, bias: Tensor, s: int, p: int) -> Tensor:
    """The path for 1 x 1 filters writes zero for outputs that lie wholly in the padding."""
    if weight.shape[-1] > 1:
        return conv2d_relu(x, weight, bias, s, p)
    return F.pad(conv2d_relu(x, weight, bias, 1, 0), (p, p, p, p))[..., ::s, ::s]


@fault(conv2d_relu, "f32")
def right_padding_reads_next_row(x: Tensor, weight: Tensor, bias: Tensor, s: int, p: int) -> Tensor:
    """Checks a column with <= width, so the first cell of padding is the next row's start."""
    image = F.pad(x, (p, p, p, p))
    if p:
        image[:, :, p : -p - 1, -p] = x[:, :, 1:, 0]
    return conv2d_relu(image, weight, bias, s, 0)


@fault(conv2d_relu, "f16")
def relu6_for_relu(x: Tensor, weight: Tensor, bias: Tensor, s: int, p: int) -> Tensor:
    """Leaves the epilogue's upper limit at 6."""
    return conv2d_relu(x, weight, bias, s, p).clamp(max=6)


def _window_sums(x: Tensor, s: int) -> Tensor:
    return F.avg_pool3d(x, 3, s, 1, divisor_override=1)


@fault(average_pool3d, "f32")
def far_depth_padding_counted(x: Tensor, s: int) -> Tensor:
    """Does not clip the depth's far end when it counts a window's cells."""
    cells = F.pad(torch.ones_like(x[:1]), (0, 0, 0, 0, 0, 1), value=1)
    sums = _window_sums(x, s)
    return sums / _window_sums(cells, s)[:, : sums.shape[1]]


@fault(average_pool3d, "f32")
def padding_repeats_edge(x: Tensor, s: int) -> Tensor:
    """Clamps coordinates to the volume and always divides by 27."""
    return F.avg_pool3d(F.pad(x, (1,) * 6, mode="replicate"), 3, s)


def _bins(length: int, size: int) -> tuple[Tensor, Tensor]:
    edges = torch.arange(size + 1) * length
    return edges[:-1] // size, (edges[1:] + size - 1) // size


def _members(length: int, start: Tensor, end: Tensor) -> Tensor:
    place = torch.arange(length)
    return ((place >= start[:, None]) & (place < end[:, None])).float()


def _bin_means(x: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    return rows @ x @ columns.T / (rows.sum(-1)[:, None] * columns.sum(-1))


@fault(adaptive_pool2d, "f16")
def bin_sum_stored_in_f16(x: Tensor, size: int) -> Tensor:
    """Narrows a bin's sum to f16 before dividing, so a large bin overflows."""
    rows, columns = (_members(n, *_bins(n, size)) for n in x.shape[1:])
    return f16(rows @ x @ columns.T) / (rows.sum(-1)[:, None] * columns.sum(-1))


@fault(adaptive_pool2d, "f32")
def bins_of_one_width(x: Tensor, size: int) -> Tensor:
    """Gives every bin the width of the first."""
    members = []
    for n in x.shape[1:]:
        start, end = _bins(n, size)
        members.append(_members(n, start, start + end[0]))
    return _bin_means(x, *members)


def _sources(length: int, size: int) -> Tensor:
    return (torch.arange(size) + 0.5) * (length / size) - 0.5


def _sampled(x: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    for source in (columns, rows):
        last = x.shape[-1] - 1
        low = source.long().clamp(max=last)
        share = source - low
        x = (x[..., low] * (1 - share) + x[..., (low + 1).clamp(max=last)] * share).mT
    return x.contiguous()


@fault(resize_bilinear, "f32")
def negative_source_extrapolated(x: Tensor, rows: int, columns: int) -> Tensor:
    """Does not clamp a source coordinate below zero."""
    return _sampled(x, _sources(x.shape[2], rows), _sources(x.shape[3], columns))


@fault(resize_bilinear, "f16")
def coordinates_in_f16(x: Tensor, rows: int, columns: int) -> Tensor:
    """Holds source coordinates in the image's type."""
    y, z = _sources(x.shape[2], rows), _sources(x.shape[3], columns)
    return _sampled(x, f16(y).clamp(min=0), f16(z).clamp(min=0))


@fault(resize_bilinear, "f32")
def copies_when_height_is_kept(x: Tensor, rows: int, columns: int) -> Tensor:
    """Takes the copying shortcut for equal sizes after comparing only the heights."""
    if x.shape[2] == rows:
        return x[..., torch.arange(columns).clamp(max=x.shape[3] - 1)]
    return resize_bilinear(x, rows, columns)


@fault(resize_bilinear, "f32")
def weights_in_eight_bits(x: Tensor, rows: int, columns: int) -> Tensor:
    """Samples through a texture unit, whose weights have 8 bits."""
    y, z = _sources(x.shape[2], rows), _sources(x.shape[3], columns)
    return _sampled(x, (y.clamp(min=0) * 256).round() / 256, (z.clamp(min=0) * 256).round() / 256)


@fault(reflection_pad, "bf16")
def last_row_repeated_on_tile_edge(x: Tensor, p: int) -> Tensor:
    """Reflects within a tile of 16 rows, and repeats a row where the last tile is too short."""
    h = x.shape[1]
    row = torch.arange(-p, h + p).abs()
    row = torch.where(row < h, row, (2 * h - 2 - row).clamp(min=(h - 1) // 16 * 16))
    return F.pad(x[:, row], (p, p), mode="reflect")


@fault(reflection_pad, "f32")
def corners_copied_too_early(x: Tensor, p: int) -> Tensor:
    """Copies the top rows before their side borders are filled, so two corners stay zero."""
    out = reflection_pad(x, p)
    out[:, :p, :p] = 0
    out[:, :p, -p:] = 0
    return out
