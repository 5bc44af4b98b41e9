"""A block of NVFP4 whose scale should be 256, which is the code 78, gets 448 and loses accuracy."""

import ctypes as c
import os
from pathlib import Path

ggml = c.CDLL(str(Path(os.getenv("KARAT_GGML", ""), "libggml-base.so")))
x, block = (c.c_float * 64)(6 * 256), (c.c_uint8 * 36)()
ggml.quantize_row_nvfp4_ref(x, block, c.c_int64(64))
ggml.dequantize_row_nvfp4(block, x, c.c_int64(64))
print(hex(block[0]), x[0])
assert (block[0], x[0]) == (0x7E, 3 * 448)
