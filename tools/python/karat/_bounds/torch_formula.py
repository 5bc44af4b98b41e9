"""Runs a formula that is written in PyTorch, or its gradient, one of ATen's operators at a time."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch._decomp import decomposition_table
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from karat._arrays import Array
from karat._bounds.arithmetic import current, refusal
from karat._bounds.bounded import Bounded, lift, lift_input, made
from karat._bounds.casts import cast, maybe_rounded
from karat._bounds.table import BITWISE
from karat._bounds.torch_functions import HANDLERS
from karat._bounds.torch_layers import LAYERS
from karat._bounds.torch_tensors import is_tracked, make, numpy_type, read, tensor_of, write

aten = torch.ops.aten

# These make constants, and take no more than a tensor's shape and type.
_MAKERS = {
    "arange",
    "full",
    "linspace",
    "logspace",
    "scalar_tensor",
    "full_like",
    "new_full",
    "new_ones",
    "new_zeros",
    "ones_like",
    "zeros_like",
}
_EMPTY = {
    "empty",
    "empty_like",
    "empty_permuted",
    "empty_strided",
    "new_empty",
    "new_empty_strided",
}
_ALIASES = {"_unsafe_view", "lift_fresh", "is_same_size"}


@dataclass(frozen=True)
class _Operator:
    """With its arguments that have no position."""

    overload: Any
    name: str
    options: dict[str, Any]

    def __call__(self, *arguments: Any) -> Any:
        return self.overload(*arguments, **self.options)


@functools.cache
def _describe(overload: Any) -> tuple[str, Any, bool]:
    """Its name, and its twin that writes to none of its arguments; and whether it is a view."""
    name = overload.overloadpacket.__name__
    is_view = overload.is_view or torch.Tag.inplace_view in overload.tags or name in _ALIASES
    if is_view or not name.endswith("_") or name.startswith("__"):
        return name, overload, is_view
    twins = getattr(aten, name[:-1], None)
    return name[:-1], getattr(twins, overload._overloadname, twins), False


@functools.cache
def _is_composite(overload: Any) -> bool:
    return bool(overload.has_kernel_for_dispatch_key(torch.DispatchKey.CompositeImplicitAutograd))


def _constant(overload: Any, arguments: Sequence[Any], options: dict[str, Any]) -> Any:
    """One that is made in `x.dtype` is not meant to be rounded to a narrow type."""
    if any(isinstance(each, torch.Tensor) and is_tracked(each) for each in arguments[1:]):
        raise refusal(f"torch.{overload.overloadpacket.__name__} of computed numbers")
    plain = overload(*arguments, **options)
    if not plain.is_floating_point() or "out" in options:
        return plain
    wide = overload(*arguments, **options | {"dtype": torch.float64})
    return make(made(wide.numpy()), plain.dtype)


def _result_type(operator: _Operator, arguments: Sequence[Any], tensors: list[Any]) -> Any:
    if operator.options.get("dtype"):
        return operator.options["dtype"]
    real = [each for each in tensors if each.is_floating_point()]
    if not real:
        result = operator(*arguments)
        return (result if isinstance(result, torch.Tensor) else result[0]).dtype
    kinds = {each.dtype for each in real if each.dim()} or {each.dtype for each in real}
    return functools.reduce(torch.promote_types, kinds)


def _tensors_of(result: Any, kind: Any) -> Any:
    if isinstance(result, list):
        return tuple(_tensors_of(each, kind) for each in result)
    if isinstance(result, tuple):
        return make(*result)
    return None if result is None else make(result, kind)


class _Bounding(TorchDispatchMode):  # type: ignore[misc]
    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        """Or else the first operator would import the compiler, which takes seconds."""
        return False

    def __init__(self) -> None:
        super().__init__()
        self._taken_apart: list[Any] = []

    def __torch_dispatch__(
        self, overload: Any, _: Any, arguments: Any = (), options: Any = None
    ) -> Any:
        options = options or {}
        name, pure, is_view = _describe(overload)
        if overload.namespace == "prims" and hasattr(overload, "impl_aten"):
            return self._take_apart(overload, overload.impl_aten, arguments, options)
        if overload is aten.view.dtype and (
            arguments[0].is_floating_point() or is_tracked(arguments[0])
        ):
            raise refusal("a view of a tensor's bits")
        if torch.Tag.nondeterministic_seeded in overload.tags and "attention" not in name:
            raise refusal(f"the random numbers of torch.{name}", "make them an input")
        if is_view and _is_composite(overload):  # Such as `to`, which only may be a view.
            with self:
                return overload.decompose(*arguments, **options)
        if is_view:
            return overload(*arguments, **options)
        if name in _MAKERS:
            return _constant(overload, arguments, options)
        if name in _EMPTY:
            return overload(*arguments, **options).zero_()
        tensors = [
            each for each in tree_leaves((arguments, options)) if isinstance(each, torch.Tensor)
        ]
        if any(each.is_complex() for each in tensors):
            raise refusal("complex numbers")
        if not any(map(is_tracked, tensors)) and self._is_exact(
            name, pure, arguments, options, tensors
        ):
            return overload(*arguments, **options)
        target = options.get("out", arguments[0] if pure is not overload else None)
        if "out" in options:
            pure = overload.overloadpacket
        operator = _Operator(pure, name, {key: options[key] for key in options.keys() - {"out"}})
        result = self._apply(operator, arguments, tensors)
        if target is None:
            return result
        write(target, self._cast(read(result), target.dtype, target.dtype != result.dtype))
        return target

    def _is_exact(self, name: str, pure: Any, arguments: Any, options: Any, tensors: Any) -> bool:
        """Whether PyTorch can be left to it: it makes a constant, or works on integers alone."""
        if not tensors or name == "_local_scalar_dense":
            return True
        if any(each.is_floating_point() for each in tensors):
            return False
        if name not in HANDLERS:
            return True
        return not any(
            each.is_floating_point() for each in tree_leaves(pure(*arguments, **options))
        )

    def _cast(self, x: Bounded, kind: Any, changes_type: bool) -> Bounded:
        """A decomposition casts between its steps, which says nothing of the formula."""
        if not changes_type or (self._taken_apart and kind.is_floating_point):
            return x
        return cast(x, numpy_type(kind))

    def _apply(self, operator: _Operator, arguments: Sequence[Any], tensors: list[Any]) -> Any:
        name, first = operator.name, arguments[0]
        if name in ("_to_copy", "copy"):
            source = arguments[name == "copy"]
            kind = operator.options.get("dtype") or first.dtype
            return make(self._cast(read(source), kind, kind != source.dtype), kind)
        if name in ("fill", "zero"):
            value = arguments[1] if name == "fill" else 0
            result = torch.zeros(first.shape, dtype=first.dtype)
            write(result, read(value) if isinstance(value, torch.Tensor) else lift(value))
            return result
        if name == "_local_scalar_dense":
            if read(first).constant:
                return read(first).value.item()
            raise refusal("what is done with a Python number, as from .item() or in an `if`")
        if name in BITWISE and first.dtype == torch.bool:
            name = BITWISE[name]
        if name in HANDLERS:
            states = {id(each): read(each) for each in tensors}
            given = tree_map_only(
                torch.Tensor, lambda each: states[id(each)], (arguments, operator.options)
            )
            result = HANDLERS[name](*given[0], **given[1])
        elif name in LAYERS:
            result = LAYERS[name](operator, *arguments)
        else:
            return self._decompose(operator, arguments)
        return _tensors_of(result, _result_type(operator, arguments, tensors))

    def _decompose(self, operator: _Operator, arguments: Sequence[Any]) -> Any:
        overload = operator.overload
        parts = decomposition_table.get(overload) or getattr(overload, "decompose", None)
        result = (
            self._take_apart(overload, parts, arguments, operator.options)
            if parts
            else NotImplemented
        )
        if result is NotImplemented:
            raise self._refusal(overload)
        return result

    def _refusal(self, overload: Any) -> Exception:
        outermost = (self._taken_apart or [overload])[0]
        return refusal(f"torch.{getattr(outermost, 'overloadpacket', outermost).__name__}")

    def _take_apart(self, overload: Any, parts: Any, arguments: Any, options: Any) -> Any:
        if overload in self._taken_apart:
            raise self._refusal(overload)
        self._taken_apart.append(overload)
        try:
            with self:
                return parts(*arguments, **options)
        finally:
            self._taken_apart.pop()


class _Guarding(TorchFunctionMode):  # type: ignore[misc]
    """These would read a tensor's own data, which means nothing, without any operator."""

    _ESCAPES = frozenset(("__array__", "__dlpack__", "data_ptr", "numpy", "tolist"))

    def __torch_function__(
        self, function: Any, _: Any, arguments: Any = (), options: Any = None
    ) -> Any:
        name = getattr(function, "__name__", "")
        if name in self._ESCAPES and is_tracked(arguments[0]):
            raise refusal(f"what is done with Tensor.{name}", "keep to PyTorch's own functions")
        return function(*arguments, **options or {})


class _Rounded(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(_: Any, x: torch.Tensor) -> torch.Tensor:
        with torch.utils._python_dispatch._disable_current_modes():
            return make(maybe_rounded(read(x), current().arithmetic.stored), x.dtype)

    @staticmethod
    def backward(_: Any, gradient: torch.Tensor) -> torch.Tensor:
        return gradient


rounded = _Rounded.apply


def run(
    formula: Callable[..., Any], inputs: Sequence[Array], params: dict[str, Any]
) -> list[tuple[Bounded, np.dtype[Any]]]:
    """Each result, with the type that it has."""
    given = [make(lift_input(each), tensor_of(each).dtype) for each in inputs]
    with (
        torch.autocast("cpu", enabled=False),
        sdpa_kernel(SDPBackend.MATH),
        _Guarding(),
        _Bounding(),
    ):
        returned = formula(*given, **params)
    results = returned if isinstance(returned, tuple | list) else (returned,)
    for each in results:
        if not isinstance(each, torch.Tensor):
            raise TypeError(f"it returned {type(each).__name__}, and not a tensor")
    return [(read(each), numpy_type(each.dtype)) for each in results]
