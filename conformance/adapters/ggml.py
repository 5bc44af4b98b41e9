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


def _load(name: str) -> c.CDLL:
    """Without the variable, the system's folders are searched."""
    return c.CDLL(str(Path(os.getenv("KARAT_GGML", ""), f"libggml-{name}.so")))


_base, _cpu = _load("base"), _load("cpu")
_base.ggml_version.restype = c.c_char_p
_base.ggml_get_type_traits.restype = c.POINTER(_Traits)
_cpu.ggml_get_type_traits_cpu.restype = c.POINTER(_CpuTraits)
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
