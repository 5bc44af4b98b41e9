"""The exponent of a tiny block of MXFP4 wraps round, so its scale is ff and it is lost."""

import ctypes as c
import os
from pathlib import Path

ggml = c.CDLL(str(Path(os.getenv("KARAT_GGML", ""), "libggml-base.so")))
x, block = (c.c_float * 32)(2**-126), (c.c_uint8 * 17)()
ggml.quantize_row_mxfp4_ref(x, block, c.c_int64(32))
ggml.dequantize_row_mxfp4(block, x, c.c_int64(32))
print(block[0], x[0])
assert (block[0], x[0]) == (0xFF, 0)
