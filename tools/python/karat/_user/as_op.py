"""A user's operation as a row of the table, for a Python kernel."""

import ctypes as c
from dataclasses import dataclass
from typing import Any

from karat import _native
from karat._ops import Op
from karat._user.operation import Operation, Param


@dataclass(frozen=True)
class _Slots:
    """Like karat._ops.Param. Parameters fill karat_params in order, in 8 bytes a number."""

    declared: Param
    first: int
    optional = True

    @property
    def name(self) -> str:
        return self.declared.name

    def get(self, call: _native.Call) -> Any:
        values = self.declared.values
        numbers = call.params[self.first : self.first + self.declared.slots]
        if isinstance(values[0], float):
            return c.c_double.from_buffer(c.c_int64(numbers[0])).value
        if isinstance(values[0], str):
            return values[numbers[0]]
        return tuple(numbers) if isinstance(values[0], tuple) else type(values[0])(numbers[0])

    def has_default(self, call: _native.Call) -> bool:
        return bool(self.get(call) == self.declared.values[0])


def as_op(operation: Operation) -> Op:
    params: list[Any] = []
    for each in operation.params:
        params.append(_Slots(each, sum(earlier.declared.slots for earlier in params)))
    inputs, outputs = tuple(operation.inputs), tuple(operation.outputs)
    return Op(
        _native.OP_NAMED,
        operation.name,
        tuple(params),
        inputs,
        outputs,
        len(inputs),
        len(outputs),
        False,
    )
