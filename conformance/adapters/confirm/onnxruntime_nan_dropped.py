"""The maximum can pass over a NaN."""

import numpy as np
import onnxruntime as ort
from onnx import parser

model = parser.parse_model("""
    <ir_version: 10, opset_import: ["": 22]>
    g (float[?, ?, ?, ?] x) => (float[?, ?, ?, ?] y) {
        y = MaxPool<kernel_shape = [1, 2]>(x)
    }
""")
x = np.array([[[[np.nan, 1], [1, np.nan]]]], np.float32)
(y,) = ort.InferenceSession(model.SerializeToString()).run(None, {"x": x})
print(y.ravel())
assert 1 in y
