"""Spells PyTorch's operators as Karat's calls, for `record_calls`."""

import functools
import math
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import torch
from torch._prims_common import suggest_memory_format
from torch.utils._pytree import tree_leaves

from karat import _arrays
from karat._errors import Unsupported

# Takes an operator's arguments by their names in its schema. `result` is its first output, except
# for those that the watcher counts whole. Gives None if this use has nothing to do with Karat, and
# sets `rest` to a reason if the call is only a part of the operator.
Speller = Callable[[SimpleNamespace], str | None]

_SPELLERS: dict[str, Speller] = {}
_TYPES = {_arrays.dtype(name).name: name for name in _arrays.TYPE_NAMES}  # By PyTorch's names.


def _spells(*names: str) -> Callable[[Speller], Speller]:
    def register(speller: Speller) -> Speller:
        _SPELLERS.update(dict.fromkeys(names, speller))
        return speller

    return register


def _require(condition: object, reason: str) -> None:
    if not condition:
        raise Unsupported(reason)


def _torch_name(dtype: Any) -> str:
    return str(dtype).removeprefix("torch.")


def _type(dtype: Any) -> str:
    name = _torch_name(dtype)
    _require(name in _TYPES, f"Karat has no type for {name}")
    return _TYPES[name]


def _dims(shape: Sequence[int]) -> str:
    return "x".join(map(str, shape)) or "none"


def _call(op: str, dtype: Any, inputs: dict[str, Sequence[int] | None], /, **params: object) -> str:
    """Leaves out an input that is None, and a parameter that is None or False."""
    words = [op, _type(dtype)]
    words += [f"{name}={_dims(shape)}" for name, shape in inputs.items() if shape is not None]
    for name, value in params.items():
        if isinstance(value, list | tuple):
            words.append(f"{name}={','.join(map(str, value)) or 'none'}")
        elif value is not None and value is not False:
            words.append(f"{name}={'true' if value is True else value}")
    return " ".join(words)


def _flat(tensor: Any) -> list[int] | None:
    return None if tensor is None else [tensor.numel()]


def _unexpanded(tensor: Any, kept: int) -> list[int]:
    """The shape, with 1 for an extent that is only broadcast, except in the last `kept`."""
    return [
        min(extent, 1) if tensor.stride(dim) == 0 and dim < tensor.ndim - kept else extent
        for dim, extent in enumerate(tensor.shape)
    ]


def _factor(matrix: Any) -> tuple[list[int], bool]:
    """Its shape as it lies in memory, and whether that is the transpose."""
    shape = _unexpanded(matrix, 2)
    if matrix.stride(-2) == 1 and matrix.stride(-1) != 1:
        return [*shape[:-2], shape[-1], shape[-2]], True
    return shape, False


def _row_bias(added: Any, columns: int) -> list[int] | None:
    if added is None:
        return None
    shape = _unexpanded(added, 1)
    is_row = shape[-1:] == [columns] and math.prod(shape) == columns
    _require(is_row, "Karat's matmul adds only a bias with one element for each column")
    return [columns]


def _product(a: Any, b: Any, added: Any, dtype: Any, **scales: list[int] | None) -> str:
    wanted = torch.int8 if a.dtype == torch.uint8 else a.dtype
    _require(b.dtype == wanted, "Karat's matmul does not take this pair of types")
    left, transpose_a = _factor(a) if a.ndim > 1 else ([1, *a.shape], False)
    right, transpose_b = _factor(b) if b.ndim > 1 else ([*b.shape, 1], False)
    if a.ndim == 3 and left[0] == right[0] == 1:
        left[0] = len(a)  # One side must still give the batch.
    bias = _row_bias(added, b.shape[-1] if b.ndim > 1 else 1)
    return _call(
        "matmul",
        a.dtype,
        {"a": left, "b": right, "bias": bias, **scales},
        transpose_a=transpose_a,
        transpose_b=transpose_b,
        dtype=dtype != a.dtype and _type(dtype),
    )


@_spells("mm", "bmm", "_int_mm", "mv", "dot")
def _mm(op: SimpleNamespace) -> str:
    return _product(op.tensors[0], op.tensors[1], None, op.result.dtype)


@_spells("addmm", "addmm_", "baddbmm", "baddbmm_")
def _addmm(op: SimpleNamespace) -> str:
    _require(op.alpha == 1 and op.beta in (0, 1), "Karat's matmul has no alpha or beta")
    added, a, b = op.tensors[:3]
    return _product(a, b, added if op.beta else None, op.result.dtype)


@_spells("_addmm_activation")
def _addmm_activation(op: SimpleNamespace) -> str | None:
    op.rest = "The product is recorded, but not the activation that is fused with it"
    return _addmm(op)


@_spells("_scaled_mm")
def _scaled_mm(op: SimpleNamespace) -> str:
    for scale, lines in ((op.scale_a, (len(op.self), 1)), (op.scale_b, (1, op.mat2.shape[1]))):
        fits = scale.dtype == torch.float32 and (scale.numel() == 1 or scale.shape == lines)
        _require(fits, "Karat's matmul has a scale for each tensor, row or column, not each block")
    _require(op.scale_result is None, "Karat's matmul has no scale for its result")
    scales = {"a_scale": _flat(op.scale_a), "b_scale": _flat(op.scale_b)}
    return _product(op.self, op.mat2, op.bias, op.result.dtype, **scales)


@_spells("linear")
def _linear(op: SimpleNamespace) -> str:
    weight = op.weight
    stored, flipped = _factor(weight) if weight.ndim == 2 else ([1, *weight.shape], False)
    inputs: dict[str, Sequence[int] | None] = {
        "a": [math.prod(op.input.shape[:-1]), op.input.shape[-1]],
        "b": stored,
        "bias": _row_bias(op.bias, stored[flipped]),
    }
    return _call("matmul", op.input.dtype, inputs, transpose_b=not flipped)


def _pair(values: Sequence[int], default: int | None = None) -> list[int] | None:
    """For height and width, or None if both are the default."""
    pair = [values[0], values[-1]]
    return None if pair == [default, default] else pair


def _is_nhwc(image: Any) -> bool:
    return bool(image.ndim == 4 and suggest_memory_format(image) == torch.channels_last)


def _image(shape: Sequence[int], nhwc: bool) -> list[int]:
    n, c, h, w = [1, *shape][-4:]
    return [n, h, w, c] if nhwc else [n, c, h, w]


@_spells("convolution", "_convolution")
def _convolution(op: SimpleNamespace) -> str:
    _require(not op.transposed, "Karat has no transposed convolution")
    _require(op.weight.ndim <= 4, "Karat has no convolution in three dimensions")
    shapes = [list(op.input.shape), list(op.weight.shape)]
    stride, dilation, padding = op.stride, op.dilation, op.padding
    if op.weight.ndim == 3:  # A signal is an image of one row.
        shapes = [[*shape[:2], 1, shape[2]] for shape in shapes]
        stride, dilation, padding = [1, *stride], [1, *dilation], [0, *padding]
    nhwc = _is_nhwc(op.input) or _is_nhwc(op.weight)  # PyTorch converts the other one.
    image, weights = (_image(shape, nhwc) for shape in shapes)
    return _call(
        "conv2d",
        op.input.dtype,
        {"input": image, "weights": weights, "bias": _flat(op.bias)},
        stride=_pair(stride, 1),
        dilation=_pair(dilation, 1),
        padding=_pair(padding, 0),
        layout=nhwc and "NHWC",
        groups=op.groups != 1 and op.groups,
    )


def _pool(name: str, image: Any, kernel: Any, stride: Any, **params: object) -> str:
    nhwc = _is_nhwc(image)
    window = {"kernel": _pair(kernel), "stride": _pair(stride or kernel)}
    inputs: dict[str, Sequence[int] | None] = {"input": _image(image.shape, nhwc)}
    return _call(name, image.dtype, inputs, **window, **params, layout=nhwc and "NHWC")


@_spells("max_pool2d", "max_pool2d_with_indices")
def _max_pool(op: SimpleNamespace) -> str:
    return _pool(
        "max_pool2d",
        op.self,
        op.kernel_size,
        op.stride,
        dilation=_pair(op.dilation, 1),
        padding=_pair(op.padding, 0),
        ceil_mode=op.ceil_mode,
    )


@_spells("avg_pool2d")
def _avg_pool(op: SimpleNamespace) -> str:
    _require(op.divisor_override is None, "Karat's avg_pool2d has no divisor_override")
    padding = _pair(op.padding, 0)
    return _pool(
        "avg_pool2d",
        op.self,
        op.kernel_size,
        op.stride,
        padding=padding,
        ceil_mode=op.ceil_mode,
        count_include_pad=padding and op.count_include_pad,
    )


@_spells("_adaptive_avg_pool2d", "adaptive_max_pool2d")
def _adaptive_pool(op: SimpleNamespace) -> str:
    axes = list(zip(op.self.shape[-2:], op.result.shape[-2:], strict=True))
    even = all(after and before % after == 0 for before, after in axes)
    _require(even, "Karat's pooling has windows of one size, at one stride")
    kernel = [before // after for before, after in axes]
    return _pool("max_pool2d" if "max" in op.name else "avg_pool2d", op.self, kernel, kernel)


@_spells("mean")
def _global_pool(op: SimpleNamespace) -> str | None:
    """This is how PyTorch runs an adaptive average pool with one output for each plane."""
    if op.self.ndim != 4 or {dim % 4 for dim in getattr(op, "dim", None) or ()} != {2, 3}:
        return None
    return _pool("avg_pool2d", op.self, op.self.shape[2:], None)


@_spells("_softmax", "_safe_softmax", "_log_softmax")
def _softmax(op: SimpleNamespace) -> str:
    shape = list(op.self.shape) or [1]
    end = op.dim % len(shape) + 1
    _require(math.prod(shape[end:]) == 1, "Karat's softmax is along the last axis")
    # With half_to_float it is the softmax of the widened input.
    return _call("softmax", op.result.dtype, {"input": shape[:end]}, log="log" in op.name)


@_spells("native_layer_norm", "rms_norm", "_fused_rms_norm")
def _norm(op: SimpleNamespace) -> str:
    dtype, bias, epsilon = op.input.dtype, getattr(op, "bias", None), op.eps
    same = all(each is None or each.dtype == dtype for each in (op.weight, bias))
    _require(same, "Karat's norms have a weight and a bias of the input's type")
    if epsilon is None:  # PyTorch takes that of the type in which it computes.
        epsilon = torch.finfo(torch.float64 if dtype == torch.float64 else torch.float32).eps
    shape = [*op.input.shape[: -len(op.normalized_shape)], math.prod(op.normalized_shape)]
    return _call(
        "rms_norm" if "rms" in op.name else "layer_norm",
        dtype,
        {"input": shape, "weight": _flat(op.weight), "bias": _flat(bias)},
        epsilon=epsilon,
    )


@_spells("gelu", "gelu_", "silu", "silu_")
def _activation(op: SimpleNamespace) -> str:
    function = "gelu_tanh" if getattr(op, "approximate", "") == "tanh" else op.name.rstrip("_")
    return _call("activation", op.self.dtype, {"input": op.self.shape}, function=function)


def _heads(shape: Sequence[int]) -> list[int]:
    """With one batch dimension and one of heads."""
    padded = [1, 1, *shape]
    return [math.prod(padded[:-3]), *padded[-3:]]


@_spells(
    "scaled_dot_product_attention",
    "_scaled_dot_product_cudnn_attention",
    "_scaled_dot_product_efficient_attention",
    "_scaled_dot_product_flash_attention",
    "_scaled_dot_product_flash_attention_for_cpu",
)
def _attention(op: SimpleNamespace) -> str:
    _require(op.dropout_p == 0, "Karat's attention has no dropout")
    q, k, v = (_heads(each.shape) for each in (op.query, op.key, op.value))
    given = getattr(op, "attn_mask", getattr(op, "attn_bias", None))
    mask = None
    if given is not None:  # PyTorch too turns a mask of truth values into one that is added.
        _require(
            given.dtype in (torch.bool, op.query.dtype), "Karat's attention has a mask of q's type"
        )
        mask = _unexpanded(given, 1)
        if op.query.ndim > 4 and len(mask) > 3:
            mask = [1 if math.prod(mask[:-3]) == 1 else q[0], *mask[-3:]]
    is_flash = op.name == "_scaled_dot_product_flash_attention"
    return _call(
        "attention",
        op.query.dtype,
        {"q": q, "k": k, "v": None if v == k else v, "mask": mask},
        scale=1 / math.sqrt(q[-1] or 1) if op.scale is None else op.scale,
        causal=op.is_causal and ("bottom_right" if is_flash else "top_left"),
    )


@_spells("onnx::RotaryEmbedding")
def _rope(op: SimpleNamespace) -> str:
    shape = list(op.x.shape)
    if len(shape) == 3:
        shape = [shape[0], op.num_heads, shape[1], shape[2] // op.num_heads]
    table = [math.prod(op.cos_cache.shape[:-1]), op.cos_cache.shape[-1]]
    return _call("rope", op.x.dtype, {"input": shape, "cos": table}, interleaved=op.interleaved)


@functools.cache
def _saturates(dtype: Any) -> bool:
    """That depends on the type, and on the release of PyTorch."""
    return bool(torch.tensor(math.inf, device="cpu").to(dtype).float().isfinite())


@_spells("_to_copy", "copy_")
def _cast(op: SimpleNamespace) -> str | None:
    source, dtype = getattr(op, "src", op.self), op.result.dtype
    if source.dtype == dtype or not (source.is_floating_point() and dtype.is_floating_point):
        return None
    saturate = dtype.itemsize == 1 and _saturates(dtype)
    inputs: dict[str, Sequence[int] | None] = {"input": op.result.shape}
    return _call("cast", source.dtype, inputs, dtype=_type(dtype), saturate=saturate)


@_spells("rand", "rand_like", "uniform_", "randn", "randn_like", "normal_")
def _fill(op: SimpleNamespace) -> str:
    given = vars(op)
    standard = (given.get("from", given.get("mean", 0)), given.get("to", given.get("std", 1)))
    _require(standard == (0, 1), "Karat's fills are uniform in [0, 1) or standard normal")
    is_uniform = op.name in ("rand", "rand_like", "uniform_")
    name = "random_uniform" if is_uniform else "random_normal"
    return _call(name, op.result.dtype, {}, shape=op.result.shape)


@_spells("randint")
def _random_int(op: SimpleNamespace) -> str:
    limits = {"minval": getattr(op, "low", 0), "maxval": op.high}
    return _call("random_int", op.result.dtype, {}, shape=op.result.shape, **limits)


def name_of(func: Any) -> str:
    return str(func.name()).partition(".")[0].removeprefix("aten::")


def tensors_in(args: Any, kwargs: Any) -> list[Any]:
    return [each for each in tree_leaves((args, kwargs)) if isinstance(each, torch.Tensor)]


def _is_dense(tensor: Any) -> bool:
    return bool(tensor.layout == torch.strided and not tensor.is_nested)


def _arguments(func: Any, args: Any, kwargs: Any) -> dict[str, Any]:
    defaults = {each.name: each.default_value for each in func._schema.arguments}
    return {**defaults, **dict(zip(defaults, args, strict=False)), **kwargs}


def entries_for(func: Any, args: Any, kwargs: Any, result: Any) -> list[tuple[str, str]]:
    """What to count for one use of an operator. The first has no reason if it is a call."""
    name = name_of(func)
    if name in _SPELLERS:
        tensors = tensors_in(args, kwargs)
        op = SimpleNamespace(name=name, tensors=tensors, rest="", **_arguments(func, args, kwargs))
        op.result = result[0] if isinstance(result, tuple) else result
        text = None
        try:
            _require(all(map(_is_dense, tensors)), "Karat takes no sparse or nested tensors here")
            text = _SPELLERS[name](op)
        except Unsupported as error:
            op.rest = str(error)
        except Exception as error:  # An overload that is not foreseen must not stop the model.
            op.rest = "These arguments were not understood: " + " ".join(repr(error).split())
        entries = [(text, "")] if text else []
        if op.rest:
            shapes = (
                f"{_torch_name(each.dtype)}[{'nested' if each.is_nested else _dims(each.shape)}]"
                for each in tensors
            )
            entries.append((" ".join([name, *shapes]), op.rest))
        if entries:
            return entries
    if getattr(func, "is_view", False) or name == "_unsafe_view":
        return [(name, "These make a view, and run no kernel")]
    return [(name, "Karat has no operation for these")]
