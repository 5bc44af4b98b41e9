"""Slice rounds an output's extent to double precision."""

import numpy as np
import onnxruntime as ort
from onnx import parser

model = parser.parse_model("""
    <ir_version: 10, opset_import: ["": 22]>
    g (uint8[?, ?] x) => (uint8[?, ?] y)
    <int64[1] starts = {0}, int64[1] ends = {9223372036854775807},
     int64[1] axes = {0}, int64[1] steps = {1}> {
        y = Slice(x, starts, ends, axes, steps)
    }
""")
shapes = [
    ort.InferenceSession(model.SerializeToString())
    .run(None, {"x": np.empty((extent, 0), np.uint8)})[0]
    .shape
    for extent in (2**53 + 1, 2**63 - 1)
]
print(shapes)
assert shapes == [(2**53, 0), (0, 0)]
