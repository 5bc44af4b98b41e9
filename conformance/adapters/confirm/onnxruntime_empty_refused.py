"""A pool refuses an input without channels."""

import numpy as np
import onnxruntime as ort
from onnx import parser

model = parser.parse_model("""
    <ir_version: 10, opset_import: ["": 22]>
    g (float[?, ?, ?, ?] x) => (float[?, ?, ?, ?] y) {
        y = MaxPool<kernel_shape = [1, 1]>(x)
    }
""")
try:
    ort.InferenceSession(model.SerializeToString()).run(
        None, {"x": np.zeros((1, 0, 1, 1), np.float32)}
    )
except Exception as refusal:
    print(refusal)
    assert "Only N can be zero" in str(refusal)
else:
    raise SystemExit("it is accepted")
