"""TensorFlow's CPU kernels as a port, through its raw operations."""

import contextlib
import math
import os
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import karat

# Whether oneDNN replaces TensorFlow's own kernels would otherwise depend on the processor.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
import tensorflow as tf

tf.config.set_visible_devices([], "GPU")
# It cannot be changed later.
tf.config.threading.set_intra_op_parallelism_threads(int(os.getenv("OMP_NUM_THREADS", "3")))
ops = tf.raw_ops

DEVICE = f"CPU, TensorFlow {tf.__version__}"

Ints = tuple[int, ...]

_ALIGNMENT = 64  # What its kernels assume of every buffer, and what decides on a view.
_PHILOX = 1
_LONGEST_VECTOR = 2**24
_FLOATS = "f16 bf16 f32"
_MOVED_TYPES = "bool i8 u8 i16 u16 i32 u32 i64 u64 f16 bf16 f32 f64 c64"

# Any other InvalidArgumentError is the spec's bad_argument.
_MESSAGES = {
    "empty_range": r"Need minval < maxval",
    "bad_lengths": r"Expected begin and size arguments|Expected begin, end, and strides",
    "nonzero_on_empty_dim": r"Expected begin\[(?P<dim>\d+)\] == 0",
    "begin_out_of_range": r"Expected begin\[(?P<dim>\d+)\] in",
    "size_out_of_range": r"Expected size\[(?P<dim>\d+)\] in",
    "multiple_ellipses": r"Multiple ellipses",
    "too_many_indices": r"Index out of range using input dim|Attempting to slice scalar input",
    "zero_stride": r"strides\[(?P<dim>\d+)\] must be non-zero",
    "shrink_negative_stride": r"only stride 1 allowed",
    "shrink_out_of_range": r"slice index -?\d+ of dimension (?P<dim>\d+) out of bounds",
    "out_of_bounds": r"indices\[(?P<row>\d+)\] = .* is out of bounds",
    "out_of_order": r"indices\[(?P<row>\d+)\] = .* is out of order",
    "repeated": r"indices\[(?P<row>\d+)\] = .* is repeated",
    "scatter_out_of_bounds": r"Indices are not valid \(out of bounds\)",
}


@contextlib.contextmanager
def _spec_errors() -> Iterator[None]:
    try:
        yield
    except tf.errors.InvalidArgumentError as refusal:
        message = re.sub(r"^\{\{.*?\}\} ", "", refusal.message)
        for kind, pattern in _MESSAGES.items():
            if found := re.search(pattern, message):
                place = {name: int(number) for name, number in found.groupdict().items()}
                raise karat.Error(kind, message, **place) from None
        raise karat.Error("bad_argument", message) from None


def _require(condition: bool, reason: str) -> None:
    if not condition:
        raise karat.Unsupported(reason)


def _fit_int32(*numbers: int) -> bool:
    return all(-(2**31) <= each < 2**31 for each in numbers)


def _tensor(array: Any) -> Any:
    """The same memory, so that guard pages apply and a view can be seen."""
    if array.size == 0 or karat.type_name(array.dtype).startswith("f8"):
        return tf.constant(array)  # Its DLPack has no f8.
    return tf.experimental.dlpack.from_dlpack(karat.dlpack(array).__dlpack__())


def _array(tensor: Any) -> Any:
    """The same memory."""
    if tensor.ndim == 0:  # It cannot convert a scalar of bf16 or f8.
        return np.asarray(ops.Reshape(tensor=tensor, shape=[1])).reshape(())
    return np.asarray(tensor)


def _int64(numbers: Ints) -> Any:
    return tf.constant(np.array(numbers, np.int64))


@_spec_errors()
def _fill(op: Any, key: Any, counter: Any, shape: Ints, advance: bool, **more: Any) -> Any:
    _require(key.dtype == counter.dtype == np.uint64, "keys and counters have the type u64")
    output = op(
        shape=_int64(shape), key=_tensor(key), counter=_tensor(counter), alg=_PHILOX, **more
    )
    if not advance:
        return _array(output)
    # This is how tf.random.Generator moves on after a fill.
    state = tf.Variable(np.concatenate([counter, key]).view(np.int64))
    ops.RngReadAndSkip(resource=state.handle, alg=_PHILOX, delta=np.uint64(math.prod(shape)))
    return _array(output), state.numpy()[:2].view(np.uint64)


def _distribution(name: str, op: Any, **declared: Any) -> Callable[..., Any]:
    @karat.kernel(op=name, plans=True, alignment=_ALIGNMENT, **declared)
    def fill(key: Any, counter: Any, dtype: str, shape: Ints, optional_outputs: bool) -> Any:
        return _fill(op, key, counter, shape, optional_outputs, dtype=karat.dtype(dtype))

    return fill


random_bits = _distribution(
    "random_bits", ops.StatelessRandomUniformFullIntV2, types="u32 i32 u64 i64", level="exact"
)
random_uniform = _distribution(
    "random_uniform", ops.StatelessRandomUniformV2, types=_FLOATS + " f64", level="exact"
)
random_normal = _distribution("random_normal", ops.StatelessRandomNormalV2, types=_FLOATS + " f64")
random_truncated_normal = _distribution(
    "random_truncated_normal", ops.StatelessTruncatedNormalV2, types=_FLOATS + " f64"
)


@karat.kernel(types="i32 i64", level="exact", plans=True, alignment=_ALIGNMENT)
def random_int(
    key: Any,
    counter: Any,
    dtype: str,
    shape: Ints,
    minval: int,
    maxval: int,
    optional_outputs: bool,
) -> Any:
    _require(dtype == "i64" or _fit_int32(minval, maxval), "the limits have the output's type")
    low, high = (tf.constant(each, karat.dtype(dtype)) for each in (minval, maxval))
    op = ops.StatelessRandomUniformIntV2
    return _fill(op, key, counter, shape, optional_outputs, minval=low, maxval=high)


def _slicing(function: Callable[..., Any]) -> Callable[..., Any]:
    """An f8 input is copied, which hides whether the result is a view."""
    for types, views in ((_MOVED_TYPES, True), ("f8_e4m3 f8_e5m2", False)):
        karat.kernel(types=types, level="exact", plans=True, views=views, alignment=_ALIGNMENT)(
            function
        )
    return function


@_spec_errors()
def _slice(op: Any, input: Any, alignment: int, **more: Any) -> Any:
    _require(alignment == _ALIGNMENT, f"the alignment of views is {_ALIGNMENT}")
    try:
        return _array(op(input=_tensor(input), **more))
    except tf.errors.UnimplementedError:
        _require(input.ndim <= 8, "it copies from at most 8 dimensions")
        raise


@_slicing
def slice(input: Any, begin: Ints, size: Ints, alignment: int) -> Any:
    return _slice(ops.Slice, input, alignment, begin=_int64(begin), size=_int64(size))


@_slicing
def strided_slice(
    input: Any, begin: Ints, end: Ints, strides: Ints, alignment: int, **masks: int
) -> Any:
    _require(_fit_int32(*masks.values()), "masks have 32 bits")
    lists = {"begin": _int64(begin), "end": _int64(end), "strides": _int64(strides)}
    return _slice(ops.StridedSlice, input, alignment, **lists, **masks)


def _indices(indices: Any) -> Any:
    _require(indices.dtype == np.int64, "indices have the type i64")
    return _tensor(indices)


@karat.kernel(level="exact", plans=True, alignment=_ALIGNMENT)
@_spec_errors()
def sparse_validate(indices: Any, shape: Ints) -> None:
    """No operation only validates. A set operation makes nothing dense, but needs rank 2."""
    _require(math.prod(shape) < 2**63, "a shape has fewer than 2^63 elements")
    values = np.zeros(indices.shape[:1], np.uint8)
    if len(shape) < 2:
        _require(math.prod(shape) <= _LONGEST_VECTOR, "a vector is validated by making it dense")
        ops.SparseToDense(
            sparse_indices=_indices(indices),
            output_shape=_int64(shape),
            sparse_values=values,
            default_value=np.uint8(0),
        )
        return
    ops.SparseToSparseSetOperation(
        set1_indices=_indices(indices),
        set1_values=values,
        set1_shape=_int64(shape),
        set2_indices=np.zeros((0, len(shape)), np.int64),
        set2_values=np.zeros(0, np.uint8),
        set2_shape=_int64(shape),
        set_operation="intersection",
    )


@karat.kernel(types=_MOVED_TYPES, level="exact", plans=True, alignment=_ALIGNMENT)
@_spec_errors()
def sparse_to_dense(
    indices: Any, values: Any, default_value: Any, shape: Ints, validate_indices: bool
) -> Any:
    dense = ops.SparseToDense(
        sparse_indices=_indices(indices),
        output_shape=_int64(shape),
        sparse_values=_tensor(values),
        default_value=_tensor(default_value),
        validate_indices=validate_indices,
    )
    return _array(dense)


@karat.kernel(types=_MOVED_TYPES, level="exact", plans=True, alignment=_ALIGNMENT)
@_spec_errors()
def sparse_reorder(indices: Any, values: Any, shape: Ints) -> Any:
    outputs = ops.SparseReorder(
        input_indices=_indices(indices), input_values=_tensor(values), input_shape=_int64(shape)
    )
    return tuple(map(_array, outputs))


def _arithmetic(types: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """TensorFlow switches flushing on around every kernel."""
    return karat.kernel(types=types, flushes_subnormals=True, alignment=_ALIGNMENT)


def _explicit(padding: Ints) -> dict[str, Any]:
    top, left, bottom, right = padding
    return {"padding": "EXPLICIT", "explicit_paddings": [0, 0, top, bottom, left, right, 0, 0]}


def _window(input: Any, kernel: Ints, stride: Ints, padding: Ints, layout: str) -> dict[str, Any]:
    """The attributes of a pool, with the padding's name if it has one."""
    _require(layout == "NHWC", "the CPU kernels are NHWC")
    _require(_fit_int32(*kernel, *stride, *padding), "parameters have 32 bits")
    window = {"ksize": [1, *kernel, 1], "strides": [1, *stride, 1]}
    if not any(padding):
        return window | {"padding": "VALID"}
    axes = zip(input.shape[1:3], kernel, stride, strict=True)
    totals = [
        max((-(-extent // step) - 1) * step + taps - extent, 0) for extent, taps, step in axes
    ]
    same = (*(each // 2 for each in totals), *(each - each // 2 for each in totals))
    is_same = padding == same and 0 not in input.shape[1:3]
    return window | ({"padding": "SAME"} if is_same else _explicit(padding))


@_arithmetic(_FLOATS)
@_spec_errors()
def max_pool2d(
    input: Any, kernel: Ints, stride: Ints, padding: Ints, layout: str, optional_outputs: bool
) -> Any:
    window = _window(input, kernel, stride, padding, layout)
    if not optional_outputs:
        return _array(ops.MaxPool(input=_tensor(input), **window))
    _require(window["padding"] != "EXPLICIT", "with indices, padding is VALID or SAME")
    output, flat = map(_array, ops.MaxPoolWithArgmax(input=_tensor(input), **window))
    # Its index counts channels too. One in another channel becomes a place that no window has.
    channels = input.shape[3]
    place, channel = np.divmod(flat, channels or 1)
    return output, np.where((flat < 0) | (channel == np.arange(channels)), place, -2)


@_arithmetic(_FLOATS)
@_spec_errors()
def avg_pool2d(
    input: Any, kernel: Ints, stride: Ints, padding: Ints, count_include_pad: bool, layout: str
) -> Any:
    window = _window(input, kernel, stride, padding, layout)
    _require(window["padding"] != "EXPLICIT", "padding is VALID or SAME")
    _require(not (count_include_pad and any(padding)), "padding is never counted")
    return _array(ops.AvgPool(value=_tensor(input), **window))


@_arithmetic("f16 f32")
@_spec_errors()
def winograd_conv2d(input: Any, weights: Any, bias: Any, precision: str, padding: Ints) -> Any:
    _require(_fit_int32(*padding), "parameters have 32 bits")
    filters = ops.Transpose(x=_tensor(weights), perm=[1, 2, 3, 0])
    sums = ops.Conv2D(input=_tensor(input), filter=filters, strides=[1] * 4, **_explicit(padding))
    return _array(ops.BiasAdd(value=sums, bias=_tensor(bias)))
