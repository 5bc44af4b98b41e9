"""ggml through ctypes: its conversions, and graphs on its CPU backend."""

import ctypes as c
import os
from pathlib import Path
from typing import Any, Self

import numpy as np

import karat

_Convert = c.CFUNCTYPE(None, c.c_void_p, c.c_void_p, c.c_int64)  # From, to, and how many elements.
NUMBERS = {"f32": 0, "f16": 1, "bf16": 30}  # Their numbers among ggml's types.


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
_cpu.ggml_cpu_init()

_SIMD = [name for name in ("avx512", "avx2", "neon") if getattr(_cpu, f"ggml_cpu_has_{name}")()]
DEVICE = f"CPU, ggml {_base.ggml_version().decode()}, {_SIMD[0] if _SIMD else 'scalar'} build"


def to_float(number: int, rows: Any) -> Any:
    """Rows of one of ggml's types, as f32."""
    traits = _base.ggml_get_type_traits(number).contents
    rows = np.require(rows, requirements=["C", "A"])
    width = rows.shape[1] * rows.itemsize // traits.size * traits.elements
    values = np.empty((len(rows), width), np.float32)
    karat.timed(traits.to_float, rows.ctypes.data, values.ctypes.data, values.size)
    return values


def from_float(number: int, values: Any) -> Any:
    """The reverse, as bytes. This is the backend's function, so it has SIMD if the build does."""
    traits = _base.ggml_get_type_traits(number).contents
    rows = np.empty((len(values), values.shape[1] // traits.elements * traits.size), np.uint8)
    convert = _cpu.ggml_get_type_traits_cpu(number).contents.from_float
    values = np.require(values, np.float32, ["C", "A"])
    karat.timed(convert, values.ctypes.data, rows.ctypes.data, values.size)
    return rows


def widened(rows: Any) -> Any:
    name = karat.type_name(rows.dtype)
    return rows if name == "f32" else to_float(NUMBERS[name], rows)


def narrowed(values: Any, dtype: str) -> Any:
    if dtype == "f32":
        return values
    return from_float(NUMBERS[dtype], values).view(karat.dtype(dtype))


def call(name: str, *arguments: Any) -> Any:
    """The function ggml_NAME, whose result is taken for a pointer. A float goes as a C float."""
    function = getattr(_base, f"ggml_{name}")
    function.restype = c.POINTER(c.c_char)
    return function(*(c.c_float(each) if isinstance(each, float) else each for each in arguments))


class Graph:
    """A context with room for `size` bytes of tensors and work space, and a little more."""

    def __init__(self, size: int) -> None:
        # A graph that is timed runs twice, and takes its work space each time.
        self._context = call("init", _Arena(2 * size + 2**22, None, False))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        call("free", self._context)

    def node(self, name: str, *arguments: Any) -> Any:
        return call(name, self._context, *arguments)

    def blocks(self, number: int, array: Any, width: int) -> Any:
        """A copy as one of ggml's types, in which the last axis holds `width` elements."""
        dense = np.array(array, order="C", copy=None, ndmin=4)
        tensor = self.node("new_tensor_4d", number, *map(c.c_int64, (width, *dense.shape[2::-1])))
        c.memmove(call("get_data", tensor), dense.ctypes.data, dense.nbytes)
        return tensor

    def tensor(self, array: Any) -> Any:
        """A copy of an array of floats, whose rank is from 1 to 4."""
        return self.blocks(NUMBERS[karat.type_name(array.dtype)], array, array.shape[-1])

    def compute(self, tensor: Any, shape: tuple[int, ...], dtype: Any, threads: int) -> Any:
        graph = self.node("new_graph")
        call("build_forward_expand", graph, tensor)
        compute = _cpu.ggml_graph_compute_with_ctx
        if status := karat.timed(compute, self._context, graph, threads or 1):
            raise RuntimeError(f"ggml's status is {status}")
        result = np.empty(shape, dtype)
        c.memmove(result.ctypes.data, call("get_data", tensor), result.nbytes)
        return result
