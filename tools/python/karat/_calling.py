"""Runs one call on the C reference."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from karat import _native
from karat._arrays import TYPE_NAMES, Array, as_array, describe, dtype, type_name
from karat._errors import error_of
from karat._native import library
from karat._ops import new_call, op_named


def _check(status: int, call: _native.Call) -> None:
    if status == _native.FAILED:
        raise MemoryError(call.note.decode())
    if status != _native.OK:
        raise error_of(status, call.note, call.error_index)


def compute(
    op: str, inputs: Sequence[Any], params: dict[str, Any], optional_outputs: bool = False
) -> tuple[Array, ...]:
    """The outputs of the operation of that name, in the spec's order.

    An optional input may be None, or be missing at the end.
    """
    row = op_named(op)
    if not row.required_inputs <= len(inputs) <= len(row.inputs):
        raise TypeError(f"{op} takes the inputs {', '.join(row.inputs)}")
    arrays = {
        index: np.require(as_array(each), requirements=["C", "A"])
        for index, each in enumerate(inputs)
        if each is not None or index < row.required_inputs
    }
    call = new_call(row, params, TYPE_NAMES.index(type_name(arrays[0].dtype)))
    call.absent_inputs = sum(1 << index for index in range(len(row.inputs)) if index not in arrays)
    for index, array in arrays.items():
        describe(call.input(index), array)
        call.input(index).data = array.ctypes.data
    _check(library.plan(call), call)
    _check(library.screen(call), call)  # Before an output of any size is allocated.

    wanted = call.outputs[: len(row.outputs) if optional_outputs else row.required_outputs]
    outputs = tuple(np.empty(each.shape.get(), dtype(TYPE_NAMES[each.dtype])) for each in wanted)
    for tensor, array in zip(wanted, outputs, strict=True):
        tensor.data = array.ctypes.data
    _check(library.run(call), call)
    return outputs
