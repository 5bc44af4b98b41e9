"""ONNX's own test cases as Karat's. The outputs are ONNX's, only laid out as the spec has them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

import karat

Array = NDArray[Any]

DATA = Path("/usr/share/libonnx-testdata/data")  # Debian's libonnx-testdata.

_POOLS = {
    "MaxPool": "max_pool2d",
    "GlobalMaxPool": "max_pool2d",
    "AveragePool": "avg_pool2d",
    "GlobalAveragePool": "avg_pool2d",
}
_WINOGRAD = "Conv, by Winograd"
_CASTS = ("Cast", "CastLike")
_FLOATS: dict[int, str] = {
    onnx.TensorProto.FLOAT: "f32",
    onnx.TensorProto.FLOAT16: "f16",
    onnx.TensorProto.BFLOAT16: "bf16",
}


class Inexpressible(Exception):
    """The spec has no such call. The text says what it lacks."""


@dataclass(frozen=True)
class Example:
    """One node, with the tensors that ONNX recorded for it."""

    name: str
    op: str
    attributes: dict[str, Any]
    inputs: list[Array]
    outputs: list[Array]
    types: tuple[int, int]  # Those that the model declares for its first input and output.


def _tensors(folder: Path, role: str) -> list[Array]:
    paths = sorted(folder.glob(f"test_data_set_0/{role}_*.pb"))
    return [numpy_helper.to_array(onnx.load_tensor(path)) for path in paths]


def examples() -> Iterator[Example]:
    """Each model of one node that has a converter. A pool must have two dimensions."""
    for path in sorted(DATA.glob("*/*/model.onnx")):
        graph = onnx.load(path).graph
        if len(graph.node) != 1 or graph.node[0].op_type not in _CONVERTERS:
            continue
        node = graph.node[0]
        tensors = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
        fed = [each.name for each in graph.input if each.name not in tensors]
        tensors |= zip(fed, _tensors(path.parent, "input"), strict=True)
        inputs = [tensors[name] for name in node.input]
        if node.op_type not in _POOLS or inputs[0].ndim == 4:
            attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
            outputs = _tensors(path.parent, "output")
            given, made = (
                each[0].type.tensor_type.elem_type for each in (graph.input, graph.output)
            )
            example = Example(
                path.parent.name, node.op_type, attributes, inputs, outputs, (given, made)
            )
            yield example
            if example.op == "Conv" and inputs[0].ndim == 4:
                yield replace(example, name=f"{example.name}_winograd", op=_WINOGRAD)


def _geometry(example: Example, kernel: list[int]) -> dict[str, list[int]]:
    given = example.attributes
    stride, dilation = given.get("strides", [1, 1]), given.get("dilations", [1, 1])
    padding = given.get("pads", [0] * 4)
    if (mode := given.get("auto_pad")) in (b"SAME_UPPER", b"SAME_LOWER"):
        axes = zip(example.inputs[0].shape[2:], kernel, stride, dilation, strict=True)
        totals = [max((n - 1) // s * s + d * (k - 1) + 1 - n, 0) for n, k, s, d in axes]
        less, more = [each // 2 for each in totals], [each - each // 2 for each in totals]
        padding = less + more if mode == b"SAME_UPPER" else more + less
    return {"kernel": kernel, "stride": stride, "dilation": dilation, "padding": padding}


def _pool(example: Example) -> karat.Case:
    (image,), given = example.inputs, example.attributes
    if image.dtype != np.float32:
        raise Inexpressible("integers")
    height, width = image.shape[2:]
    params: dict[str, Any] = _geometry(example, given.get("kernel_shape", [height, width]))
    params |= {name: bool(given[name]) for name in {"ceil_mode", "count_include_pad"} & set(given)}
    outputs = {"output": example.outputs[0]}
    if len(example.outputs) > 1:
        place = example.outputs[1] % (height * width)  # ONNX's index counts the planes too.
        if given.get("storage_order"):
            place = place % height * width + place // height
        outputs["output_indices"] = place
    return karat.Case(_POOLS[example.op], params, {"input": image}, outputs)


def _planar(example: Example) -> Example:
    """A convolution in one dimension is one of images that are a row high."""
    if example.inputs[0].ndim > 4:
        raise Inexpressible("depth")
    if example.inputs[0].ndim == 4:
        return example
    given = dict(example.attributes)
    before, after = given.get("pads", [0, 0])
    given |= {name: [1, *given.get(name, [1])] for name in ("strides", "dilations")}
    inputs, outputs = (
        [each[:, :, None] if each.ndim == 3 else each for each in tensors]
        for tensors in (example.inputs, example.outputs)
    )
    given["pads"] = [0, before, 0, after]
    return replace(example, attributes=given, inputs=inputs, outputs=outputs)


def _convolution(example: Example) -> karat.Case:
    example = _planar(example)
    inputs = dict(zip(("input", "weights", "bias"), example.inputs, strict=False))
    params: dict[str, Any] = _geometry(example, list(inputs["weights"].shape[2:]))
    del params["kernel"]
    params["groups"] = example.attributes.get("group", 1)
    return karat.Case("conv2d", params, inputs, {"output": example.outputs[0]})


def _centred(codes: Array, zero_point: Array) -> Array:
    """The spec's factors have no zero point, so it is taken from the codes."""
    values: Array = codes.astype(int) - zero_point
    if not np.array_equal(values, values.astype(np.int8)):
        raise Inexpressible("zero point")
    return values.astype(np.int8)


def _integer_matmul(example: Example) -> karat.Case:
    a, b, a_zero, b_zero = example.inputs
    inputs = {"a": _centred(a, a_zero), "b": _centred(b, b_zero)}
    return karat.Case("matmul", {}, inputs, {"output": example.outputs[0]})


def _matmul(example: Example) -> karat.Case:
    (a, b, *added), given = example.inputs, example.attributes
    (output,), inputs = example.outputs, {"a": a, "b": b}
    if added:
        if given.get("beta", 1) != 1:
            raise Inexpressible("beta")
        if np.atleast_2d(added[0]).shape[0] > 1:
            raise Inexpressible("matrix bias")
        inputs["bias"] = np.broadcast_to(added[0].ravel(), output.shape[-1]).copy()
    if given.get("alpha", 1) != 1:
        inputs["a_scale"] = np.array([given["alpha"]], np.float32)
    params = {"transpose_a": bool(given.get("transA")), "transpose_b": bool(given.get("transB"))}
    return karat.Case("matmul", params, inputs, {"output": output})


def _other_integers(example: Example) -> karat.Case:
    """ConvInteger gives i32. The cases of the other two have weights that are outside i8."""
    raise Inexpressible("output type" if example.op == "ConvInteger" else "zero point")


def _winograd(example: Example) -> karat.Case:
    image, weights, *bias = example.inputs
    geometry = _geometry(example, list(weights.shape[2:]))
    for name, needed in (("kernel", [3, 3]), ("dilation", [1, 1]), ("stride", [1, 1])):
        if geometry[name] != needed:
            raise Inexpressible(name)
    # On finite data, groups are one convolution whose other weights are zero.
    filters, channels = weights.shape[:2]
    dense = np.zeros((filters, image.shape[1], 3, 3), weights.dtype)
    for each in range(filters):
        first = each * example.attributes.get("group", 1) // filters * channels
        dense[each, first : first + channels] = weights[each]
    inputs = {
        "input": np.moveaxis(image, 1, -1),
        "weights": np.moveaxis(dense, 1, -1),
        "bias": bias[0] if bias else np.zeros(filters, weights.dtype),
    }
    params = {"precision": "f32", "padding": geometry["padding"]}
    output = np.moveaxis(example.outputs[0], 1, -1)
    return karat.Case("winograd_conv2d", params, inputs, {"output": output})


def _slice(example: Example) -> karat.Case:
    data, starts, ends, *rest = example.inputs
    axes = rest[0] if rest else np.arange(len(starts))
    begin, end, strides = np.zeros(data.ndim, int), np.array(data.shape), np.ones(data.ndim, int)
    begin[axes], end[axes], strides[axes] = starts, ends, rest[1] if len(rest) > 1 else 1
    params = {"begin": begin, "end": end, "strides": strides}
    return karat.Case("strided_slice", params, {"input": data}, {"output": example.outputs[0]})


def _cast(example: Example) -> karat.Case:
    if not _FLOATS.keys() >= set(example.types):
        raise Inexpressible("type")
    source, target = (_FLOATS[each] for each in example.types)
    # The files hold bf16 as u16.
    input = example.inputs[0].view(karat.dtype(source))
    output = example.outputs[0].view(karat.dtype(target))
    return karat.Case("cast", {"dtype": target}, {"input": input}, {"output": output})


_CONVERTERS = {"Conv": _convolution, _WINOGRAD: _winograd, "Slice": _slice}
_CONVERTERS |= {"MatMul": _matmul, "Gemm": _matmul, "MatMulInteger": _integer_matmul}
_CONVERTERS |= dict.fromkeys(("ConvInteger", "QLinearConv", "QLinearMatMul"), _other_integers)
_CONVERTERS |= dict.fromkeys(_POOLS, _pool) | dict.fromkeys(_CASTS, _cast)


def convert(example: Example) -> karat.Case:
    """Or raises Inexpressible."""
    case = _CONVERTERS[example.op](example)
    case.metadata["source"] = f"ONNX, {example.name}"
    return case
