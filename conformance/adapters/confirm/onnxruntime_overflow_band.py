"""Without saturate, ONNX's table gives a NaN for each overflow of E4M3, and an infinity in E5M2."""

import numpy as np
import onnxruntime as ort
from onnx import parser

model = parser.parse_model("""
    <ir_version: 10, opset_import: ["": 22]>
    g (float[?] a, float[?] b) => (float[?] y, float[?] z) {
        e4m3 = Cast<to = 17, saturate = 0>(a)
        e5m2 = Cast<to = 19, saturate = 0>(b)
        y = Cast<to = 1>(e4m3)
        z = Cast<to = 1>(e5m2)
    }
""")
feed = {"a": np.array([479, 480, 496], np.float32), "b": np.array([61440, 65536], np.float32)}
y, z = ort.InferenceSession(model.SerializeToString()).run(None, feed)
print(y, z)
np.testing.assert_array_equal(y, [np.nan, 448, np.nan])
np.testing.assert_array_equal(z, [np.nan, np.inf])
