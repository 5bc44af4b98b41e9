"""Going backwards, a start before the first element becomes the first, as ONNX specifies."""

import numpy as np
import onnxruntime as ort
from onnx import parser

model = parser.parse_model("""
    <ir_version: 10, opset_import: ["": 22]>
    g (int64[?] x) => (int64[?] y)
    <int64[1] starts = {-2}, int64[1] ends = {-2},
     int64[1] axes = {0}, int64[1] steps = {-1}> {
        y = Slice(x, starts, ends, axes, steps)
    }
""")
x = np.array([7])
(y,) = ort.InferenceSession(model.SerializeToString()).run(None, {"x": x})
print(x[-2:-2:-1], y)
assert y.tolist() == [7]
