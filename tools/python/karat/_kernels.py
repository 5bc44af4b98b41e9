"""A Python function as a kernel: what it declares, and how it is called."""

import inspect
import traceback
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar, overload

import numpy as np

from karat import _native
from karat._arrays import TYPE_NAMES, Array, as_array, describe, dtype, type_name, view_of
from karat._errors import KINDS, Error, Unsupported
from karat._native import Call, library
from karat._ops import OPS, Op, op_named
from karat._timing import run_on_the_clock
from karat._user.as_op import as_op
from karat._user.operation import PREFIX, Operation, operation_named

Function = TypeVar("Function", bound=Callable[..., Any])

DECLARATIONS = "karat_declarations"  # The attribute in which a function keeps them.
_EXTRAS = ("out", "optional_outputs", "threads")
_LEVELS = ("bounded", "exact")
_FRAMES_SHOWN = 6


@dataclass(frozen=True)
class Declaration:
    """What `kernel` was given."""

    op: str
    types: tuple[str, ...] = ()
    level: str = "bounded"
    plans: bool = False
    views: bool = False
    flushes_subnormals: bool = False
    alignment: int = 0
    overread_bytes: int = 0
    integer_bits: int = 64
    strided: bool = False
    in_place: bool = False
    operand_bits: int = 0
    accumulator_bits: int = 0
    function_bits: int = 0
    batch_invariant: bool = False
    operation: Operation | None = None  # If it is a user's own.


@overload
def kernel(function: Function, /) -> Function: ...


@overload
def kernel(
    *,
    op: str | Operation | None = None,
    types: Iterable[Any] = (),
    level: Literal["bounded", "exact"] = "bounded",
    plans: bool = False,
    views: bool = False,
    flushes_subnormals: bool = False,
    alignment: int = 0,
    overread_bytes: int = 0,
    integer_bits: Literal[32, 64] = 64,
    strided: bool = False,
    in_place: bool = False,
    operand_bits: int = 0,
    accumulator_bits: int = 0,
    function_bits: int = 0,
    batch_invariant: bool = False,
) -> Callable[[Function], Function]: ...


def kernel(
    function: Any = None,
    /,
    *,
    op: str | Operation | None = None,
    types: Iterable[Any] = (),
    **claims: Any,
) -> Any:
    """Makes a function a kernel, and declares more about it. It may be applied several times.

    docs/python.md describes the arguments.
    """
    names = tuple(map(type_name, types.split() if isinstance(types, str) else types))
    for name in names:
        dtype(name)
    claimed = Declaration("", names, **claims)
    if claimed.level not in _LEVELS:
        raise ValueError(f"level is 'bounded' or 'exact', not {claimed.level!r}")

    def declare(function: Function) -> Function:
        named = op or function.__name__
        if isinstance(named, str) and named not in OPS:
            named = operation_named(named) or named
        if isinstance(named, Operation):
            _check_types(names, named)
            declared = replace(claimed, op=named.name, operation=named)
        elif not isinstance(named, str):
            raise TypeError("`op` is an operation's name, or a formula under @karat.operation")
        elif named.startswith(PREFIX):
            raise ValueError(f"{named} is not defined here: import its formula first")
        else:
            declared = replace(claimed, op=op_named(named).name)
        setattr(function, DECLARATIONS, (declared, *getattr(function, DECLARATIONS, ())))
        return function

    return declare(function) if function else declare


def _check_types(names: tuple[str, ...], operation: Operation) -> None:
    """A kernel's type that has no cases would go untested without a word."""
    if others := [name for name in names if name not in operation.types]:
        raise ValueError(f"{operation.name} lacks the type {others[0]}: add it to its own `types`")


def _keywords(op: Op, function: Callable[..., Any]) -> set[str]:
    """What the function takes after the required inputs. `**params` takes every parameter."""
    signature = inspect.signature(function)
    known = {param.name for param in op.params}
    named = {*known, *_EXTRAS, *op.inputs[op.required_inputs :]}
    taken = named.intersection(signature.parameters)
    if any(each.kind == each.VAR_KEYWORD for each in signature.parameters.values()):
        taken |= known
    try:
        signature.bind(*op.inputs[: op.required_inputs], **dict.fromkeys(taken))
    except TypeError as cause:
        expected = ", ".join([*op.inputs, *(param.name for param in op.params)])
        raise TypeError(f"{op.name} is called as ({expected}), but: {cause}") from None
    return taken


class PythonKernel:
    """`native` is for the worker, and lives as long as this does."""

    def __init__(self, function: Callable[..., Any], declared: Declaration) -> None:
        self._function, self._declared = function, declared
        self._op = op = as_op(declared.operation) if declared.operation else op_named(declared.op)
        self._taken = _keywords(op, function)
        self._sound = True
        self.native = _native.Kernel(
            op=op.number,
            op_name=op.name.encode(),
            level=_LEVELS.index(declared.level),
            types=sum(1 << TYPE_NAMES.index(name) for name in set(declared.types)),
            plan=_native.Step(self._plan) if declared.plans else _native.Step(),
            run=_native.Step(self._run),
            alignment=declared.alignment,
            overread_bytes=declared.overread_bytes,
            flushes_subnormals=declared.flushes_subnormals,
            optional_outputs="optional_outputs" in self._taken,
            integer_bits=declared.integer_bits,
            strided=declared.strided,
            in_place=declared.in_place,
            operand_bits=declared.operand_bits,
            accumulator_bits=declared.accumulator_bits,
            function_bits=declared.function_bits,
            batch_invariant=declared.batch_invariant,
        )

    def _plan(self, pointer: Any) -> int:
        """A function finds shapes and errors only when it runs, so every call gets that far."""
        call = pointer.contents
        self._sound = library.plan(call) == _native.OK
        for output in () if self._sound else call.outputs:
            output.shape.set([0])
        call.view, call.note = _native.VIEW_UNSTATED, b""
        return _native.OK

    def _run(self, pointer: Any) -> int:
        call = pointer.contents
        try:
            self._call(call)
        except (Unsupported, NotImplementedError) as reason:
            call.note = _native.text(str(reason))
            return _native.UNSUPPORTED
        except Error as error:
            call.note, call.error_index = _native.text(error.note), error.index or 0
            return KINDS[error.kind][0]
        except BaseException as fault:  # Even SystemExit must not unwind into the worker.
            call.note = _native.text(f"{type(fault).__name__}: {fault}".splitlines()[0])
            if not library.is_earlier_call():
                _print_traceback(fault)
            return _native.FAILED
        return _native.OK

    def _arguments(self, call: Call, wanted: list[_native.Tensor]) -> dict[str, Any]:
        arguments: dict[str, Any] = {}
        for param in self._op.params:
            if param.name in self._taken:
                arguments[param.name] = param.get(call)
            elif param.optional and not param.has_default(call):
                raise Unsupported(f"the function does not take `{param.name}`")
        for index, name in enumerate(self._op.inputs):
            if index < self._op.required_inputs:
                continue
            absent = call.absent_inputs >> index & 1
            if name in self._taken:
                arguments[name] = None if absent else _input(call, index)
            elif not absent:
                raise Unsupported(f"the function does not take `{name}`")
        if "optional_outputs" in self._taken:
            arguments["optional_outputs"] = len(wanted) > self._op.required_outputs
        if "threads" in self._taken:
            arguments["threads"] = call.threads
        if "out" in self._taken:
            outputs = tuple(map(view_of, wanted, call.output_strides))
            arguments["out"] = outputs[0] if len(outputs) == 1 else outputs
        return arguments

    def _call(self, call: Call) -> None:
        op = self._op
        wanted = [each for each in call.outputs[: len(op.outputs)] if each.data]
        arguments = self._arguments(call, wanted)
        inputs = [_input(call, index) for index in range(op.required_inputs)]
        returned = run_on_the_clock(call, lambda: self._function(*inputs, **arguments))
        if not self._sound or not wanted or (returned is None and "out" in self._taken):
            return
        results = returned if isinstance(returned, tuple | list) else (returned,)
        if returned is None or len(results) < len(wanted):
            raise TypeError(f"{op.name} must return {', '.join(op.outputs[: len(wanted)])}")
        arrays = [as_array(each) for each in results[: len(wanted)]]
        _deliver(arrays, wanted, call.output_strides)
        if self._declared.views and op.may_view and not call.input_strides[0]:
            shared = arrays[0].flags.c_contiguous and np.may_share_memory(arrays[0], inputs[0])
            call.view = arrays[0].ctypes.data - inputs[0].ctypes.data if shared else _native.COPY


def _input(call: Call, index: int) -> Array:
    try:
        return view_of(call.input(index), call.input_strides[index])
    except ValueError as cause:
        raise Unsupported(f"NumPy cannot hold an input: {cause}") from None


def _deliver(arrays: list[Array], outputs: list[_native.Tensor], strides: Any) -> None:
    """Copies the results' bits, or has the worker report their other types and shapes."""
    for array, tensor, steps in zip(arrays, outputs, strides, strict=False):
        target = view_of(tensor, steps)
        if (array.dtype, array.shape) != (target.dtype, target.shape):
            describe(tensor, array)
            library.restate_outputs()
        elif target.size:
            target.view(f"u{target.itemsize}")[...] = array.view(f"u{array.itemsize}")


def _print_traceback(fault: BaseException) -> None:
    """Only the last of the port's own frames, since a case keeps only so much printed text."""
    report = traceback.TracebackException.from_exception(fault)
    ours = (__file__.rpartition("/")[0], "<frozen")
    report.stack[:] = [each for each in report.stack if not each.filename.startswith(ours)]
    del report.stack[:-_FRAMES_SHOWN]
    print("".join(report.format(chain=False)), end="")
