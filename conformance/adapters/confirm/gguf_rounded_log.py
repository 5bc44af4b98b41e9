"""A block of MXFP4 just below 2^16 gets the scale of one that reaches it: 2^14, not 2^13."""

import gguf
import numpy as np

kind = gguf.GGMLQuantizationType.MXFP4
block = gguf.quantize(np.resize(np.array([2**16 - 2**-8], np.float32), 32), kind)
x = gguf.dequantize(block, kind).tolist()
print(int(block[0]) - 127)
assert block[0] == 127 + 14
