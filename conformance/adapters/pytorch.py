"""PyTorch's CPU kernels as a port.

There are no fills, since its CPU generator is not Philox; and no sparse operations, since its own
add duplicates up and name no bad row.
"""

from typing import TYPE_CHECKING, Any

import torch
from torch.nn import functional

import karat

if TYPE_CHECKING:
    from conformance.adapters import pytorch_calls, pytorch_transformer
else:
    import pytorch_calls
    import pytorch_transformer

DEVICE = pytorch_calls.DEVICE

Ints = tuple[int, ...]
_INT32_MAX = 2**31 - 1

_tensor, _require = pytorch_calls.tensor, pytorch_calls.require

rms_norm = pytorch_transformer.rms_norm
layer_norm = pytorch_transformer.layer_norm
softmax = pytorch_transformer.softmax
activation = pytorch_transformer.activation
rope = pytorch_transformer.rope
attention = pytorch_transformer.attention


def _image(array: Any, layout: str, kernel: Ints, padding: Ints, *others: int) -> Any:
    """NHWC is NCHW with the strides that PyTorch calls channels_last."""
    _require(padding[:2] == padding[2:], "both sides have one pad")
    _require(
        2 * padding[0] <= kernel[0] and 2 * padding[1] <= kernel[1],
        "a pad is at most half the kernel",
    )
    _require(max(*kernel, *others) <= _INT32_MAX, "parameters have 32 bits")
    _require(0 not in array.shape[1:], "only the batch may be empty")
    return _tensor(array) if layout == "NCHW" else _tensor(array).permute(0, 3, 1, 2)


def _laid_out(image: Any, layout: str) -> Any:
    return image if layout == "NCHW" else image.permute(0, 2, 3, 1)


@karat.kernel(strided=True)
def max_pool2d(
    input: Any,
    kernel: Ints,
    stride: Ints,
    dilation: Ints,
    padding: Ints,
    ceil_mode: bool,
    layout: str,
    optional_outputs: bool,
    threads: int,
) -> Any:
    torch.set_num_threads(threads or 1)
    image = _image(input, layout, kernel, padding, *stride, *dilation)
    result = functional.max_pool2d(
        image, kernel, stride, padding[:2], dilation, ceil_mode, optional_outputs
    )
    return tuple(_laid_out(each, layout) for each in (result if optional_outputs else [result]))


@karat.kernel(strided=True)
def avg_pool2d(
    input: Any,
    kernel: Ints,
    stride: Ints,
    padding: Ints,
    ceil_mode: bool,
    count_include_pad: bool,
    layout: str,
    threads: int,
) -> Any:
    torch.set_num_threads(threads or 1)
    image = _image(input, layout, kernel, padding, *stride)
    return _laid_out(
        functional.avg_pool2d(image, kernel, stride, padding[:2], ceil_mode, count_include_pad),
        layout,
    )


@karat.kernel(strided=True)
def winograd_conv2d(input: Any, weights: Any, bias: Any, padding: Ints) -> Any:
    _require(0 not in (*input.shape[1:], *weights.shape), "only the batch may be empty")
    image, filters = (_tensor(each).permute(0, 3, 1, 2) for each in (input, weights))
    top, left, bottom, right = padding
    if (top, left) != (bottom, right):
        image, top, left = functional.pad(image, (left, right, top, bottom)), 0, 0
    return _laid_out(functional.conv2d(image, filters, _tensor(bias), padding=(top, left)), "NHWC")


@karat.kernel(op="slice", level="exact", strided=True)
def block(input: Any, begin: Ints, size: Ints, alignment: int) -> Any:
    part = _tensor(input)
    for dim, (start, length) in enumerate(zip(begin, size, strict=True)):
        part = part.narrow(dim, start, input.shape[dim] - start if length == -1 else length)
    return part.clone(memory_format=torch.contiguous_format)


@karat.kernel(level="exact", strided=True)
def strided_slice(input: Any, alignment: int, **params: Any) -> Any:
    index = karat.python_index(**params)
    _require(all(each.step > 0 for each in index if isinstance(each, slice)), "steps are positive")
    return _tensor(input)[index].clone(memory_format=torch.contiguous_format)


@karat.kernel(level="exact", strided=True)
def cast(input: Any, dtype: str, saturate: bool, threads: int) -> Any:
    """There is no choice of what overflow gives, so both kinds of cast to f8_e4m3 are one call."""
    _require(not saturate or dtype == "f8_e4m3", "only a cast to f8_e4m3 saturates")
    torch.set_num_threads(threads or 1)
    return _tensor(input).to(getattr(torch, karat.dtype(dtype).name), copy=True)


def _scaled_mm(a: Any, b: Any, bias: Any, scales: tuple[Any, Any], dtype: Any) -> Any:
    _require(a.ndim == b.ndim == 2, "_scaled_mm has no batch")
    left, right = (torch.ones(1) if each is None else _tensor(each) for each in scales)
    if left.numel() != 1 or right.numel() != 1:  # Then both sides have a scale for each line.
        left, right = left.expand(len(a))[:, None], right.expand(b.shape[1])[None]
    left, right = (each.clone(memory_format=torch.contiguous_format) for each in (left, right))
    return torch._scaled_mm(a, b, left, right, bias, out_dtype=dtype)


@pytorch_calls.flushes_bf16
@karat.kernel(strided=True)
def matmul(
    a: Any,
    b: Any,
    bias: Any = None,
    a_scale: Any = None,
    b_scale: Any = None,
    *,
    transpose_a: bool,
    transpose_b: bool,
    dtype: str,
    threads: int,
) -> Any:
    torch.set_num_threads(threads or 1)
    given = karat.type_name(a.dtype)
    left = _tensor(a).mT if transpose_a else _tensor(a)
    right = _tensor(b).mT if transpose_b else _tensor(b)
    added = None if bias is None else _tensor(bias)
    if given.startswith("f8"):
        wanted = getattr(torch, karat.dtype(dtype).name)
        return _scaled_mm(left, right, added, (a_scale, b_scale), wanted)
    _require(a_scale is None and b_scale is None, "only fp8 has scales")
    if given in ("i8", "u8"):
        _require(dtype == "i32" and bias is None, "_int_mm gives the bare sums")
        _require(a.ndim == b.ndim == 2, "_int_mm has no batch")
        return torch._int_mm(left, right)
    _require(dtype == given, "on the CPU, the output has the type of the factors")
    if bias is None:
        return torch.matmul(left, right)
    if b.ndim == 2:
        return functional.linear(left, right.mT, added)
    batch = torch.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    stacks = (each.expand(*batch, -1, -1).flatten(0, -3) for each in (left, right))
    return torch.baddbmm(added, *stacks).unflatten(0, batch)


@pytorch_calls.flushes_bf16
@karat.kernel(strided=True)
def conv2d(
    input: Any,
    weights: Any,
    bias: Any = None,
    *,
    stride: Ints,
    dilation: Ints,
    padding: Ints,
    layout: str,
    groups: int,
    threads: int,
) -> Any:
    _require(0 not in (*input.shape[1:], *weights.shape), "only the batch may be empty")
    _require(max(*stride, *dilation, *padding) <= _INT32_MAX, "parameters have 32 bits")
    torch.set_num_threads(threads or 1)
    order = (0, 1, 2, 3) if layout == "NCHW" else (0, 3, 1, 2)
    image, filters = (_tensor(each).permute(order) for each in (input, weights))
    top, left, bottom, right = padding
    if (top, left) != (bottom, right):
        image, top, left = functional.pad(image, (left, right, top, bottom)), 0, 0
    added = None if bias is None else _tensor(bias)
    sums = functional.conv2d(image, filters, added, stride, (top, left), dilation, groups)
    return _laid_out(sums, layout)
