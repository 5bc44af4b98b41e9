"""The C reference, a function for each operation of docs/spec/.

Inputs are NumPy or DLPack tensors, and results are new NumPy arrays. Nothing is converted: an
input of another type than the spec's is an error, and the spec's errors raise `karat.Error`. A
parameter that is None has the spec's default, and one integer stands for all of `kernel`, `padding`
and their like.

The optional outputs come from `compute(NAME, inputs, params, optional_outputs=True)`.
"""

from collections.abc import Sequence
from typing import Any, Literal

from numpy.typing import DTypeLike

from karat._arrays import Array
from karat._calling import compute as compute
from karat._ops import OPS

Ints = int | Sequence[int]
Layout = Literal["NCHW", "NHWC"]
Precision = Literal["f32", "f32_f16", "f16"]
Format = Literal["mxfp8", "mxfp4", "nvfp4", "q8_0", "q4_0"]
Rounding = Literal["float", "single", "double"]
Function = Literal["gelu", "gelu_tanh", "silu"]
Causal = Literal["none", "top_left", "bottom_right"]
ScaleRule = Literal["floor", "ceil", "even", "rceil"]


def _run(op: str, arguments: dict[str, Any]) -> tuple[Array, ...]:
    params = dict(arguments)
    return compute(op, [params.pop(name) for name in OPS[op].inputs], params)


def philox_block(keys: Any, counters: Any) -> Array:
    """RAND-1 on each row of `keys` u32[n, 2] and `counters` u32[n, 4]."""
    return _run("philox_block", locals())[0]


def random_bits(key: Any, counter: Any, *, dtype: DTypeLike, shape: Ints) -> Array:
    """Integers of every bit pattern, from `key` u64[1] and `counter` u64[2]."""
    return _run("random_bits", locals())[0]


def random_int(
    key: Any, counter: Any, *, dtype: DTypeLike, shape: Ints, minval: int, maxval: int
) -> Array:
    """Integers from `minval` up to, but without, `maxval`."""
    return _run("random_int", locals())[0]


def random_uniform(key: Any, counter: Any, *, dtype: DTypeLike, shape: Ints) -> Array:
    """Numbers in [0, 1)."""
    return _run("random_uniform", locals())[0]


def random_normal(key: Any, counter: Any, *, dtype: DTypeLike, shape: Ints) -> Array:
    """Standard normals."""
    return _run("random_normal", locals())[0]


def random_truncated_normal(key: Any, counter: Any, *, dtype: DTypeLike, shape: Ints) -> Array:
    """Standard normals of a magnitude below 2."""
    return _run("random_truncated_normal", locals())[0]


def slice(input: Any, *, begin: Ints, size: Ints, alignment: int | None = None) -> Array:
    """A block of the input. It is a copy, even where the spec has a view."""
    return _run("slice", locals())[0]


def strided_slice(
    input: Any,
    *,
    begin: Ints,
    end: Ints,
    strides: Ints,
    begin_mask: int | None = None,
    end_mask: int | None = None,
    ellipsis_mask: int | None = None,
    new_axis_mask: int | None = None,
    shrink_axis_mask: int | None = None,
    alignment: int | None = None,
) -> Array:
    """TensorFlow's strided slice, as a copy."""
    return _run("strided_slice", locals())[0]


def sparse_validate(indices: Any, *, shape: Ints, order: Ints | None = None) -> None:
    """Raises the error of the first bad row, if there is one."""
    _run("sparse_validate", locals())


def sparse_to_dense(
    indices: Any,
    values: Any,
    default_value: Any,
    *,
    shape: Ints,
    validate_indices: bool | None = None,
) -> Array:
    """The dense tensor."""
    return _run("sparse_to_dense", locals())[0]


def sparse_reorder(
    indices: Any, values: Any, *, shape: Ints, order: Ints | None = None
) -> tuple[Array, ...]:
    """The indices and values, in a stable order."""
    return _run("sparse_reorder", locals())


def max_pool2d(
    input: Any,
    *,
    kernel: Ints,
    stride: Ints,
    dilation: Ints | None = None,
    padding: Ints | None = None,
    ceil_mode: bool | None = None,
    layout: Layout | None = None,
) -> Array:
    """The maximum of each window."""
    return _run("max_pool2d", locals())[0]


def avg_pool2d(
    input: Any,
    *,
    kernel: Ints,
    stride: Ints,
    dilation: Ints | None = None,
    padding: Ints | None = None,
    ceil_mode: bool | None = None,
    layout: Layout | None = None,
    count_include_pad: bool | None = None,
) -> Array:
    """The average of each window."""
    return _run("avg_pool2d", locals())[0]


def winograd_input(input: Any, *, precision: Precision, padding: Ints | None = None) -> Array:
    """The transformed tiles of an NHWC image."""
    return _run("winograd_input", locals())[0]


def winograd_filter(weights: Any, *, precision: Precision) -> Array:
    """The transformed filters."""
    return _run("winograd_filter", locals())[0]


def winograd_output(input: Any, bias: Any, *, precision: Precision, size: Ints) -> Array:
    """The image that transformed tiles stand for."""
    return _run("winograd_output", locals())[0]


def winograd_conv2d(
    input: Any, weights: Any, bias: Any, *, precision: Precision, padding: Ints | None = None
) -> Array:
    """The 3x3 convolution of an NHWC image."""
    return _run("winograd_conv2d", locals())[0]


def rms_norm(input: Any, weight: Any = None, *, epsilon: float) -> Array:
    """Each row along the last axis over the root of its mean square, times the weight."""
    return _run("rms_norm", locals())[0]


def cast(input: Any, *, dtype: DTypeLike | None = None, saturate: bool | None = None) -> Array:
    """Each element in another floating-point type, rounded once."""
    return _run("cast", locals())[0]


def quantize(
    input: Any, tensor_scale: Any = None, *, format: Format, scale_rule: ScaleRule | None = None
) -> tuple[Array, ...]:
    """The codes and the scales of a matrix in a block format."""
    return _run("quantize", locals())


def dequantize(
    input: Any,
    scales: Any,
    tensor_scale: Any = None,
    *,
    format: Format,
    dtype: DTypeLike | None = None,
) -> Array:
    """The matrix that codes and their scales stand for."""
    return _run("dequantize", locals())[0]


def matmul(
    a: Any,
    b: Any,
    bias: Any = None,
    a_scale: Any = None,
    b_scale: Any = None,
    *,
    transpose_a: bool | None = None,
    transpose_b: bool | None = None,
    dtype: DTypeLike | None = None,
) -> Array:
    """The product of each pair of matrices, times the scales, plus the bias."""
    return _run("matmul", locals())[0]


def quantized_matmul(
    a: Any,
    b: Any,
    b_scales: Any,
    tensor_scale: Any = None,
    a_scales: Any = None,
    *,
    format: Format,
    dtype: DTypeLike | None = None,
) -> Array:
    """`a` times the transpose of a matrix in a block format."""
    return _run("quantized_matmul", locals())[0]


def conv2d(
    input: Any,
    weights: Any,
    bias: Any = None,
    *,
    stride: Ints | None = None,
    dilation: Ints | None = None,
    padding: Ints | None = None,
    layout: Layout | None = None,
    groups: int | None = None,
) -> Array:
    """The convolution of images with filters of any size."""
    return _run("conv2d", locals())[0]


def quantized_conv2d(
    input: Any,
    weights: Any,
    multiplier: Any,
    bias: Any = None,
    *,
    rounding: Rounding,
    stride: Ints | None = None,
    dilation: Ints | None = None,
    padding: Ints | None = None,
    layout: Layout | None = None,
    groups: int | None = None,
    input_zero_point: int | None = None,
    output_zero_point: int | None = None,
) -> Array:
    """The same in i8, with each sum multiplied and rounded to i8 again."""
    return _run("quantized_conv2d", locals())[0]


def layer_norm(input: Any, weight: Any = None, bias: Any = None, *, epsilon: float) -> Array:
    """Each row less its mean, over the root of its variance, times the weight, plus the bias."""
    return _run("layer_norm", locals())[0]


def softmax(input: Any, *, scale: float | None = None, log: bool | None = None) -> Array:
    """The softmax of each scaled row along the last axis, or its logarithm."""
    return _run("softmax", locals())[0]


def activation(input: Any, up: Any = None, *, function: Function) -> Array:
    """The function of each element, times `up`."""
    return _run("activation", locals())[0]


def rope(
    input: Any, cos: Any, sin: Any, positions: Any, *, interleaved: bool | None = None
) -> Array:
    """Heads [B, H, S, D] whose pairs are turned by the tables' rows for their positions."""
    return _run("rope", locals())[0]


def attention(
    q: Any,
    k: Any,
    v: Any,
    mask: Any = None,
    key_lengths: Any = None,
    sinks: Any = None,
    *,
    scale: float,
    causal: Causal | None = None,
    window: int | None = None,
    softcap: float | None = None,
) -> Array:
    """Scaled dot-product attention on tensors [B, H, S, D]."""
    return _run("attention", locals())[0]


def paged_attention(
    q: Any,
    k: Any,
    v: Any,
    page_table: Any,
    query_starts: Any,
    key_lengths: Any,
    sinks: Any = None,
    *,
    scale: float,
    causal: Causal | None = None,
    window: int | None = None,
    softcap: float | None = None,
    k_scale: float | None = None,
    v_scale: float | None = None,
) -> Array:
    """The same for a ragged batch of queries, whose keys and values lie in pages."""
    return _run("paged_attention", locals())[0]
