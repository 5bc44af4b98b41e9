"""From 64 queries on, a NaN among the scores is lost if only masked keys follow it in its tile."""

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


def first(tensor: Any) -> float:
    graph = ggml("new_graph", context)
    ggml("build_forward_expand", graph, tensor)
    library.ggml_graph_compute_with_ctx(context, graph, 1)
    return float(ggml("get_data", tensor)[0])


def attend_to_nan(queries: int) -> float:
    q, k, v = matrix(queries, 1), matrix(1, math.nan), matrix(1, 1)
    scale, max_bias, softcap = map(c.c_float, (1, 0, 0))
    return first(ggml("flash_attn_ext", context, q, k, v, None, scale, max_bias, softcap))


print(attend_to_nan(63), attend_to_nan(64))
assert math.isnan(attend_to_nan(63))
assert attend_to_nan(64) == 0
