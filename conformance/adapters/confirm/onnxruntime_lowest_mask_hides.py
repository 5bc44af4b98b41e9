"""Attention takes the lowest finite number in a mask for -inf, if a query has only those."""

import numpy as np
import onnxruntime as ort
from onnx import parser

model = parser.parse_model("""
    <ir_version: 10, opset_import: ["": 24]>
    g (float16[1, 1, 1, 1] x, float16[1, 1] mask) => (y) {
        y = Attention(x, x, x, mask)
    }
""")
session = ort.InferenceSession(model.SerializeToString())
x = np.full((1, 1, 1, 1), 7, np.float16)
means = [
    session.run(None, {"x": x, "mask": np.full((1, 1), mask, np.float16)})[0].item()
    for mask in (-65472, -65504)
]
print(means)
assert means == [7, 0]
