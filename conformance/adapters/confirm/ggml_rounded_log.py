"""A block of MXFP4 just below 2^16 gets the scale of one that reaches it: 2^14, not 2^13."""

import ctypes as c
import os
from pathlib import Path

ggml = c.CDLL(str(Path(os.getenv("KARAT_GGML", ""), "libggml-base.so")))
x, block = (c.c_float * 32)(2**16 - 2**-8), (c.c_uint8 * 17)()
ggml.quantize_row_mxfp4_ref(x, block, c.c_int64(32))
ggml.dequantize_row_mxfp4(block, x, c.c_int64(32))
print(int(block[0]) - 127)
assert block[0] == 127 + 14
