"""ggml's CPU backend as a port. $KARAT_GGML is the folder that has its shared libraries."""

import ctypes as c
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import karat

if TYPE_CHECKING:
    from conformance.adapters import ggml_blocks
else:
    import ggml_blocks

_Convert = c.CFUNCTYPE(None, c.c_void_p, c.c_void_p, c.c_int64)  # From, to, and how many elements.
_HALVES = {"f16": 1, "bf16": 30}  # Their numbers among ggml's types.


class _Traits(c.Structure):
    _fields_ = (
        ("name", c.c_char_p),
        ("elements", c.c_int64),
        ("interleaved", c.c_int64),
        ("size", c.c_size_t),
        ("is_quantized", c.c_bool),
        ("to_float", _Convert),
    )


class _CpuTraits(c.Structure):
    _fields_ = (("from_float", _Convert),)


class _Arena(c.Structure):
    _fields_ = (("size", c.c_size_t), ("buffer", c.c_void_p), ("no_alloc", c.c_bool))


def _load(name: str) -> c.CDLL:
    """Without the variable, the system's folders are searched."""
    return c.CDLL(str(Path(os.getenv("KARAT_GGML", ""), f"libggml-{name}.so")))


os.environ.setdefault("GGML_NO_BACKTRACE", "1")  # Or it starts a debugger at each abort.
_base, _cpu = _load("base"), _load("cpu")
_base.ggml_version.restype = c.c_char_p
_base.ggml_get_type_traits.restype = c.POINTER(_Traits)
_cpu.ggml_get_type_traits_cpu.restype = c.POINTER(_CpuTraits)
for _name in ("init", "new_tensor_4d", "get_data", "mul_mat", "new_graph"):
    getattr(_base, f"ggml_{_name}").restype = c.POINTER(c.c_char)
_cpu.ggml_cpu_init()

_SIMD = [name for name in ("avx512", "avx2", "neon") if getattr(_cpu, f"ggml_cpu_has_{name}")()]
DEVICE = f"CPU, ggml {_base.ggml_version().decode()}, {_SIMD[0] if _SIMD else 'scalar'} build"


def _to_float(number: int, rows: Any) -> Any:
    """Rows of one of ggml's types, as f32."""
    traits = _base.ggml_get_type_traits(number).contents
    rows = np.require(rows, requirements=["C", "A"])
    width = rows.shape[1] * rows.itemsize // traits.size * traits.elements
    values = np.empty((len(rows), width), np.float32)
    traits.to_float(rows.ctypes.data, values.ctypes.data, values.size)
    return values


def _from_float(number: int, values: Any) -> Any:
    """The reverse, as bytes. This is the backend's function, so it has SIMD if the build does."""
    traits = _base.ggml_get_type_traits(number).contents
    rows = np.empty((len(values), values.shape[1] // traits.elements * traits.size), np.uint8)
    convert = _cpu.ggml_get_type_traits_cpu(number).contents.from_float
    values = np.require(values, np.float32, ["C", "A"])
    convert(values.ctypes.data, rows.ctypes.data, values.size)
    return rows


def _widened(rows: Any) -> Any:
    name = karat.type_name(rows.dtype)
    return rows if name == "f32" else _to_float(_HALVES[name], rows)


def _narrowed(values: Any, dtype: str) -> Any:
    if dtype == "f32":
        return values
    return _from_float(_HALVES[dtype], values).view(karat.dtype(dtype))


@karat.kernel
def quantize(input: Any, format: str) -> Any:
    layout = ggml_blocks.layout_of(format)
    rows = _from_float(layout.number, ggml_blocks.padded(_widened(input), layout.elements))
    return ggml_blocks.unpack(layout, rows, input.shape[1])


@karat.kernel
def dequantize(input: Any, scales: Any, format: str, dtype: str) -> Any:
    layout = ggml_blocks.layout_of(format)
    values = _to_float(layout.number, ggml_blocks.pack(layout, input, scales))
    return _narrowed(values[:, : scales.shape[1] * layout.length], dtype)


def _mul_mat(weights: tuple[int, Any], rows: tuple[int, Any], k: int, threads: int) -> Any:
    """Each side is one of ggml's types, and [i, j, lines, any] that has k elements in a line."""
    shape = (*rows[1].shape[:3], weights[1].shape[2])
    result = np.empty(shape, np.float32)
    # It also takes its work space from here, for the rows in the type that it multiplies.
    size = weights[1].nbytes + 2 * rows[1].nbytes + result.nbytes + 2**20
    context = _base.ggml_init(_Arena(size, None, False))
    try:
        tensors = []
        for number, array in (weights, rows):
            extents = map(c.c_int64, (k, *array.shape[2::-1]))
            tensors.append(_base.ggml_new_tensor_4d(context, number, *extents))
            dense = np.ascontiguousarray(array)
            c.memmove(_base.ggml_get_data(tensors[-1]), dense.ctypes.data, dense.nbytes)
        product, graph = _base.ggml_mul_mat(context, *tensors), _base.ggml_new_graph(context)
        _base.ggml_build_forward_expand(graph, product)
        if status := _cpu.ggml_graph_compute_with_ctx(context, graph, threads or 1):
            raise RuntimeError(f"ggml's status is {status}")
        c.memmove(result.ctypes.data, _base.ggml_get_data(product), result.nbytes)
    finally:
        _base.ggml_free(context)
    return result


@karat.kernel(types="f32 f16 bf16")
def matmul(a: Any, b: Any, transpose_a: bool, transpose_b: bool, dtype: str, threads: int) -> Any:
    rank = max(a.ndim, b.ndim)
    if rank > 4:
        raise karat.Unsupported("a tensor has at most four dimensions")
    rows = np.array(a.swapaxes(-1, -2) if transpose_a else a, ndmin=4)
    columns = np.array(b if transpose_b else b.swapaxes(-1, -2), ndmin=4)
    if any(n not in (1, m) for m, n in zip(rows.shape[:2], columns.shape[:2], strict=True)):
        raise karat.Unsupported("only b is broadcast")
    number = _HALVES.get(karat.type_name(a.dtype), 0)
    sums = _mul_mat((number, columns), (number, rows), rows.shape[3], threads)
    return _narrowed(sums.reshape(1, -1), dtype).reshape(sums.shape[-rank:])


@karat.kernel(types="f32 f16 bf16 i8")
def quantized_matmul(
    a: Any, b: Any, b_scales: Any, a_scales: Any = None, *, format: str, dtype: str, threads: int
) -> Any:
    layout, q8_0 = ggml_blocks.layout_of(format), ggml_blocks.layout_of("q8_0")
    if a.shape[1] % layout.elements:
        raise karat.Unsupported(f"a row of {format} is a multiple of {layout.elements}")
    number = 0 if a_scales is None else q8_0.number
    rows = _widened(a) if a_scales is None else ggml_blocks.pack(q8_0, a, a_scales)
    weights = ggml_blocks.pack(layout, b, b_scales)
    sums = _mul_mat(
        (layout.number, weights[None, None]), (number, rows[None, None]), a.shape[1], threads
    )
    return _narrowed(sums[0, 0], dtype)
