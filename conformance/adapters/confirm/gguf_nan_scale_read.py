"""The scale that is a NaN is read as 2^128 in MXFP4, and as 0 in NVFP4."""

import gguf
import numpy as np

kinds = gguf.GGMLQuantizationType
mx = gguf.dequantize(np.array([0xFF] + [0x11] * 16, np.uint8), kinds.MXFP4)  # Each code is 0.5.
nv = gguf.dequantize(np.array([0x7F] * 4 + [0x11] * 32, np.uint8), kinds.NVFP4)
print(mx[0], nv[0])
assert (mx[0], nv[0]) == (2.0**127, 0)
