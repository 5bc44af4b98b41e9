"""The structures of karat/port.h and karat/ops.h, and the library that native.c makes."""

import ctypes as c
from collections.abc import Sequence
from pathlib import Path

MAX_RANK = 64
MAX_TENSORS = 4
MAX_INPUTS = 8
TEXT_SIZE = 256
INTERFACE_VERSION = 1
OK, UNSUPPORTED, FAILED = range(3)
OP_NAMED = 2**31 - 1
COPY, VIEW_UNSTATED = -1, -2


class List(c.Structure):
    _fields_ = (("length", c.c_int64), ("at", c.c_int64 * MAX_RANK))

    def get(self) -> tuple[int, ...]:
        return tuple(self.at[: self.length])

    def set(self, values: Sequence[int]) -> None:
        self.length = len(values)
        self.at[: len(values)] = values


class Tensor(c.Structure):
    _fields_ = (
        ("dtype", c.c_int32),
        ("shape", List),
        ("data", c.c_void_p),
        ("buffer", c.c_void_p),
        ("offset", c.c_size_t),
    )


class Call(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("op", c.c_int32),
        ("params", c.c_int64 * 256),
        ("inputs", Tensor * MAX_TENSORS),
        ("outputs", Tensor * MAX_TENSORS),
        ("scratch", Tensor),
        ("error_index", c.c_int64),
        ("view", c.c_int64),
        ("path", c.c_char_p),
        ("note", c.c_char * TEXT_SIZE),
        ("threads", c.c_int32),
        ("thread_order", c.c_int32),
        ("timed", c.c_bool),
        ("seconds", c.c_double),
        ("more_inputs", Tensor * (MAX_INPUTS - MAX_TENSORS)),
        ("absent_inputs", c.c_uint64),
        ("input_strides", c.POINTER(c.c_int64) * MAX_INPUTS),
        ("output_strides", c.POINTER(c.c_int64) * MAX_TENSORS),
    )

    def input(self, index: int) -> Tensor:
        array = self.inputs if index < MAX_TENSORS else self.more_inputs
        tensor: Tensor = array[index % MAX_TENSORS]
        return tensor


class Device(c.Structure):
    _fields_ = (
        ("name", c.c_char * TEXT_SIZE),
        ("note", c.c_char * TEXT_SIZE),
        ("emulated", c.c_bool),
    )


Step = c.CFUNCTYPE(c.c_int32, c.POINTER(Call))
Opener = c.CFUNCTYPE(c.c_int32, c.POINTER(Device))
PortGetter = c.CFUNCTYPE(c.c_void_p)


class Kernel(c.Structure):
    _fields_ = (
        ("op", c.c_int32),
        ("level", c.c_int32),
        ("types", c.c_uint64),
        ("plan", Step),
        ("run", Step),
        ("scratch_bytes", c.c_void_p),
        ("alignment", c.c_uint32),
        ("overread_bytes", c.c_uint32),
        ("flushes_subnormals", c.c_bool),
        ("optional_outputs", c.c_bool),
        ("integer_bits", c.c_int64),
        ("strided", c.c_bool),
        ("in_place", c.c_bool),
        ("operand_bits", c.c_int64),
        ("accumulator_bits", c.c_int64),
        ("function_bits", c.c_int64),
        ("batch_invariant", c.c_bool),
        ("op_name", c.c_char_p),
    )


class Port(c.Structure):
    _fields_ = (
        ("interface_version", c.c_uint32),
        ("port_size", c.c_uint32),
        ("kernel_size", c.c_uint32),
        ("kernel_count", c.c_uint32),
        ("kernels", c.POINTER(Kernel)),
        ("name", c.c_char_p),
        ("open", Opener),
        ("close", c.c_void_p),
        ("memory", c.c_void_p),
    )


class ParamInfo(c.Structure):
    _fields_ = (
        ("name", c.c_char_p),
        ("offset", c.c_size_t),
        ("kind", c.c_int),
        ("length", c.c_int),
        ("choices", c.POINTER(c.c_char_p)),
        ("optional", c.c_bool),
        ("fallback", c.c_int64),
        ("implied", Step),
        ("names_type", c.c_bool),
    )


class OpInfo(c.Structure):
    _fields_ = (
        ("name", c.c_char_p),
        ("family", c.c_int),
        ("param_count", c.c_int),
        ("input_count", c.c_int),
        ("output_count", c.c_int),
        ("required_outputs", c.c_int),
        ("type_input", c.c_int),
        ("may_view", c.c_bool),
        ("moves_data", c.c_bool),
        ("in_place", c.c_bool),
        ("optional_inputs", c.c_int),
        ("params", c.POINTER(ParamInfo)),
        ("inputs", c.c_char_p * MAX_INPUTS),
        ("outputs", c.c_char_p * MAX_TENSORS),
        ("plan", c.c_void_p),
    )


class StatusInfo(c.Structure):
    _fields_ = (("name", c.c_char_p), ("index_name", c.c_char_p))


class _Library(c.Structure):
    _fields_ = (
        ("sizes", c.c_size_t * 3),
        ("op_count", c.c_size_t),
        ("status_count", c.c_size_t),
        ("ops", c.POINTER(OpInfo)),
        ("statuses", c.POINTER(StatusInfo)),
        ("dtype_names", c.POINTER(c.c_char_p)),
        ("call_init", c.CFUNCTYPE(None, c.POINTER(Call), c.c_int32)),
        ("param_reset", c.CFUNCTYPE(None, c.POINTER(Call), c.POINTER(ParamInfo))),
        ("plan", Step),
        ("screen", Step),
        ("run", Step),
        ("serve", c.CFUNCTYPE(None, PortGetter, c.c_char_p)),
        ("restate_outputs", c.CFUNCTYPE(None)),
        ("is_earlier_call", c.CFUNCTYPE(c.c_bool)),
    )


library = _Library.in_dll(
    c.CDLL(str(Path(__file__).absolute().with_name("libkarat.so"))), "karat_python"
)
if list(library.sizes) != [c.sizeof(each) for each in (Call, Kernel, Port)]:
    raise ImportError("libkarat.so is from another release of Karat")


def names(array: "c._Pointer[c.c_char_p]") -> tuple[str, ...]:
    """The strings of an array that ends with NULL."""
    found: list[str] = []
    while name := array[len(found)]:
        found.append(name.decode())
    return tuple(found)


def text(value: str) -> bytes:
    """As much as fits a note or a name."""
    return value.encode(errors="replace")[: TEXT_SIZE - 1]
