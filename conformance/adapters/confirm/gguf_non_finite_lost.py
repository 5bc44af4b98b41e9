"""A NaN in a block of MXFP4 comes back as 0."""

import gguf
import numpy as np

kind = gguf.GGMLQuantizationType.MXFP4
block = gguf.quantize(np.resize(np.array([float("nan"), 6], np.float32), 32), kind)
x = gguf.dequantize(block, kind).tolist()
print(block[0], x[:2])
assert x[0] == 0
