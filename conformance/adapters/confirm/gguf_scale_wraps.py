"""The exponent of a tiny block of MXFP4 wraps round, so its scale is ff and it is lost."""

import gguf
import numpy as np

kind = gguf.GGMLQuantizationType.MXFP4
block = gguf.quantize(np.resize(np.array([2**-126], np.float32), 32), kind)
x = gguf.dequantize(block, kind).tolist()
print(block[0], x[0])
assert (block[0], x[0]) == (0xFF, 0)
