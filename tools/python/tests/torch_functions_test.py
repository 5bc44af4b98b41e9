"""PyTorch's functions in a formula: its own f32 kernels pass, and a result that is 1% off fails."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F

import karat


def written_in_parts(x, y):
    result = torch.empty_like(x)
    for row in range(len(x)):
        view = result[row]
        view.copy_(x[row] * y[row])
        view[::2] += y[row, ::2]
    return result.mul_(3).add_(x, alpha=0.3)


def scanned(x, y):
    state, states = x.new_zeros(x.shape[1]), []
    for t in range(len(x)):
        state = torch.sigmoid(y[t]) * state + x[t]
        states.append(state)
    return torch.stack(states)


def image(x):
    return x.reshape(2, 3, 4, 10)


def volume(x):
    return x.reshape(1, 2, 4, 5, 6)


LABELS = torch.arange(6) * 7 % 40
PLACES = torch.arange(240).reshape(6, 40) * 7 % 13


# Each takes two tensors of [6, 40].
FORMULAS = {
    **{
        name: lambda x, y, name=name: getattr(F, name)(x + y)
        for name in [
            "relu",
            "relu6",
            "elu",
            "selu",
            "celu",
            "leaky_relu",
            "gelu",
            "silu",
            "mish",
            "softplus",
            "softsign",
            "logsigmoid",
            "hardswish",
            "hardsigmoid",
            "hardtanh",
            "hardshrink",
            "softshrink",
            "tanhshrink",
            "glu",
            "normalize",
        ]
    },
    **{
        name: lambda x, y, name=name: getattr(torch, name)(x * y / 8)
        for name in [
            "abs",
            "neg",
            "exp",
            "exp2",
            "expm1",
            "sin",
            "cos",
            "tan",
            "sinh",
            "cosh",
            "tanh",
            "asin",
            "acos",
            "atan",
            "asinh",
            "atanh",
            "erf",
            "erfc",
            "sigmoid",
            "square",
            "reciprocal",
            "log1p",
            "frac",
            "nan_to_num",
            "tril",
            "triu",
            "mean",
            "sum",
            "std",
            "var",
            "amax",
            "max",
            "min",
            "norm",
            "trace",
            "diff",
        ]
    },
    **{
        name: lambda x, y, name=name: getattr(torch, name)(x.abs() + 1, y)
        for name in [
            "pow",
            "maximum",
            "minimum",
            "fmax",
            "hypot",
            "logaddexp",
            "copysign",
            "div",
            "sub",
            "kron",
        ]
    },
    **{
        name: lambda x, y, name=name: getattr(torch, name)(x + y / 4, -1)
        for name in [
            "softmax",
            "log_softmax",
            "logsumexp",
            "logcumsumexp",
            "cumsum",
            "cumprod",
            "prod",
            "cummax",
            "max",
            "var_mean",
            "std_mean",
            "sort",
        ]
    },
    **{
        name: lambda x, y, name=name: getattr(F, name)(x, y)
        for name in [
            "mse_loss",
            "l1_loss",
            "smooth_l1_loss",
            "huber_loss",
            "cosine_similarity",
            "pairwise_distance",
            "linear",
        ]
    },
    "gelu_tanh": lambda x, y: F.gelu(x, approximate="tanh") * y,
    "roots": lambda x, y: x.abs().sqrt() + (y * y + 1).rsqrt() + x.abs().log() + y.abs().log2(),
    "powers": lambda x, y: x**3 + 2**y + y.abs() ** 0.3 + x.abs() ** -1.5,
    "addcmul": lambda x, y: torch.addcdiv(torch.addcmul(x, x, y, value=0.1), x, y.abs() + 1),
    "lerp": lambda x, y: torch.lerp(x, y, 0.1) + x.lerp(y, y.sigmoid()),
    "where": lambda x, y: torch.where((x > y) & ~(x > 1), x, 0.1 * y).clamp(-1, 1),
    "masked": lambda x, y: x.masked_fill(y > 1, float("-inf")).softmax(-1),
    "counted": lambda x, y: x.sum(-1) / (y > 0).sum(-1),
    "layer_norm": lambda x, y: F.layer_norm(x, (40,), y[0], y[1]),
    "rms_norm": lambda x, y: F.rms_norm(x, (40,), y[0], 1e-6),
    "group_norm": lambda x, y: F.group_norm(x.reshape(2, 6, 20), 3, y[:, 0], y[:, 1]),
    "batch_norm": lambda x, y: F.batch_norm(image(x), None, None, y[0, :3], y[1, :3], True),
    "instance_norm": lambda x, y: F.instance_norm(image(x + y)),
    "cross_entropy": lambda x, y: F.cross_entropy(x + y, LABELS, label_smoothing=0.1),
    "nll_loss": lambda x, y: F.nll_loss(x * y, LABELS, ignore_index=7, reduction="none"),
    "bce": lambda x, y: F.binary_cross_entropy_with_logits(x, y.sigmoid()),
    "kl_div": lambda x, y: F.kl_div(x.log_softmax(-1), y.softmax(-1), reduction="batchmean"),
    "matmul": lambda x, y: torch.addmm(y[:, :6], x, y.T, beta=0.5, alpha=2) @ x,
    "einsum": lambda x, y: torch.einsum("ij,kj,kl->il", x, y, x),
    "outer": lambda x, y: torch.outer(x[0], y[0]) @ x[1] + x[2].dot(y[2]),
    "attention": lambda x, y: F.scaled_dot_product_attention(
        image(x), image(y), image(x * y), is_causal=True
    ),
    "conv1d": lambda x, y: F.conv1d(x[None], y[:, None, :3], y[:, 3], padding=2, groups=6),
    "conv2d": lambda x, y: F.conv2d(
        image(x), y.reshape(-1)[:108].reshape(4, 3, 3, 3), stride=2, padding=1
    ),
    "grouped": lambda x, y: F.conv2d(
        x.reshape(1, 4, 6, 10),
        y.reshape(-1)[:72].reshape(6, 2, 2, 3),
        None,
        (2, 1),
        (1, 2),
        (1, 2),
        2,
    ),
    "conv3d": lambda x, y: F.conv3d(volume(x), y.reshape(-1)[:48].reshape(3, 2, 2, 2, 2)),
    "transposed": lambda x, y: F.conv_transpose2d(
        image(x), y.reshape(-1)[:24].reshape(3, 2, 2, 2), stride=2
    ),
    "max_pool1d": lambda x, y: F.max_pool1d(x + y, 3, 2),
    "max_pool2d": lambda x, y: F.max_pool2d(image(x * y), 3, 2, 1, ceil_mode=True),
    "max_pool3d": lambda x, y: F.max_pool3d(volume(x * y), 2),
    "avg_pool1d": lambda x, y: F.avg_pool1d(x + y, 3, 2),
    "avg_pool2d": lambda x, y: F.avg_pool2d(image(x * y), 3, 2, 1, count_include_pad=False),
    "avg_pool3d": lambda x, y: F.avg_pool3d(volume(x * y), 2),
    "adaptive_avg2d": lambda x, y: F.adaptive_avg_pool2d(image(x * y), (3, 4)),
    "adaptive_avg3d": lambda x, y: F.adaptive_avg_pool3d(volume(x * y), (3, 2, 7)),
    "adaptive_max": lambda x, y: F.adaptive_max_pool2d(image(x * y), 3),
    "nearest": lambda x, y: F.interpolate(image(x * y), scale_factor=2),
    "bilinear": lambda x, y: F.interpolate(image(x * y), (7, 13), mode="bilinear"),
    "pads": lambda x, y: (
        F.pad(image(x), (2, 1, 1, 2), "reflect") + F.pad(image(y), (1, 2, 3, 0), value=0.1)
    ),
    "more_pads": lambda x, y: F.pad(x, (2, 1), "replicate") * F.pad(y, (1, 2), "circular"),
    "unfold": lambda x, y: F.fold(F.unfold(image(x * y), 2), (4, 10), 2),
    "windows": lambda x, y: (x * y).unfold(1, 5, 2).sum(-1),
    "shuffle": lambda x, y: F.pixel_shuffle((x * y).reshape(1, 12, 4, 5), 2),
    "moves": lambda x, y: torch.cat([x.flip(0), y.roll(3, 1)]).repeat(1, 2).T.contiguous()[::3] * 2,
    "halves": lambda x, y: (
        torch.stack(x.chunk(2, -1), -1).flatten(-2) * y.repeat_interleave(2, 0)[:6]
    ),
    "indexed": lambda x, y: x[torch.arange(6), LABELS] * y.index_select(1, LABELS).diagonal(),
    "gather": lambda x, y: (x * y).gather(1, PLACES),
    "embedding": lambda x, y: F.embedding(PLACES % 6, x * y).sum(1),
    "scatter_add": lambda x, y: x.scatter_add(1, PLACES, y),
    "index_add": lambda x, y: x.index_add(1, PLACES[0], y),
    "index_put": lambda x, y: x.index_put((torch.arange(6), LABELS), y[:, 0] * 2),
    "one_hot": lambda x, y: F.one_hot(LABELS, 40) * x + y,
    "top_k": lambda x, y: (x + y).softmax(-1).topk(3).values,
    "tables": lambda x, y: x * torch.cos(torch.arange(40) / 7) + y * torch.linspace(0, 1, 40),
    "quantised": lambda x, y: (x / 0.1).round().clamp(-8, 7).to(torch.int8).float() * y,
    "resampled": lambda x, y: (x * y)[:, (torch.arange(15) * 40 / 15).floor().long()],
    "written_in_parts": written_in_parts,
    "scanned": scanned,
}
# The first has no derivative. PyTorch's for the second goes through the lowest number, and is
# unjudged.
WITHOUT_GRADIENT = {"quantised", "logcumsumexp"}


def inputs():
    generator = torch.Generator().manual_seed(1)
    return [torch.randn(6, 40, generator=generator) for _ in range(2)]


def check(formula, *tensors):
    returned = formula(*tensors)
    results = list(returned) if isinstance(returned, tuple) else [returned]
    karat.assert_close(results, formula, *tensors)
    with pytest.raises(AssertionError, match=r"^FAIL"):
        karat.assert_close([results[0] * 1.01, *results[1:]], formula, *tensors)


@pytest.mark.parametrize("name", FORMULAS)
def test_value(name):
    check(FORMULAS[name], *inputs())


@pytest.mark.parametrize("name", sorted(FORMULAS.keys() - WITHOUT_GRADIENT))
def test_gradient(name):
    def first(x, y):
        returned = FORMULAS[name](x, y)
        return returned[0] if isinstance(returned, tuple) else returned

    declared = karat.operation("m n, m n -> m", gradient=True, name="first")(first)
    x, y = inputs()
    check(declared.backward.formula, torch.randn_like(first(x, y)), x, y)


@pytest.mark.parametrize("kind", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("name", ["gelu", "layer_norm", "group_norm", "cross_entropy", "conv2d"])
def test_a_16_bit_call_is_bounded_as_f32(name, kind):
    x, y = (each.to(kind) for each in inputs())
    wide = FORMULAS[name](x.float(), y.float())
    karat.assert_close(wide.to(kind), FORMULAS[name], x, y)
    with pytest.raises(AssertionError, match=r"^FAIL"):
        karat.assert_close((wide * (1 + 2 * torch.finfo(kind).eps)).to(kind), FORMULAS[name], x, y)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        (lambda x: torch.lgamma(x), "torch.lgamma"),
        (lambda x: torch.linalg.inv(x[:, :6]), "torch.linalg_inv"),
        (lambda x: torch.fft.rfft(x).abs(), "torch._fft_r2c"),
        (lambda x: F.dropout(x), "random numbers"),
        (lambda x: x * x.sum().item(), ".item()"),
        (lambda x: x if x.sum() > 0 else -x * torch.tensor(x.tolist()), "Tensor.tolist"),
        (lambda x: torch.from_numpy(np.exp(x.numpy())), "Tensor.numpy"),
        (lambda x: x.view(torch.int32).view(torch.float32), "bits"),
    ],
)
def test_what_has_no_bound_is_refused_by_name(formula, words):
    x = -inputs()[0].abs()
    with pytest.raises(karat.FormulaError, match="Karat cannot bound") as refusal:
        karat.assert_close(x, formula, x)
    assert words in str(refusal.value)
    assert "torch_functions_test.py:" in str(refusal.value)


def test_a_cast_to_the_calls_type_may_be_left_out_and_any_other_may_not():
    x, w = (each.bfloat16() for each in inputs())

    def norm(x, w):
        wide = x.float()
        return w * (wide * wide.square().mean(-1, keepdim=True).rsqrt()).to(x.dtype)

    karat.assert_close(norm(x, w), norm, x, w)
    karat.assert_close(norm(x.float(), w.float()).bfloat16(), norm, x, w)
    x = inputs()[0]
    karat.assert_close(x.half().float(), lambda x: x.to(torch.float16).float(), x)
    with pytest.raises(AssertionError, match="differ"):
        karat.assert_close(x, lambda x: x.to(torch.float16).float(), x)


def test_rounded_passes_through_autograd():
    def formula(x, y):
        return karat.rounded(F.silu(x)) * y

    x, y = (each.bfloat16() for each in inputs())
    karat.assert_close(F.silu(x) * y, formula, x, y)
    with pytest.raises(AssertionError, match="operand_bits=8"):
        karat.assert_close(F.silu(x) * y, lambda x, y: F.silu(x) * y, x, y)
    backward = karat.operation("m n, m n -> m n", gradient=True)(formula).backward
    karat.assert_close(
        backward(y.float(), x.float(), y.float()), backward, y.float(), x.float(), y.float()
    )


def test_attention_may_round_its_weights():
    q, k, v = torch.randn(3, 1, 2, 200, 32, generator=torch.Generator().manual_seed(0)).bfloat16()
    attention = F.scaled_dot_product_attention
    karat.assert_close(attention(q, k, v), attention, q, k, v)
    with pytest.raises(AssertionError, match=r"^FAIL"):
        karat.assert_close(attention(q, k[:, :, 1:], v[:, :, 1:]), attention, q, k, v)


def test_tensors_with_gradients_and_weights_from_outside():
    x = inputs()[0].requires_grad_()
    layer = torch.nn.Sequential(torch.nn.Linear(40, 8), torch.nn.GELU())
    karat.assert_close(layer(x), layer, x)
    karat.assert_close(layer(x), lambda x: layer(x), x)
    karat.assert_close(x.softmax(1), torch.softmax, x, dim=1)
    karat.assert_close(x.sum(1), lambda x: np.sum(x, axis=1), x)
    karat.assert_close(x.var(1), lambda x: x.var(1), x)
