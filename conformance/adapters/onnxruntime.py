"""ONNX Runtime's CPU provider as a port: each call is a model of one operator."""

from typing import TYPE_CHECKING, Any

import numpy as np
import onnxruntime as ort
from onnx import helper

import karat

if TYPE_CHECKING:
    from conformance.adapters import onnxruntime_attention, onnxruntime_rows
    from conformance.adapters.onnxruntime_model import CONTRIB, require, run
else:
    import onnxruntime_attention
    import onnxruntime_rows
    from onnxruntime_model import CONTRIB, require, run

DEVICE = f"CPU, ONNX Runtime {ort.__version__}"

rms_norm, layer_norm = onnxruntime_rows.rms_norm, onnxruntime_rows.layer_norm
softmax, activation = onnxruntime_rows.softmax, onnxruntime_rows.activation
rope, attention = onnxruntime_rows.rope, onnxruntime_attention.attention

Ints = tuple[int, ...]

_INT64_MIN, _INT64_MAX = -(2**63), 2**63 - 1
_MOVED_TYPES = "bool i8 u8 i16 u16 i32 u32 i64 u64 f16 bf16 f32 f64"
_TO_NCHW, _TO_NHWC = (0, 3, 1, 2), (0, 2, 3, 1)


def _pool(op: str, input: Any, outputs: list[str], layout: str, **params: Any) -> list[Any]:
    require(layout == "NCHW", "ONNX's pools are NCHW")
    names = {
        "kernel": "kernel_shape",
        "stride": "strides",
        "dilation": "dilations",
        "padding": "pads",
    }
    attributes = {names.get(name, name): value for name, value in params.items()}
    return run([helper.make_node(op, ["x"], outputs, **attributes)], x=input)


@karat.kernel(types="f16 f32")
def max_pool2d(input: Any, optional_outputs: bool, **params: Any) -> Any:
    if not optional_outputs:
        return _pool("MaxPool", input, ["y"], **params)
    output, flat = _pool("MaxPool", input, ["y", "indices"], **params)
    # Its index runs through the whole input, and the spec's through one plane.
    images, channels, height, width = input.shape
    planes = np.arange(images * channels).reshape(images, channels, 1, 1) if flat.size else 0
    return output, np.where(flat < 0, flat, flat - planes * height * width)


@karat.kernel(types="f16 f32")
def avg_pool2d(input: Any, **params: Any) -> Any:
    return _pool("AveragePool", input, ["y"], **params)


@karat.kernel(types="f16 f32")
def winograd_conv2d(input: Any, weights: Any, bias: Any, precision: str, padding: Ints) -> Any:
    nodes = [
        helper.make_node("Transpose", ["x"], ["image"], perm=_TO_NCHW),
        helper.make_node("Transpose", ["w"], ["filters"], perm=_TO_NCHW),
        helper.make_node("Conv", ["image", "filters", "b"], ["sums"], pads=padding),
        helper.make_node("Transpose", ["sums"], ["y"], perm=_TO_NHWC),
    ]
    return run(nodes, x=input, w=weights, b=bias)


def _slice(input: Any, ranges: list[Ints]) -> Any:
    """Each range is a start, an end, an axis and a step."""
    columns = np.array(ranges, np.int64).reshape(-1, 4).T.copy()
    lists = dict(zip(("starts", "ends", "axes", "steps"), columns, strict=True))
    return run([helper.make_node("Slice", ["x", *lists], ["y"])], x=input, **lists)


@karat.kernel(types=_MOVED_TYPES, level="exact")
def slice(input: Any, begin: Ints, size: Ints, alignment: int) -> Any:
    ranges: list[Ints] = [
        (start, _INT64_MAX if count == -1 else start + count, axis, 1)
        for axis, (start, count) in enumerate(zip(begin, size, strict=True))
    ]
    return _slice(input, ranges)


@karat.kernel(types=_MOVED_TYPES, level="exact")
def strided_slice(
    input: Any,
    begin: Ints,
    end: Ints,
    strides: Ints,
    begin_mask: int,
    end_mask: int,
    ellipsis_mask: int,
    alignment: int,
) -> Any:
    ranges: list[Ints] = []
    skipped = 0  # Entries after an ellipsis count their axes from the end.
    for entry, (start, stop, step) in enumerate(zip(begin, end, strides, strict=True)):
        if ellipsis_mask >> entry & 1:
            skipped = len(begin)
            continue
        first, last = (0, _INT64_MAX) if step > 0 else (-1, _INT64_MIN)
        start = first if begin_mask >> entry & 1 else start
        stop = last if end_mask >> entry & 1 else stop
        ranges.append((start, stop, entry - skipped, step))
    return _slice(input, ranges)


@karat.kernel(types=_MOVED_TYPES, level="exact")
def sparse_to_dense(
    indices: Any, values: Any, default_value: Any, shape: Ints, validate_indices: bool
) -> Any:
    require(not validate_indices, "ScatterND does not validate the order")
    require(len(shape) > 0, "ScatterND needs a dimension")
    require(len(np.unique(indices, axis=0)) == len(indices), "ScatterND forbids duplicates")
    nodes = [
        helper.make_node("Expand", ["default", "shape"], ["filled"]),
        helper.make_node("ScatterND", ["filled", "indices", "values"], ["y"]),
    ]
    extents = np.array(shape, np.int64)
    return run(nodes, default=default_value, shape=extents, indices=indices, values=values)


@karat.kernel(level="exact")
def cast(input: Any, dtype: str, saturate: bool) -> Any:
    require(not saturate or dtype.startswith("f8"), "only a cast to fp8 saturates")
    to = helper.np_dtype_to_tensor_dtype(karat.dtype(dtype))
    choice = int(saturate) if dtype.startswith("f8") else None  # None leaves the attribute out.
    return run([helper.make_node("Cast", ["x"], ["y"], to=to, saturate=choice)], x=input)


def _oriented(name: str, array: Any, transposed: bool) -> Any:
    """A node that gives a factor as `name` with an underscore."""
    order = list(range(array.ndim))
    order[-2:] = order[:-3:-1] if transposed else order[-2:]
    return helper.make_node("Transpose", [name], [f"{name}_"], perm=order)


@karat.kernel(op="matmul", types="f16 f32")
def float_matmul(
    a: Any, b: Any, bias: Any = None, *, transpose_a: bool, transpose_b: bool, dtype: str
) -> Any:
    require(dtype == karat.type_name(a.dtype), "the output has the type of the factors")
    if bias is None:
        nodes = [_oriented("a", a, transpose_a), _oriented("b", b, transpose_b)]
        return run([*nodes, helper.make_node("MatMul", ["a_", "b_"], ["y"])], a=a, b=b)
    require(a.ndim == b.ndim == 2, "only Gemm has a bias, and it has no batch")
    node = helper.make_node("Gemm", ["a", "b", "c"], ["y"], transA=transpose_a, transB=transpose_b)
    return run([node], a=a, b=b, c=bias)


@karat.kernel(op="matmul", types="i8 u8")
def integer_matmul(
    a: Any,
    b: Any,
    bias: Any = None,
    a_scale: Any = None,
    b_scale: Any = None,
    *,
    transpose_a: bool,
    transpose_b: bool,
    dtype: str,
) -> Any:
    nodes = [_oriented("a", a, transpose_a), _oriented("b", b, transpose_b)]
    if dtype == "i32":
        require(bias is None, "MatMulInteger has no bias")
        return run([*nodes, helper.make_node("MatMulInteger", ["a_", "b_"], ["y"])], a=a, b=b)
    require(dtype == "f32", "on the CPU, MatMulIntegerToFloat gives only f32")
    require(a_scale is None or a_scale.size == 1, "MatMulIntegerToFloat has one scale for a")
    one = np.ones(1, np.float32)
    rest = {"sa": one if a_scale is None else a_scale, "sb": one if b_scale is None else b_scale}
    rest |= {} if bias is None else {"c": bias}
    names = ["a_", "b_", "sa", "sb", *([] if bias is None else ["", "", "c"])]
    nodes.append(helper.make_node("MatMulIntegerToFloat", names, ["y"], domain=CONTRIB))
    return run(nodes, a=a, b=b, **rest)


@karat.kernel(types="f16 f32")
def quantized_matmul(a: Any, b: Any, b_scales: Any, format: str, dtype: str) -> Any:
    """The weights are constants, as in a model, so that it packs them for its kernels."""
    require(format == "q4_0", "MatMulNBits has only the codes of q4_0")
    require(dtype == karat.type_name(a.dtype), "the output has the type of a")
    sizes = {"N": len(b), "K": a.shape[1], "bits": 4, "block_size": 32}
    node = helper.make_node("MatMulNBits", ["a", "b", "s"], ["y"], domain=CONTRIB, **sizes)
    return run([node], {"b": b.reshape(*b_scales.shape, 16), "s": b_scales.astype(a.dtype)}, a=a)


def _convolve(op: str, input: Any, constants: dict[str, Any], layout: str, **params: Any) -> Any:
    """The constants are the operator's other inputs, in its order. `w` is the weights."""
    names = {"stride": "strides", "dilation": "dilations", "padding": "pads", "groups": "group"}
    attributes = {names[name]: value for name, value in params.items()}
    if layout == "NCHW":
        return run(
            [helper.make_node(op, ["x", *constants], ["y"], **attributes)], constants, x=input
        )
    nodes = [
        helper.make_node("Transpose", ["x"], ["image"], perm=_TO_NCHW),
        helper.make_node(op, ["image", *constants], ["sums"], **attributes),
        helper.make_node("Transpose", ["sums"], ["y"], perm=_TO_NHWC),
    ]
    return run(nodes, constants | {"w": constants["w"].transpose(_TO_NCHW)}, x=input)


@karat.kernel(types="f16 f32")
def conv2d(input: Any, weights: Any, bias: Any = None, **params: Any) -> Any:
    constants = {"w": weights} | ({} if bias is None else {"b": bias})
    return _convolve("Conv", input, constants, **params)


@karat.kernel
def quantized_conv2d(
    input: Any,
    weights: Any,
    multiplier: Any,
    bias: Any = None,
    *,
    input_zero_point: int,
    output_zero_point: int,
    rounding: str,
    **params: Any,
) -> Any:
    """Its multiplier is the input's scale times the weights', over the output's."""
    require(rounding == "float", "QLinearConv rounds in floating point")
    one = np.ones((), np.float32)
    constants = {
        "x_scale": one,
        "x_zero": np.array(input_zero_point, np.int8),
        "w": weights,
        "w_scale": multiplier,
        "w_zero": np.zeros(len(weights), np.int8),
        "y_scale": one,
        "y_zero": np.array(output_zero_point, np.int8),
    }
    return _convolve(
        "QLinearConv", input, constants | ({} if bias is None else {"b": bias}), **params
    )
