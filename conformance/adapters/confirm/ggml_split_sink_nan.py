"""A sink of -inf gives NaNs if threads split the keys, and the first split is all masked."""

import ctypes as c
import math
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


def matrix(rows: int, value: float, columns: int = 64) -> Any:
    return ggml(
        "set_f32",
        ggml("new_tensor_2d", context, 0, c.c_int64(columns), c.c_int64(rows)),
        c.c_float(value),
    )


def first(tensor: Any, threads: int) -> float:
    graph = ggml("new_graph", context)
    ggml("build_forward_expand", graph, tensor)
    library.ggml_graph_compute_with_ctx(context, graph, threads)
    return float(ggml("get_data", tensor)[0])


mask = ggml("set_f32", ggml("new_tensor_1d", context, 1, c.c_int64(512)), c.c_float(-math.inf))
library.ggml_set_f32_1d(mask, 511, c.c_float(0))
arguments = (matrix(1, 0), matrix(512, 0), matrix(512, 1), mask, *map(c.c_float, (1, 0, 0)))
sunk = ggml("flash_attn_ext", context, *arguments)
ggml("flash_attn_ext_add_sinks", sunk, matrix(1, -math.inf, columns=1))
alone, split = first(sunk, 1), first(sunk, 2)
print(alone, split)
assert alone == 1
assert math.isnan(split)
