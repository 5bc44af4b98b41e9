"""An element of MXFP4 that lies between two codes gets the smaller, not the even one."""

import ctypes as c
import os
from pathlib import Path

ggml = c.CDLL(str(Path(os.getenv("KARAT_GGML", ""), "libggml-base.so")))
x, block = (c.c_float * 32)(6, 0.75, 1.75, 3.5), (c.c_uint8 * 17)()
ggml.quantize_row_mxfp4_ref(x, block, c.c_int64(32))
ggml.dequantize_row_mxfp4(block, x, c.c_int64(32))
print(x[:4])
assert x[:4] == [6, 0.5, 1.5, 3]
