"""mul_mat quantises f32 activations to q8_0, so that 0.25 beside 127 counts as 0."""

import ctypes as c
import os
from pathlib import Path


class Arena(c.Structure):
    _fields_ = (("size", c.c_size_t), ("buffer", c.c_void_p), ("no_alloc", c.c_bool))


ggml = c.CDLL(str(Path(os.getenv("KARAT_GGML", ""), "libggml-cpu.so")))
for name in ("init", "new_tensor_1d", "get_data", "mul_mat", "new_graph"):
    getattr(ggml, f"ggml_{name}").restype = c.POINTER(c.c_float)
context = ggml.ggml_init(Arena(2**20, None, False))
q8_0, f32 = (ggml.ggml_new_tensor_1d(context, each, c.c_int64(32)) for each in (8, 0))
c.memmove(ggml.ggml_get_data(q8_0), b"\x00\x3c" + b"\x01" * 32, 34)  # Ones, with the scale 1.
c.memmove(ggml.ggml_get_data(f32), (c.c_float * 32)(127, 0.25), 128)
product, graph = ggml.ggml_mul_mat(context, q8_0, f32), ggml.ggml_new_graph(context)
ggml.ggml_build_forward_expand(graph, product)
ggml.ggml_graph_compute_with_ctx(context, graph, 1)
print(ggml.ggml_get_data(product)[0])
assert ggml.ggml_get_data(product)[0] == 127
