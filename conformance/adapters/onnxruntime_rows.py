"""ONNX Runtime's norms, softmax, activations and rotary embedding."""

from typing import TYPE_CHECKING, Any

import numpy as np
from onnx import helper

import karat

if TYPE_CHECKING:
    from conformance.adapters.onnxruntime_model import CONTRIB, require, run
else:
    from onnxruntime_model import CONTRIB, require, run

_OPSET = 23  # The first with RMSNormalization and RotaryEmbedding.


def _norm(op: str, input: Any, weight: Any, bias: Any, epsilon: float) -> Any:
    """Every operator needs a weight."""
    inputs = {"x": input, "w": np.ones(input.shape[-1], input.dtype) if weight is None else weight}
    inputs |= {} if bias is None else {"b": bias}
    return run([helper.make_node(op, [*inputs], ["y"], epsilon=epsilon)], None, _OPSET, **inputs)


@karat.kernel
def rms_norm(input: Any, weight: Any = None, *, epsilon: float) -> Any:
    standard = (
        karat.type_name(input.dtype) != "bf16"
    )  # Only its own operator has a kernel for that.
    op = "RMSNormalization" if standard else "SimplifiedLayerNormalization"
    return _norm(op, input, weight, None, epsilon)


@karat.kernel
def layer_norm(input: Any, weight: Any = None, bias: Any = None, *, epsilon: float) -> Any:
    return _norm("LayerNormalization", input, weight, bias, epsilon)


@karat.kernel(types="f16 f32")
def softmax(input: Any, scale: float, log: bool) -> Any:
    op = "LogSoftmax" if log else "Softmax"
    if scale == 1:
        return run([helper.make_node(op, ["x"], ["y"])], x=input)
    require(input.dtype == np.float32, "Softmax has no scale, and Mul would round the scores")
    nodes = [helper.make_node("Mul", ["x", "s"], ["z"]), helper.make_node(op, ["z"], ["y"])]
    return run(nodes, {"s": np.array(scale, np.float32)}, x=input)


@karat.kernel(types="f16 f32")
def activation(input: Any, up: Any = None, *, function: str) -> Any:
    if function == "silu":
        node = helper.make_node("QuickGelu", ["x"], ["f"], domain=CONTRIB, alpha=1.0)
    else:
        form = "tanh" if function == "gelu_tanh" else "none"
        node = helper.make_node("Gelu", ["x"], ["f"], approximate=form)
    if up is None:
        return run([node], x=input)
    return run([node, helper.make_node("Mul", ["f", "up"], ["y"])], x=input, up=up)


@karat.kernel(types="f16", operand_bits=11)  # Its tables have the input's type.
@karat.kernel(types="f32")
def rope(input: Any, cos: Any, sin: Any, positions: Any, interleaved: bool) -> Any:
    require(cos.shape[1] > 0, "a rotary_embedding_dim of 0 stands for the whole head")
    inputs = {
        "x": input,
        "cos": cos.astype(input.dtype),
        "sin": sin.astype(input.dtype),
        "positions": positions.astype(np.int64),
    }
    attributes = {"interleaved": interleaved, "rotary_embedding_dim": 2 * cos.shape[1]}
    node = helper.make_node("RotaryEmbedding", [*inputs], ["y"], **attributes)
    return run([node], None, _OPSET, **inputs)
