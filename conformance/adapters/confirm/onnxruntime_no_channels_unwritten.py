"""Without channels, QLinearConv should give its bias, but adds what its scratch memory held."""

import ctypes

import numpy as np
import onnxruntime as ort
from onnx import numpy_helper, parser

model = parser.parse_model("""
    <ir_version: 10, opset_import: ["": 22]>
    g (int8[1, 0, 1, 1] x) => (int8[?, ?, ?, ?] y) <float one = {1}, int8 zero = {0}> {
        y = QLinearConv(x, one, zero, w, one, zero, one, zero, b)
    }
""")
model.graph.initializer.append(numpy_helper.from_array(np.zeros((1, 0, 1, 1), np.int8), "w"))
model.graph.initializer.append(numpy_helper.from_array(np.full(1, 7, np.int32), "b"))
M_PERTURB = -6
ctypes.CDLL(None).mallopt(M_PERTURB, 0xAA)  # glibc then fills new memory with 0x55.
session = ort.InferenceSession(model.SerializeToString())
got = session.run(None, {"x": np.zeros((1, 0, 1, 1), np.int8)})[0].item()
print(got)
assert got != 7
