"""With saturate, ONNX's table makes an infinity 57344. A cast from E5M2 to itself keeps it."""

import numpy as np
import onnxruntime as ort
from onnx import parser

model = parser.parse_model("""
    <ir_version: 10, opset_import: ["": 22]>
    g (float[?] x) => (float[?] y) {
        infinite = Cast<to = 19, saturate = 0>(x)
        saturated = Cast<to = 19, saturate = 1>(infinite)
        y = Cast<to = 1>(saturated)
    }
""")
options = ort.SessionOptions()
options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
session = ort.InferenceSession(model.SerializeToString(), options)
(y,) = session.run(None, {"x": np.array([np.inf], np.float32)})
print(y)
assert y[0] == np.inf
