"""The table of operations, as the C library has it, and a call's parameters as Python values."""

import ctypes as c
import operator
from dataclasses import dataclass
from typing import Any

from karat import _native
from karat._arrays import type_name
from karat._native import Call, library

_INT, _ARRAY, _LIST, _BOOL, _CHOICE, _REAL = range(6)


def _int64(name: str, value: Any) -> int:
    number = operator.index(value)
    if not -(2**63) <= number < 2**63:
        raise OverflowError(f"{name} has {number}, which does not fit 64 bits")
    return number


class Param:
    """One parameter: a number, a tuple of integers, a truth value, or one of some names."""

    def __init__(self, info: _native.ParamInfo) -> None:
        self._info, self._kind = info, info.kind
        self._offset: int = Call.params.offset + info.offset
        self._choices = _native.names(info.choices) if info.kind == _CHOICE else ()
        stored: list[Any] = [c.c_int64, c.c_int64 * info.length, _native.List, c.c_bool, c.c_int32]
        self._stored = [*stored, c.c_double][info.kind]
        self.name: str = info.name.decode()
        self.optional: bool = info.optional

    def get(self, call: Call) -> Any:
        stored = self._stored.from_buffer(call, self._offset)
        if self._kind in (_ARRAY, _LIST):
            return stored.get() if self._kind == _LIST else tuple(stored)
        return self._choices[stored.value] if self._choices else stored.value

    def set(self, call: Call, value: Any) -> None:
        stored = self._stored.from_buffer(call, self._offset)
        if self._kind == _CHOICE:
            name = type_name(value) if self.name == "dtype" else value
            if name not in self._choices:
                raise ValueError(f"{self.name} is {name!r}, and not one of {self._choices}")
            stored.value = self._choices.index(name)
        elif self._kind == _REAL:
            stored.value = float(value)
        elif self._kind in (_INT, _BOOL):
            stored.value = _int64(self.name, value) if self._kind == _INT else bool(value)
        else:
            self._set_numbers(stored, value)

    def _set_numbers(self, stored: Any, value: Any) -> None:
        length = self._info.length if self._kind == _ARRAY else None
        listed = value if hasattr(value, "__iter__") else [value] * (length or 1)
        numbers = [_int64(self.name, each) for each in listed]
        if length not in (None, len(numbers)) or len(numbers) > _native.MAX_RANK:
            wanted = length or f"at most {_native.MAX_RANK}"
            raise ValueError(f"{self.name} takes {wanted} integers, not {len(numbers)}")
        if length:
            stored[:] = numbers
        else:
            stored.set(numbers)

    def reset(self, call: Call) -> None:
        library.param_reset(call, self._info)

    def has_default(self, call: Call) -> bool:
        value = self.get(call)
        if self._kind == _LIST:  # `order`: 0, 1, 2 and so on, for each entry of `shape`.
            return bool(value == tuple(range(len(OPS_BY_NUMBER[call.op].params[0].get(call)))))
        fallback = self._info.implied(call) if self._info.implied else self._info.fallback
        if self._kind == _ARRAY:
            return set(value) == {fallback}
        return bool(value == (self._choices[fallback] if self._choices else fallback))


@dataclass(frozen=True)
class Op:
    """A row of the table. Inputs and outputs after the required ones are optional."""

    number: int
    name: str
    params: tuple[Param, ...]
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    required_inputs: int
    required_outputs: int
    may_view: bool


OPS_BY_NUMBER = [
    Op(
        number,
        info.name.decode(),
        tuple(Param(info.params[i]) for i in range(info.param_count)),
        tuple(name.decode() for name in info.inputs[: info.input_count]),
        tuple(name.decode() for name in info.outputs[: info.output_count]),
        info.input_count - info.optional_inputs,
        info.required_outputs,
        info.may_view,
    )
    for number, info in enumerate(library.ops[: library.op_count])
]
OPS = {op.name: op for op in OPS_BY_NUMBER}


def op_named(name: str) -> Op:
    """Or an error that lists the operations."""
    if name not in OPS:
        raise ValueError(f"{name!r} is none of the operations: {', '.join(OPS)}")
    return OPS[name]


def new_call(op: Op, params: dict[str, Any], first_type: int = 0) -> Call:
    """A call with these parameters. One that is missing or None gets its default.

    That of `dtype` follows from the type of the first input.
    """
    if unknown := params.keys() - {param.name for param in op.params}:
        raise TypeError(f"{op.name} has no parameter {', '.join(sorted(unknown))}")
    call = Call()
    library.call_init(call, op.number)
    call.inputs[0].dtype = first_type
    for param in op.params:
        if params.get(param.name) is not None:
            param.set(call, params[param.name])
        elif param.optional:
            param.reset(call)
        else:
            raise TypeError(f"{op.name} needs the parameter {param.name}")
    return call
