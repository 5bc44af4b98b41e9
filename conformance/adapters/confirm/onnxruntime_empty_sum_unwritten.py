"""With k = 0, MatMulInteger reports success and does not write its output."""

import numpy as np
import onnx
import onnxruntime

model = onnx.parser.parse_model("""
    <ir_version: 10, opset_import: ["": 21]>
    product (uint8[128, 0] a, int8[0, 128] b) => (int32[128, 128] y) { y = MatMulInteger(a, b) }
""")
session = onnxruntime.InferenceSession(model.SerializeToString())
output = np.full((128, 128), 7, "i4")
binding = session.io_binding()
binding.bind_cpu_input("a", np.zeros((128, 0), "u1"))
binding.bind_cpu_input("b", np.zeros((0, 128), "i1"))
binding.bind_ortvalue_output("y", onnxruntime.OrtValue.ortvalue_from_numpy(output))
session.run_with_iobinding(binding)

print(output[0, :4])
assert (output == 7).all()
