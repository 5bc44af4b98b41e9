"""Going backwards, an end of 2^31 - 1 means no end. ONNX specifies that it is clamped."""

import numpy as np
import onnxruntime as ort
from onnx import parser

model = parser.parse_model("""
    <ir_version: 10, opset_import: ["": 22]>
    g (int64[?] x) => (int64[?] y)
    <int64[1] starts = {1}, int64[1] ends = {2147483647},
     int64[1] axes = {0}, int64[1] steps = {-1}> {
        y = Slice(x, starts, ends, axes, steps)
    }
""")
x = np.array([7, 8])
(y,) = ort.InferenceSession(model.SerializeToString()).run(None, {"x": x})
print(x[1 : 2**31 - 1 : -1], y)
assert y.tolist() == [8, 7]
