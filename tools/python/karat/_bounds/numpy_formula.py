"""Runs a formula that is written in NumPy."""

import functools
import types
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from karat._arrays import Array
from karat._bounds import numpy_functions  # noqa: F401  (It fills the tables of Tracked.)
from karat._bounds.arithmetic import Declared, is_float
from karat._bounds.bounded import Bounded, lift_input, made
from karat._bounds.numpy_array import Integers, Tracked, has_tracked, state_of, type_of, wrap


def _given(array: Array) -> Any:
    return (
        Tracked(made(array), array.dtype) if is_float(array.dtype) else array.copy().view(Integers)
    )


def _input(array: Array) -> Any:
    return Tracked(lift_input(array), array.dtype) if is_float(array.dtype) else _given(array)


def _making(function: Callable[..., Array]) -> Callable[..., Any]:
    """A constant that is made in `x.dtype` is not meant to be rounded to a narrow type."""

    def make(*arguments: Any, **options: Any) -> Any:
        array = function(*arguments, **options)
        if is_float(array.dtype) and "dtype" in options:
            return Tracked(made(function(*arguments, **options | {"dtype": float})), array.dtype)
        return _given(array)

    return make


def _converting(function: Callable[..., Array]) -> Callable[..., Any]:
    def convert(given: Any, dtype: Any = None, **options: Any) -> Any:
        if not has_tracked(given):
            return function(given, dtype, **options)
        if not isinstance(given, Tracked):
            given = wrap(state_of(given), type_of(*filter(_is_tracked, _leaves(given))))
        if dtype is not None:
            return given.astype(dtype)
        return given.copy() if function is np.array else given

    return convert


def _is_tracked(value: Any) -> bool:
    return isinstance(value, Tracked)


def _leaves(value: Any) -> list[Any]:
    if not isinstance(value, list | tuple):
        return [value]
    return [leaf for each in value for leaf in _leaves(each)]


class _Numpy:
    """The module as a formula sees it. NumPy cannot hand these functions over by itself."""

    zeros = empty = staticmethod(_making(np.zeros))
    arange = staticmethod(_making(np.arange))
    linspace = staticmethod(_making(np.linspace))
    ones = staticmethod(_making(np.ones))
    full = staticmethod(_making(np.full))
    array = staticmethod(_converting(np.array))
    asarray = asanyarray = ascontiguousarray = staticmethod(_converting(np.asarray))

    def __getattr__(self, name: str) -> Any:
        return getattr(np, name)


def _copy_of(function: types.FunctionType, names: dict[str, Any]) -> types.FunctionType:
    copy = types.FunctionType(
        function.__code__, names, function.__name__, function.__defaults__, function.__closure__
    )
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def _seeing_proxy(formula: Callable[..., Any]) -> Callable[..., Any]:
    """A copy of the formula, and of the functions in its file, for which `np` is a _Numpy."""
    if isinstance(formula, functools.partial):
        function, *arguments = map(_seeing_proxy, (formula.func, *formula.args))
        return functools.partial(function, *arguments, **formula.keywords)
    if not isinstance(formula, types.FunctionType):
        return formula
    names = dict(formula.__globals__)
    for name, value in formula.__globals__.items():
        function = value.formula if isinstance(value, Declared) else value
        if value is np:
            names[name] = _Numpy()
        elif type(function) is types.FunctionType and function.__globals__ is formula.__globals__:
            names[name] = _copy_of(function, names)
    return _copy_of(formula, names)


def run(
    formula: Callable[..., Any], inputs: Sequence[Array], params: dict[str, Any]
) -> list[tuple[Bounded, np.dtype[Any]]]:
    """Each result, with the type that it has."""
    returned = _seeing_proxy(formula)(*map(_input, inputs), **params)
    results = returned if isinstance(returned, tuple | list) else (returned,)
    for each in results:
        if not isinstance(each, Tracked | np.ndarray | np.generic | int | float):
            raise TypeError(f"it returned {type(each).__name__}, and not an array")
    return [(state_of(each), type_of(each)) for each in results]
