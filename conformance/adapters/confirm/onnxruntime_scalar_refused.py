"""Slice refuses a scalar, even with no ranges."""

import numpy as np
import onnxruntime as ort
from onnx import parser

model = parser.parse_model("""
    <ir_version: 10, opset_import: ["": 22]>
    g (float x) => (float y) <int64[0] none = {}> {
        y = Slice(x, none, none)
    }
""")
try:
    ort.InferenceSession(model.SerializeToString()).run(None, {"x": np.zeros((), np.float32)})
except Exception as refusal:
    print(refusal)
    assert "Cannot slice scalars" in str(refusal)
else:
    raise SystemExit("it is accepted")
