"""ScatterND counts a negative index from the end, as ONNX specifies."""

import numpy as np
import onnxruntime as ort
from onnx import parser

model = parser.parse_model("""
    <ir_version: 10, opset_import: ["": 22]>
    g (int64[2] x) => (int64[2] y) <int64[1, 1] indices = {-1}, int64[1] values = {7}> {
        y = ScatterND(x, indices, values)
    }
""")
(y,) = ort.InferenceSession(model.SerializeToString()).run(None, {"x": np.array([0, 0])})
print(y)
assert y.tolist() == [0, 7]
