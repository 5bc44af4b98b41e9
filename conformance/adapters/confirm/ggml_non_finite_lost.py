"""A NaN in a block of MXFP4 comes back as 0."""

import ctypes as c
import os
from pathlib import Path

ggml = c.CDLL(str(Path(os.getenv("KARAT_GGML", ""), "libggml-base.so")))
x, block = (c.c_float * 32)(float("nan"), 6), (c.c_uint8 * 17)()
ggml.quantize_row_mxfp4_ref(x, block, c.c_int64(32))
ggml.dequantize_row_mxfp4(block, x, c.c_int64(32))
print(block[0], x[:2])
assert x[0] == 0
