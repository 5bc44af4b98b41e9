"""The maximum of -inf is the lowest finite number."""

import numpy as np
import onnxruntime as ort
from onnx import parser

model = parser.parse_model("""
    <ir_version: 10, opset_import: ["": 22]>
    g (float[?, ?, ?, ?] x) => (float[?, ?, ?, ?] y) {
        y = MaxPool<kernel_shape = [1, 2]>(x)
    }
""")
x = np.full((1, 1, 1, 2), -np.inf, np.float32)
(y,) = ort.InferenceSession(model.SerializeToString()).run(None, {"x": x})
print(y.item())
assert y.item() == np.finfo(np.float32).min
