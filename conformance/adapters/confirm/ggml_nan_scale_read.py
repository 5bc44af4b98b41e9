"""The scale that is a NaN is read as 2^128 in MXFP4, and as 0 in NVFP4."""

import ctypes as c
import os
from pathlib import Path

ggml = c.CDLL(str(Path(os.getenv("KARAT_GGML", ""), "libggml-base.so")))
mx, nv = (c.c_float * 32)(), (c.c_float * 64)()
ggml.dequantize_row_mxfp4(b"\xff" + b"\x11" * 16, mx, c.c_int64(32))  # Each code is 0.5.
ggml.dequantize_row_nvfp4(b"\x7f" * 4 + b"\x11" * 32, nv, c.c_int64(64))
print(mx[0], nv[0])
assert (mx[0], nv[0]) == (2**127, 0)
