"""An element of MXFP4 that lies between two codes gets the smaller, not the even one."""

import gguf
import numpy as np

kind = gguf.GGMLQuantizationType.MXFP4
block = gguf.quantize(np.resize(np.array([6, 0.75, 1.75, 3.5], np.float32), 32), kind)
x = gguf.dequantize(block, kind).tolist()
print(x[:4])
assert x[:4] == [6, 0.5, 1.5, 3]
