"""Makes a model of a few nodes, and runs it on ONNX Runtime's CPU provider."""

import ctypes
import functools
import os
from typing import Any

import numpy as np
import onnxruntime as ort
from onnx import helper, numpy_helper

import karat

CONTRIB = "com.microsoft"  # The domain of its own operators.
_IR_VERSION = 10

# Its refusals. Any other exception fails the case.
_MESSAGES = {
    "Pad should be smaller than kernel": "padding_too_large",
    "Only N can be zero": "bad_argument",
    "invalid channel count": "bad_argument",
    "X.shape[axis:] must be at least 1": "bad_argument",
    "must be greater than 0": "bad_argument",
    "Cannot slice scalars": "bad_argument",
    "invalid indice found": "scatter_out_of_bounds",
    "indices must be empty when": "scatter_out_of_bounds",
}


def require(condition: bool, reason: str) -> None:
    if not condition:
        raise karat.Unsupported(reason)


@functools.lru_cache(maxsize=16)  # A case runs several times in a row.
def _session(model: bytes) -> Any:
    options = ort.SessionOptions()
    options.intra_op_num_threads = int(os.getenv("OMP_NUM_THREADS", "2"))
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = 4  # What it would log, it also raises.
    return ort.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _array(value: Any) -> Any:
    """A copy. Its own conversion lacks bf16."""
    array = np.empty(value.shape(), helper.tensor_dtype_to_np_dtype(value.element_type()))
    if array.size:
        ctypes.memmove(array.ctypes.data, value.data_ptr(), array.nbytes)
    return array


def run(
    nodes: list[Any], constants: dict[str, Any] | None = None, opset: int = 22, /, **inputs: Any
) -> list[Any]:
    """The last node's outputs. Shapes are fixed, as its optimiser needs for the blocked kernels."""
    types = {name: helper.np_dtype_to_tensor_dtype(each.dtype) for name, each in inputs.items()}
    graph = helper.make_graph(
        nodes,
        "karat",
        [helper.make_tensor_value_info(name, types[name], inputs[name].shape) for name in inputs],
        [helper.make_empty_tensor_value_info(name) for name in nodes[-1].output],
        [numpy_helper.from_array(each, name) for name, each in (constants or {}).items()],
    )
    opsets = [helper.make_opsetid("", opset), helper.make_opsetid(CONTRIB, 1)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
    feed = {
        name: ort.OrtValue.ortvalue_from_numpy_with_onnx_type(each, types[name])
        for name, each in inputs.items()
    }
    try:
        outputs = karat.timed(_session(model.SerializeToString()).run_with_ort_values, None, feed)
    except Exception as refusal:  # Its exceptions have no other base in common.
        for message, kind in _MESSAGES.items():
            if message in str(refusal):
                raise karat.Error(kind, message) from None
        raise
    return list(map(_array, outputs))
