"""With k = 0, mul_mat takes a new tensor for a transposed one, and aborts."""

import ctypes as c
import os
import signal
from pathlib import Path


class Arena(c.Structure):
    _fields_ = (("size", c.c_size_t), ("buffer", c.c_void_p), ("no_alloc", c.c_bool))


os.environ["GGML_NO_BACKTRACE"] = "1"
ggml = c.CDLL(str(Path(os.getenv("KARAT_GGML", ""), "libggml-base.so")))
ggml.ggml_init.restype = ggml.ggml_new_tensor_1d.restype = c.POINTER(c.c_char)
context = ggml.ggml_init(Arena(2**20, None, False))
empty = ggml.ggml_new_tensor_1d(context, 0, c.c_int64(0))
if os.fork() == 0:
    ggml.ggml_mul_mat(context, empty, empty)
    os._exit(0)
assert os.waitstatus_to_exitcode(os.wait()[1]) == -signal.SIGABRT
