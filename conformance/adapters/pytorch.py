"""PyTorch's CPU kernels as a port.

There are no fills, since its CPU generator is not Philox; and no sparse operations, since its own
add duplicates up and name no bad row.
"""

from typing import Any

import torch
from torch.nn import functional

import karat

DEVICE = f"CPU, PyTorch {torch.__version__}"

Ints = tuple[int, ...]
_INT32_MAX = 2**31 - 1


def _tensor(array: Any) -> Any:
    return torch.from_dlpack(karat.dlpack(array))


def _require(condition: bool, reason: str) -> None:
    if not condition:
        raise karat.Unsupported(reason)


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


@karat.kernel(strided=True)
def rms_norm(input: Any, weight: Any = None, *, epsilon: float, threads: int) -> Any:
    torch.set_num_threads(threads or 1)
    factors = None if weight is None else _tensor(weight)
    return functional.rms_norm(_tensor(input), input.shape[-1:], factors, epsilon)


@karat.kernel(level="exact", strided=True)
def cast(input: Any, dtype: str, saturate: bool, threads: int) -> Any:
    """There is no choice of what overflow gives, so both kinds of cast to f8_e4m3 are one call."""
    _require(not saturate or dtype == "f8_e4m3", "only a cast to f8_e4m3 saturates")
    torch.set_num_threads(threads or 1)
    return _tensor(input).to(getattr(torch, karat.dtype(dtype).name), copy=True)
