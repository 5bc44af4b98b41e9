"""With an empty batch, or with a mask and no heads, flash_attn_ext divides by zero."""

import ctypes as c
import os
import signal
from pathlib import Path
from typing import Any


class Arena(c.Structure):
    _fields_ = (("size", c.c_size_t), ("buffer", c.c_void_p), ("no_alloc", c.c_bool))


def ggml(name: str, *arguments: Any) -> Any:
    function = getattr(library, f"ggml_{name}")
    function.restype = c.POINTER(c.c_float)
    return function(*arguments)


library = c.CDLL(str(Path(os.getenv("KARAT_GGML", ""), "libggml-cpu.so")))
library.ggml_cpu_init()
context = ggml("init", Arena(2**24, None, False))


def tensor(*extents: int, kind: int = 0) -> Any:
    return ggml("new_tensor_4d", context, kind, *map(c.c_int64, extents))


empty, one = tensor(1, 1, 1, 0), tensor(1, 1, 1, 1)
for inputs in (
    (empty, empty, empty, None),
    (tensor(1, 1, 0, 1), one, one, tensor(1, 1, 0, 1, kind=1)),
):
    if os.fork() == 0:
        means = ggml("flash_attn_ext", context, *inputs, *map(c.c_float, (1, 0, 0)))
        graph = ggml("new_graph", context)
        ggml("build_forward_expand", graph, means)
        library.ggml_graph_compute_with_ctx(context, graph, 1)
        os._exit(0)
    assert os.waitstatus_to_exitcode(os.wait()[1]) == -signal.SIGFPE
