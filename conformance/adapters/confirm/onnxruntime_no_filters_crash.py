"""QLinearConv crashes if there are no filters, and a scale and a zero point for each."""

import os
import signal

import numpy as np
import onnxruntime as ort
from onnx import numpy_helper, parser

model = parser.parse_model("""
    <ir_version: 10, opset_import: ["": 22]>
    g (int8[1, 1, 1, 1] x) => (int8[?, ?, ?, ?] y) <float one = {1}, int8 zero = {0}> {
        y = QLinearConv(x, one, zero, w, scales, zeros, one, zero)
    }
""")
constants = {
    "w": np.zeros((0, 1, 1, 1), "i1"),
    "scales": np.zeros(0, "f4"),
    "zeros": np.zeros(0, "i1"),
}
model.graph.initializer.extend(
    numpy_helper.from_array(each, name) for name, each in constants.items()
)
if os.fork() == 0:
    ort.InferenceSession(model.SerializeToString()).run(None, {"x": np.ones((1, 1, 1, 1), np.int8)})
    os._exit(0)
status = os.waitstatus_to_exitcode(os.wait()[1])
print(status)
assert status == -signal.SIGSEGV
