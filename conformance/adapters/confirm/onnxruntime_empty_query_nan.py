"""GroupQueryAttention gives NaNs for a query whose keys are all masked."""

import numpy as np
import onnxruntime as ort
from onnx import parser

model = parser.parse_model("""
    <ir_version: 10, opset_import: ["": 22, "com.microsoft": 1]>
    g (float[1, 1, 8] x, float[1, 1, 1, 1] mask) => (y) <int32[1] last = {0}, int32 total = {1}> {
        y, k, v = com.microsoft.GroupQueryAttention<num_heads = 1, kv_num_heads = 1>(
            x, x, x, "", "", last, total, "", "", "", mask
        )
    }
""")
feed = {"x": np.ones((1, 1, 8), np.float32), "mask": np.full((1, 1, 1, 1), -np.inf, np.float32)}
(y,) = ort.InferenceSession(model.SerializeToString()).run(None, feed)
print(y)
assert np.isnan(y).all()
