"""The spec's types as NumPy's, and tensors as arrays. NumPy itself has no bf16 or f8."""

import ctypes as c
import math
from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import DTypeLike, NDArray

from karat import _native

Array = NDArray[Any]

TYPE_NAMES = _native.names(_native.library.dtype_names)

# With DLPack's code for each.
_EXTRA_TYPES = {
    "bf16": (ml_dtypes.bfloat16, 4),
    "f8_e4m3": (ml_dtypes.float8_e4m3fn, 10),
    "f8_e4m3fnuz": (ml_dtypes.float8_e4m3fnuz, 11),
    "f8_e5m2": (ml_dtypes.float8_e5m2, 12),
    "f8_e5m2fnuz": (ml_dtypes.float8_e5m2fnuz, 13),
    "f8_e8m0": (ml_dtypes.float8_e8m0fnu, 14),
}
_UNSIGNED_CODE = 1
_CODE_OFFSET = 20  # In a DLManagedTensor: after a pointer, the device's two words, and the rank.
_CPU = (1, 0)


def _numpy_type(name: str) -> np.dtype[Any]:
    if name in _EXTRA_TYPES:
        extra: np.dtype[Any] = np.dtype(_EXTRA_TYPES[name][0])
        return extra
    return np.dtype(name if name == "bool" else f"{name[0]}{int(name[1:]) // 8}")


_DTYPES = {name: _numpy_type(name) for name in TYPE_NAMES}
_NAMES = {each: name for name, each in _DTYPES.items()}


def dtype(name: str) -> np.dtype[Any]:
    """NumPy's type for one of the spec's names, such as "bf16"."""
    if name not in _DTYPES:
        raise ValueError(f"{name!r} is none of the spec's types: {', '.join(TYPE_NAMES)}")
    return _DTYPES[name]


def type_name(of: DTypeLike) -> str:
    """The spec's name for a NumPy type. One of the spec's names stands for itself."""
    if isinstance(of, str):
        # NumPy would take "i8" for 8 bytes, so its short names are not accepted.
        return of if of in _DTYPES else _NAMES.get(np.dtype(of) if len(of) > 3 else dtype(of), of)
    native = np.dtype(of).newbyteorder("=") if not np.dtype(of).isnative else np.dtype(of)
    if native not in _NAMES:
        raise TypeError(f"the spec has no type for {native}")
    return _NAMES[native]


_capsule_pointer = c.PYFUNCTYPE(c.c_void_p, c.py_object, c.c_char_p)(
    ("PyCapsule_GetPointer", c.pythonapi)
)


def _type_code(capsule: object) -> c.c_uint8:
    return c.c_uint8.from_address(_capsule_pointer(capsule, b"dltensor") + _CODE_OFFSET)


class _Exporter:
    def __init__(self, make_capsule: Callable[[], object]) -> None:
        self._make_capsule = make_capsule

    def __dlpack__(self, **_: object) -> Any:
        return self._make_capsule()

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CPU


def dlpack(array: Array) -> Any:
    """The same memory for any framework's `from_dlpack`, in bf16 and f8 too."""
    extra = _EXTRA_TYPES.get(type_name(array.dtype))

    def make_capsule() -> object:
        capsule = (array.view(f"u{array.itemsize}") if extra else array).__dlpack__()
        if extra:
            _type_code(capsule).value = extra[1]
        return capsule

    return _Exporter(make_capsule)


def as_array(tensor: Any) -> Array:
    """A NumPy or DLPack tensor, or anything that NumPy converts, in the machine's byte order."""
    if isinstance(tensor, np.ndarray) or not hasattr(tensor, "__dlpack__"):
        array = np.asarray(tensor)
        return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))
    if tensor.__dlpack_device__()[0] == _CPU[0]:
        capsule = tensor.__dlpack__()
    else:
        try:
            capsule = tensor.__dlpack__(dl_device=_CPU, copy=True)
        except (BufferError, RuntimeError, TypeError):
            # TensorFlow and older releases of PyTorch copy to the host only by their own means.
            return as_array(tensor.cpu() if hasattr(tensor, "cpu") else np.asarray(tensor))
    code = _type_code(capsule)
    extra = next((kind for kind, number in _EXTRA_TYPES.values() if number == code.value), None)
    if extra:
        code.value = _UNSIGNED_CODE
    array = np.from_dlpack(_Exporter(lambda: capsule))
    return array.view(extra) if extra else array


def view_of(tensor: _native.Tensor, strides: Any = None) -> Array:
    """An array on a tensor's own memory. `strides` is the call's pointer to them, if any."""
    kind, shape = _DTYPES[TYPE_NAMES[tensor.dtype]], tensor.shape.get()
    size = math.prod(shape) * kind.itemsize
    if size == 0:
        return np.empty(shape, kind)
    steps = [each * kind.itemsize for each in strides[: len(shape)]] if strides else None
    if steps:
        size = kind.itemsize + sum((n - 1) * step for n, step in zip(shape, steps, strict=True))
    memory = memoryview((c.c_char * size).from_address(tensor.data))
    return np.ndarray(shape, kind, memory, strides=steps)


def describe(tensor: _native.Tensor, array: Array) -> None:
    """Gives a tensor the array's type and shape."""
    tensor.dtype = TYPE_NAMES.index(type_name(array.dtype))
    tensor.shape.set(array.shape)
