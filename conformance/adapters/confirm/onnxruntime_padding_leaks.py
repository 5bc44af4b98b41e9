"""A NaN among the values past nonpad_kv_seqlen reaches the output."""

import numpy as np
import onnxruntime as ort
from onnx import parser

model = parser.parse_model("""
    <ir_version: 10, opset_import: ["": 24]>
    g (float[1, 1, 1, 1] q, float[1, 1, 2, 1] k, float[1, 1, 2, 1] v, int64[1] n) => (y) {
        y = Attention(q, k, v, "", "", "", n)
    }
""")
v = np.array([7, np.nan], np.float32).reshape(1, 1, 2, 1)
feed = {"q": np.zeros((1, 1, 1, 1), np.float32), "k": np.zeros_like(v), "v": v, "n": np.array([1])}
(y,) = ort.InferenceSession(model.SerializeToString()).run(None, feed)
print(y.item())
assert np.isnan(y.item())
