"""Operations that people write fused kernels for, each stated as a PyTorch formula."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

import karat

EPSILONS = [1e-6, 1e-5]


@karat.operation("m n, m n, n -> m n, m n", types="f32 f16 bf16", domains={"epsilon": EPSILONS})
def add_rms_norm(
    x: Tensor, residual: Tensor, weight: Tensor, epsilon: float = 1e-6
) -> tuple[Tensor, Tensor]:
    """The normalised sum, and the sum itself for the next layer."""
    total = x + residual
    return total * torch.rsqrt(total.pow(2).mean(-1, keepdim=True) + epsilon) * weight, total


@karat.operation("m n, n, n -> m n", types="f32 bf16", domains={"epsilon": EPSILONS}, gradient=True)
def layer_norm(x: Tensor, weight: Tensor, bias: Tensor, epsilon: float = 1e-5) -> Tensor:
    return F.layer_norm(x, x.shape[-1:], weight, bias, epsilon)


@karat.operation("b g*c t, g c, g c -> b g*c t", types="f32 f16")
def group_norm_silu(x: Tensor, weight: Tensor, bias: Tensor, epsilon: float = 1e-5) -> Tensor:
    groups = x.reshape(x.shape[0], weight.shape[0], -1)
    variance, mean = torch.var_mean(groups, -1, correction=0, keepdim=True)
    normal = ((groups - mean) / torch.sqrt(variance + epsilon)).reshape(x.shape)
    return F.silu(normal * weight.reshape(-1, 1) + bias.reshape(-1, 1))


@karat.operation("m n -> n:f32, n:f32", types="f32 bf16", sizes={"m": range(2, 65537)})
def column_moments(x: Tensor) -> tuple[Tensor, Tensor]:
    """The mean and unbiased variance that batch norm keeps."""
    return x.mean(0), x.var(0)


@karat.operation("m n, m n -> m", types="f32 f16")
def cosine_similarity(a: Tensor, b: Tensor, epsilon: float = 1e-8) -> Tensor:
    return F.cosine_similarity(a, b, -1, epsilon)


@karat.operation("m 2*n -> m n", types="f32 f16 bf16", gradient=True)
def swiglu(x: Tensor) -> Tensor:
    gate, up = x.chunk(2, -1)
    return F.silu(gate) * up


@karat.operation("m n, m n, n -> m n", types="f32 bf16")
def bias_geglu(gate: Tensor, up: Tensor, bias: Tensor) -> Tensor:
    return F.gelu(gate + bias, approximate="tanh") * up


@karat.operation("m n, n -> m n", types="f32 bf16", domains={"beta": [1.0, 0.25, 2.0]})
def bias_softplus(x: Tensor, bias: Tensor, beta: float = 1.0) -> Tensor:
    return F.softplus(x + bias, beta)


@karat.operation("m 2*n, m:i64 -> m 2*n", types="f32 bf16", domains={"positions": (0, 8191)})
def rotary(x: Tensor, positions: Tensor, base: float = 10000.0) -> Tensor:
    """Rotates each pair of one element from the first half and one from the second."""
    first, second = x.chunk(2, -1)
    half = first.shape[-1]
    angle = positions[:, None] * base ** (-torch.arange(half, dtype=x.dtype) / half)
    cos, sin = angle.cos(), angle.sin()
    return torch.cat([first * cos - second * sin, second * cos + first * sin], -1)


@karat.operation("m n -> m n:i8, m:f32", types="f32 bf16")
def quantise_rows(x: Tensor) -> tuple[Tensor, Tensor]:
    scale = x.abs().amax(-1).clamp(min=1e-10) / 127
    return torch.round(x / scale[:, None]).clamp(-127, 127), scale


@karat.operation(
    "m n, m:i64 -> m:f32",
    types="f32 bf16",
    domains={"target": "n", "smoothing": [0.0, 0.1]},
    gradient=True,
)
def cross_entropy(logits: Tensor, target: Tensor, smoothing: float = 0.0) -> Tensor:
    return F.cross_entropy(logits, target, reduction="none", label_smoothing=smoothing)


@karat.operation("m n, m n -> ", types="f32 bf16", domains={"temperature": [2.0, 1.0, 0.5]})
def distillation_loss(student: Tensor, teacher: Tensor, temperature: float = 2.0) -> Tensor:
    log_q = F.log_softmax(student / temperature, -1)
    log_p = F.log_softmax(teacher / temperature, -1)
    return (log_p.exp() * (log_p - log_q)).sum(-1).mean() * temperature**2


@karat.operation(
    "m n, m n, n -> m n", types="f32 f16", domains={"target": (0, 1), "positive": (0, 100)}
)
def binary_cross_entropy(logits: Tensor, target: Tensor, positive: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(logits, target, pos_weight=positive, reduction="none")


@karat.operation(
    "n, n, n:f32, n:f32 -> n, n:f32, n:f32",
    types="f32 bf16",
    domains={"v": (0, math.inf), "step": [10, 1, 1000, 100000], "decay": [0.01, 0.0, 0.1]},
)
def adamw(
    p: Tensor,
    g: Tensor,
    m: Tensor,
    v: Tensor,
    step: int = 10,
    rate: float = 1e-3,
    decay: float = 0.01,
) -> tuple[Tensor, Tensor, Tensor]:
    m = 0.9 * m + 0.1 * g
    v = 0.999 * v + 0.001 * g * g
    update = (m / (1 - 0.9**step)) / (torch.sqrt(v / (1 - 0.999**step)) + 1e-8)
    return p * (1 - rate * decay) - rate * update, m, v


@karat.operation("n, n, n -> n, n", types="f32", domains={"nesterov": [False, True]})
def clipped_sgd(
    p: Tensor,
    g: Tensor,
    velocity: Tensor,
    rate: float = 0.1,
    limit: float = 1.0,
    nesterov: bool = False,
) -> tuple[Tensor, Tensor]:
    """A step with momentum, after the gradient's norm is clipped to the limit."""
    g = g * (limit / (torch.linalg.vector_norm(g) + 1e-6)).clamp(max=1)
    velocity = 0.9 * velocity + g
    return p - rate * (g + 0.9 * velocity if nesterov else velocity), velocity


@karat.operation("b m n, b n:bool -> b m n", types="f32 f16", domains={"scale": [0.125, 1.0]})
def masked_softmax(x: Tensor, keep: Tensor, scale: float = 0.125) -> Tensor:
    """A row with nothing to keep gives zeros."""
    hidden = ~keep[:, None, :]
    return torch.softmax((x * scale).masked_fill(hidden, -math.inf), -1).masked_fill(hidden, 0)


@karat.operation("m n -> m n", types="f32 bf16", domains={"cap": [30.0, 50.0]}, gradient=True)
def capped_log_softmax(x: Tensor, cap: float = 30.0) -> Tensor:
    return F.log_softmax(cap * torch.tanh(x / cap), -1)


@karat.operation("m n -> m, m:i64", types="f32 bf16")
def greedy_token(logits: Tensor) -> tuple[Tensor, Tensor]:
    """The largest logit and the first place where it occurs."""
    return logits.amax(-1), logits.argmax(-1)


@karat.operation(
    "h*g m d, h m+p d, h m+p d -> h*g m d", types="f32 f16 bf16", sizes={"d": range(8, 129, 8)}
)
def causal_attention(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    """Grouped-query attention of m new tokens, which follow p cached ones."""
    group = q.shape[0] // k.shape[0]
    k, v = k.repeat_interleave(group, 0), v.repeat_interleave(group, 0)
    m, n = q.shape[1], k.shape[1]
    visible = torch.ones(m, n, dtype=torch.bool).tril(n - m)
    scores = q @ k.transpose(1, 2) / math.sqrt(q.shape[-1])
    return torch.softmax(scores.masked_fill(~visible, -math.inf), -1) @ v


@karat.operation(
    "h t d, h t d, h t d, h:f32 -> h t d",
    types="f32 f16",
    domains={"slopes": (0, 1), "window": [16, 1, 100]},
)
def window_attention(q: Tensor, k: Tensor, v: Tensor, slopes: Tensor, window: int = 16) -> Tensor:
    """Attention to the last `window` tokens, with a linear penalty on distance."""
    place = torch.arange(q.shape[1])
    distance = place[:, None] - place
    bias = (-slopes[:, None, None] * distance).masked_fill(
        (distance < 0) | (distance >= window), -math.inf
    )
    return F.scaled_dot_product_attention(q, k, v, attn_mask=bias)


@karat.operation("s m d, s m:f32 -> m d, m:f32", types="f32 bf16")
def merge_splits(parts: Tensor, lse: Tensor) -> tuple[Tensor, Tensor]:
    """Joins the partial results of split attention by their log-sum-exps."""
    return (torch.softmax(lse, 0)[..., None] * parts).sum(0), torch.logsumexp(lse, 0)


@karat.operation("m k, n k, n, m n -> m n", types="f32 f16 bf16")
def linear_gelu_add(x: Tensor, weight: Tensor, bias: Tensor, residual: Tensor) -> Tensor:
    return F.gelu(F.linear(x, weight, bias)) + residual


@karat.operation(
    "m k:i8, n k:i8, m:f32, n:f32, n -> m n",
    types="f32 bf16",
    domains={"a_scale": (0, 1), "b_scale": (0, 1)},
)
def scaled_matmul(a: Tensor, b: Tensor, a_scale: Tensor, b_scale: Tensor, bias: Tensor) -> Tensor:
    return (a * a_scale[:, None]) @ (b * b_scale[:, None]).T + bias


@karat.operation("b i, o i j, b j -> b o", types="f32 bf16")
def bilinear(x: Tensor, weight: Tensor, y: Tensor) -> Tensor:
    return torch.einsum("bi,oij,bj->bo", x, weight, y)


@karat.operation("m n -> m n", types="f32 bf16", domains={"reverse": [False, True]})
def running_sum(x: Tensor, reverse: bool = False) -> Tensor:
    return x.flip(-1).cumsum(-1).flip(-1) if reverse else x.cumsum(-1)


@karat.operation("m n -> m n", types="f32")
def running_log_sum_exp(x: Tensor) -> Tensor:
    return torch.logcumsumexp(x, -1)


@karat.operation(
    "b t d, b t d, b d:f32 -> b t d, b d:f32",
    types="f32 bf16",
    sizes={"t": range(1, 257)},
    domains={"decay": (0, 1)},
)
def gated_scan(x: Tensor, decay: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
    """Every state of a gated linear recurrence, and the last one again."""
    states = []
    for t in range(x.shape[1]):
        state = decay[:, t] * state + (1 - decay[:, t]) * x[:, t]
        states.append(state)
    return torch.stack(states, 1), state


@karat.operation("b c t, c k, c -> b c t", types="f32 bf16", sizes={"k": [2, 3, 4]}, gradient=True)
def causal_conv1d(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    padded = F.pad(x, (weight.shape[1] - 1, 0))
    return F.silu(F.conv1d(padded, weight[:, None], bias, groups=x.shape[1]))


@karat.operation(
    "b c h w, o c k k, o -> b o (h+2*p-k)//s+1 (w+2*p-k)//s+1",
    types="f32 f16",
    sizes={"k": [1, 3, 5]},
    domains={"s": [1, 2], "p": [1, 0, 2]},
)
def conv2d_relu(x: Tensor, weight: Tensor, bias: Tensor, s: int = 1, p: int = 1) -> Tensor:
    return F.relu(F.conv2d(x, weight, bias, s, p))


@karat.operation(
    "c d h w -> c (d-1)//s+1 (h-1)//s+1 (w-1)//s+1",
    types="f32",
    sizes={"d": range(3, 65), "h": range(3, 129), "w": range(3, 129)},
    domains={"s": [2, 1]},
)
def average_pool3d(x: Tensor, s: int = 2) -> Tensor:
    return F.avg_pool3d(x, 3, s, 1, count_include_pad=False)


@karat.operation("c h w -> c size size", types="f32 f16", domains={"size": [7, 1, 3]})
def adaptive_pool2d(x: Tensor, size: int = 7) -> Tensor:
    return F.adaptive_avg_pool2d(x, size)


@karat.operation(
    "b c h w -> b c rows columns",
    types="f32 f16",
    domains={"rows": [48, 1, 17], "columns": [64, 5, 301]},
)
def resize_bilinear(x: Tensor, rows: int = 48, columns: int = 64) -> Tensor:
    return F.interpolate(x, (rows, columns), mode="bilinear", align_corners=False)


@karat.operation("v d, b k:i64, b k -> b d", types="f32 bf16", domains={"indices": "v"})
def embedding_bag(table: Tensor, indices: Tensor, weights: Tensor) -> Tensor:
    return (F.embedding(indices, table) * weights[..., None]).sum(1)


@karat.operation(
    "c h w -> c h+2*p w+2*p",
    types="f32 bf16",
    sizes={"h": range(4, 513), "w": range(4, 513)},
    domains={"p": [1, 2, 3]},
)
def reflection_pad(x: Tensor, p: int = 1) -> Tensor:
    return F.pad(x, (p, p, p, p), mode="reflect")


# The sizes of an ordinary unit test.
TYPICAL: dict[str, dict[str, int]] = {
    "add_rms_norm": {"m": 64, "n": 1024},
    "layer_norm": {"m": 64, "n": 768},
    "group_norm_silu": {"b": 2, "g": 8, "c": 4, "t": 256},
    "column_moments": {"m": 512, "n": 64},
    "cosine_similarity": {"m": 128, "n": 512},
    "swiglu": {"m": 64, "n": 1024},
    "bias_geglu": {"m": 64, "n": 1024},
    "bias_softplus": {"m": 128, "n": 512},
    "rotary": {"m": 128, "n": 64},
    "quantise_rows": {"m": 32, "n": 1024},
    "cross_entropy": {"m": 32, "n": 4096},
    "distillation_loss": {"m": 32, "n": 1000},
    "binary_cross_entropy": {"m": 128, "n": 80},
    "adamw": {"n": 65536},
    "clipped_sgd": {"n": 65536},
    "masked_softmax": {"b": 4, "m": 64, "n": 128},
    "capped_log_softmax": {"m": 32, "n": 2048},
    "greedy_token": {"m": 8, "n": 32000},
    "causal_attention": {"h": 2, "g": 4, "m": 64, "p": 64, "d": 64},
    "window_attention": {"h": 4, "t": 128, "d": 64},
    "merge_splits": {"s": 4, "m": 64, "d": 128},
    "linear_gelu_add": {"m": 128, "k": 256, "n": 256},
    "scaled_matmul": {"m": 64, "k": 256, "n": 128},
    "bilinear": {"b": 32, "i": 32, "j": 32, "o": 16},
    "running_sum": {"m": 32, "n": 1024},
    "running_log_sum_exp": {"m": 32, "n": 512},
    "gated_scan": {"b": 2, "t": 64, "d": 128},
    "causal_conv1d": {"b": 2, "c": 64, "t": 256, "k": 4},
    "conv2d_relu": {"b": 2, "c": 16, "h": 32, "w": 32, "o": 32, "k": 3},
    "average_pool3d": {"c": 8, "d": 16, "h": 16, "w": 16},
    "adaptive_pool2d": {"c": 32, "h": 32, "w": 32},
    "resize_bilinear": {"b": 2, "c": 3, "h": 32, "w": 32},
    "embedding_bag": {"v": 1000, "d": 128, "b": 32, "k": 16},
    "reflection_pad": {"c": 8, "h": 32, "w": 32},
}
