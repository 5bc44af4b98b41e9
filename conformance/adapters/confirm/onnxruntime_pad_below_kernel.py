"""A pad as large as the kernel is refused, though the dilated kernel is larger."""

import numpy as np
import onnxruntime as ort
from onnx import parser

model = parser.parse_model("""
    <ir_version: 10, opset_import: ["": 22]>
    g (float[?, ?, ?, ?] x) => (float[?, ?, ?, ?] y) {
        y = MaxPool<kernel_shape = [1, 2], dilations = [1, 2], pads = [0, 2, 0, 0]>(x)
    }
""")
try:
    ort.InferenceSession(model.SerializeToString()).run(
        None, {"x": np.zeros((1, 1, 1, 1), np.float32)}
    )
except Exception as refusal:
    print(refusal)
    assert "Pad should be smaller than kernel" in str(refusal)
else:
    raise SystemExit("it is accepted")
