"""The norms refuse empty rows, and Attention refuses any empty input."""

import numpy as np
import onnxruntime as ort
from onnx import parser

for node in ("LayerNormalization(x, w)", "RMSNormalization(x, w)", "Attention(x, x, x)"):
    model = parser.parse_model(f"""
        <ir_version: 10, opset_import: ["": 24]>
        g (float[?, ?, ?, ?] x, float[?] w) => (y) {{ y = {node} }}
    """)
    feed = {"x": np.zeros((1, 1, 1, 0), np.float32), "w": np.zeros(0, np.float32)}
    try:
        ort.InferenceSession(model.SerializeToString()).run(None, feed)
    except Exception as refusal:
        print(refusal)
        assert "must be at least 1" in str(refusal) or "must be greater than 0" in str(refusal)
    else:
        raise SystemExit(f"{node} is accepted")
