"""The convolutions of docs/spec/product.md, as one matrix product for each group."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from golden.casefile import INT64_MAX, Array, Params, Result, Tensor
from golden.model.arithmetic import FLOATS, require, require_input, round_to_bits, widen, zeros
from golden.model.chain import bands, exact_sums, float_sums, wrapped
from golden.model.matmul import numbers

_TO_NHWC = {"NCHW": (0, 2, 3, 1), "NHWC": (0, 1, 2, 3)}


@dataclass(frozen=True)
class _Axis:
    """One axis of PROD-6, in exact integers."""

    size: int
    kernel: int
    stride: int
    dilation: int
    before: int
    after: int

    @property
    def span(self) -> int:
        return (self.kernel - 1) * self.dilation + 1

    @property
    def padded(self) -> int:
        return self.before + self.size + self.after

    @property
    def extent(self) -> int:
        return (self.padded - self.span) // self.stride + 1

    def taps(self) -> Array:
        """What each [output, tap] reads, or -1 outside the image. PROD-10 rules out overflow."""
        starts = np.arange(self.extent)[:, None] * self.stride - self.before
        at = starts + np.arange(self.kernel) * self.dilation
        return np.where((at >= 0) & (at < self.size), at, -1)


class _Convolution:
    """One call, checked by PROD-10 and then PROD-11."""

    def __init__(self, params: Params, inputs: dict[str, Tensor], bias_type: str) -> None:
        image, weights, self.bias = inputs["input"], inputs["weights"], inputs.get("bias")
        for tensor in (image, weights):
            require_input(tensor, (image.dtype,), None, None, None, None)
        to_nhwc = _TO_NHWC[params.get("layout", "NCHW")]
        self._image = Tensor(image.dtype, image.bits.transpose(to_nhwc))
        self._weights = Tensor(image.dtype, weights.bits.transpose(to_nhwc))
        batch, *sizes, channels = self._image.bits.shape
        filters, *kernel, depth = self._weights.bits.shape
        stride, dilation = params.get("stride", [1, 1]), params.get("dilation", [1, 1])
        padding, self._groups = params.get("padding", [0, 0, 0, 0]), params.get("groups", 1)
        require(min(*stride, *dilation, *kernel, self._groups) >= 1 and min(padding) >= 0)
        require(channels == depth * self._groups and filters % self._groups == 0)
        if self.bias is not None:
            require_input(self.bias, (bias_type,), filters)
        self._axes = [
            _Axis(sizes[i], kernel[i], stride[i], dilation[i], *padding[i::2]) for i in (0, 1)
        ]
        require(all(max(axis.padded, axis.span) <= INT64_MAX for axis in self._axes))
        require(all(axis.extent >= 1 for axis in self._axes), "output_too_small")
        shape = batch, *(axis.extent for axis in self._axes), filters
        self.output = zeros(image.dtype, [shape[d] for d in np.argsort(to_nhwc)])
        self.nhwc = self.output.bits.transpose(to_nhwc)

    def sums(self, add_up: Callable[[Array, Array], Array], zero_point: int = 0) -> Array:
        """The sums of an output that is not empty, as [N, OH, OW, O] in f64."""
        sums = np.zeros(self.nhwc.shape)
        if self._weights.bits.size == 0:
            return sums
        batch, height, width, filters = self.nhwc.shape
        groups, depth = self._groups, self._weights.bits.shape[3]
        k = self._weights.bits.size // filters
        w = numbers(self._weights).reshape(groups, -1, k).transpose(2, 0, 1)
        rows, columns = (axis.taps() for axis in self._axes)
        # Row -1 and column -1 are the zeros that a tap outside the image reads (PROD-7, PROD-8).
        if self._image.bits.size == 0:
            image = np.zeros((batch, 1, 1, groups * depth), np.float32)
            rows[...] = columns[...] = -1
        else:
            image = numbers(self._image).astype(np.float32) - np.float32(zero_point)
            image = np.pad(image, [(0, 0), (0, 1), (0, 1), (0, 0)])
        for band in bands(height, batch * width * groups * k):
            windows = image[:, rows[band, None, :, None], columns[:, None, :]]
            # The tap's row is slowest and the channel fastest (PROD-7).
            x = windows.reshape(-1, k // depth, groups, depth).transpose(1, 3, 2, 0)
            s = add_up(x.reshape(k, groups, -1), w)
            sums[:, band] = s.transpose(1, 0, 2).reshape(batch, -1, width, filters)
        return sums


def conv2d(params: Params, inputs: dict[str, Tensor]) -> Result:
    dtype = inputs["input"].dtype
    require(dtype in FLOATS)  # PROD-7
    call = _Convolution(params, inputs, dtype)
    if call.output.bits.size > 0:
        bias = np.float32(0) if call.bias is None else widen(call.bias)
        call.nhwc[...] = round_to_bits(call.sums(float_sums).astype(np.float32) + bias, dtype)
    return Result({"output": call.output})


def _shift_half_up(x: Array, shift: Array) -> Array:
    """⌊x / 2^shift + ½⌋ for |x| below 2^61, which any shift from 62 on takes to 0."""
    shift = np.minimum(shift, 62)
    shifted: Array = (x + (1 << shift >> 1)) >> shift
    return shifted


def requantize(x: Array, m: Array, rounding: str, zero_point: int) -> Array:
    """The i8 outputs of PROD-9, for i32 sums and f32 multipliers."""
    y = np.rint(x.astype(np.float32) * m)
    y = np.where(np.isnan(y), 0, y)
    if rounding != "float":
        f, e = np.frexp(np.where(np.isfinite(m), m, 0).astype(np.float64))
        e = np.minimum(e.astype(np.int64), 24)  # From there on, every x but 0 saturates.
        product = x * (f * 2**24).astype(np.int64)  # x · m · 2^(24 - e)
        h = np.maximum(-e, 0) * (rounding == "double")
        t = _shift_half_up(product, 24 - e - h)
        y = np.where(np.isfinite(m), np.sign(t) * _shift_half_up(np.abs(t), h), y)
    output: Array = np.clip(y + zero_point, -128, 127).astype(np.int8)
    return output


def quantized_conv2d(params: Params, inputs: dict[str, Tensor]) -> Result:
    input_zero, output_zero = params.get("input_zero_point", 0), params.get("output_zero_point", 0)
    weights, multiplier = inputs["weights"], inputs["multiplier"]
    require_input(weights, ("i8",), None, None, None, None)  # PROD-8, PROD-10
    require_input(multiplier, ("f32",), len(weights.bits))
    require(-128 <= input_zero <= 127 and -128 <= output_zero <= 127)
    call = _Convolution(params, inputs, "i32")
    if call.output.bits.size > 0:
        bias = 0 if call.bias is None else numbers(call.bias)
        x = wrapped(call.sums(exact_sums, input_zero) + bias)  # PROD-8
        output = requantize(x, widen(multiplier), params["rounding"], output_zero)
        call.nhwc[...] = output.view(np.uint8)
    return Result({"output": call.output})
