"""ggml_gelu looks f32 up in a table of f16."""

import ctypes as c
import os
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
result = ggml("gelu", context, ggml("new_f32", context, c.c_float(2049 / 2048)))
graph = ggml("new_graph", context)
ggml("build_forward_expand", graph, result)
library.ggml_graph_compute_with_ctx(context, graph, 1)
print(ggml("get_data", result)[0], "and not 0.841721")
assert ggml("get_data", result)[0] == 1723 / 2048
