"""NumPy's functions, on tracked arrays. One that is not here is refused."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from karat._arrays import Array
from karat._bounds import branches, ordering, sums
from karat._bounds.arithmetic import is_float, refusal
from karat._bounds.bounded import Bounded, lift, moved, unknown_where
from karat._bounds.elementwise import add, negative
from karat._bounds.functions import error_function, running_logaddexp, sqrt
from karat._bounds.numpy_array import (
    FUNCTIONS,
    UFUNCS,
    Tracked,
    has_tracked,
    state_of,
    type_of,
    wrap,
)
from karat._bounds.table import BITWISE, ELEMENTWISE

Handler = Callable[..., Any]


def _handles(*names: str) -> Callable[[Handler], Handler]:
    """An argument that the handler does not take is refused, and never ignored."""

    def register(handler: Handler) -> Handler:
        taken = inspect.signature(handler).parameters
        takes_any = any(each.kind == each.VAR_KEYWORD for each in taken.values())

        def checked(*arguments: Any, **options: Any) -> Any:
            options = {name: value for name, value in options.items() if name != "out" or value}
            if not takes_any and (others := options.keys() - taken.keys()):
                raise refusal(f"numpy.{names[0]} with `{min(others)}=`")
            return handler(*arguments, **options)

        FUNCTIONS.update(dict.fromkeys(names, checked))
        return checked

    return register


def _axes(x: Any, axis: Any) -> tuple[int, ...]:
    return tuple(range(x.ndim)) if axis is None else normalize_axis_tuple(axis, x.ndim)


def _along(x: Any, axis: int | None) -> tuple[Bounded, int]:
    if axis is None:
        return moved(np.ravel, state_of(x)), 0
    return state_of(x), normalize_axis_index(axis, x.ndim)


def _typed(state: Bounded, x: Any, kind: Any = None) -> Any:
    """The result of a reduction, in which truth values are counted."""
    result = wrap(state, x.dtype if is_float(x.dtype) else np.int64)
    return result if kind is None else result.astype(kind)


def _real(state: Bounded, x: Any, kind: Any = None) -> Any:
    result = wrap(state, x.dtype if is_float(x.dtype) else np.float64)
    return result if kind is None else result.astype(kind)


# Ufuncs.


def _elementwise(ufunc: np.ufunc, inputs: tuple[Any, ...]) -> Any:
    name, kind = ufunc.__name__, type_of(*inputs)
    if name in ("matmul", "vecdot", "matvec", "vecmat"):
        terms = np.shape(inputs[0])[-1]
        return wrap(sums.products(ufunc, [state_of(each) for each in inputs], terms), kind)
    if kind == np.bool_:
        name = {**BITWISE, "add": "logical_or", "multiply": "logical_and"}.get(name, name)
    step = error_function(ufunc) if name in ("erf", "erfc") else ELEMENTWISE.get(name)
    if step is None:
        raise refusal(f"the ufunc {name}")
    given = ufunc(*[np.ones((), np.float32 if is_float(kind) else kind)] * ufunc.nin).dtype
    states = {id(each): state_of(each) for each in inputs}
    result = step(*(states[id(each)] for each in inputs))
    return wrap(result, kind if is_float(given) and is_float(kind) else given)


def _call(ufunc: np.ufunc, *inputs: Any, out: Any = None, dtype: Any = None, **options: Any) -> Any:
    where = options.pop("where", True)
    if options or (where is not True and out is None):
        raise refusal(f"numpy.{ufunc.__name__} with `{min(options, default='where')}=`")
    result = _elementwise(ufunc, inputs)
    result = result if dtype is None else result.astype(dtype)
    if out is None:
        return result
    out[0][...] = result if where is True else np.where(where, result, out[0])
    return out[0]


def _by_name(method: str, names: dict[str, str]) -> Handler:
    def handler(ufunc: np.ufunc, x: Any, axis: Any = 0, **options: Any) -> Any:
        if ufunc.__name__ not in names:
            raise refusal(f"numpy.{ufunc.__name__}.{method}")
        given = {name: value for name, value in options.items() if value is not None}
        return FUNCTIONS[names[ufunc.__name__]](x, axis, **given)

    return handler


def _accumulate(ufunc: np.ufunc, x: Any, axis: int = 0, dtype: Any = None) -> Any:
    running: dict[str, Callable[[Bounded, int], Bounded]] = {
        "logaddexp": running_logaddexp,
        "maximum": ordering.running_largest,
        "minimum": lambda x, axis: negative(ordering.running_largest(negative(x), axis)),
    }
    if ufunc.__name__ in running:
        return _typed(running[ufunc.__name__](*_along(x, axis)), x, dtype)
    return _by_name("accumulate", {"add": "cumsum", "multiply": "cumprod"})(
        ufunc, x, axis, dtype=dtype
    )


def _outer(ufunc: np.ufunc, a: Any, b: Any) -> Any:
    return ufunc(np.reshape(a, np.shape(a) + (1,) * np.ndim(b)), b)


def _at(ufunc: np.ufunc, into: Any, index: Any, values: Any = None) -> None:
    if ufunc is not np.add or not isinstance(into, Tracked) or has_tracked(index):
        raise refusal(f"this numpy.{ufunc.__name__}.at")

    def gathered(array: Any) -> Array:
        result = np.zeros(into.shape)
        np.add.at(result, index, array)
        return result

    terms = np.maximum(gathered(1.0), 1)
    into.assign(add(into.state, sums.linear(gathered, state_of(values), terms)))


def _reduceat(ufunc: np.ufunc, x: Any, indices: Any, axis: int = 0, dtype: Any = None) -> Any:
    if ufunc is not np.add:
        raise refusal(f"numpy.{ufunc.__name__}.reduceat")

    def apply(array: Any) -> Any:
        return np.add.reduceat(array, indices, axis)

    return _typed(sums.linear(apply, x.state, apply(np.ones(x.shape))), x, dtype)


_REDUCTIONS = {"add": "sum", "multiply": "prod", "maximum": "max", "minimum": "min"}
UFUNCS.update(
    __call__=_call,
    reduce=_by_name("reduce", _REDUCTIONS | {"logical_or": "any", "logical_and": "all"}),
    accumulate=_accumulate,
    outer=_outer,
    at=_at,
    reduceat=_reduceat,
)

# Functions that only select and arrange.

_VIEWS = """atleast_1d atleast_2d broadcast_to diagonal expand_dims flip fliplr flipud
    matrix_transpose moveaxis ravel reshape rollaxis rot90 squeeze swapaxes transpose"""
_COPIES = "copy delete diag repeat roll take tile tril triu"


def _moving(function: Handler, is_view: bool) -> Handler:
    def handler(x: Any, *arguments: Any, **options: Any) -> Any:
        if not isinstance(x, Tracked) or has_tracked([*arguments, *options.values()]):
            raise refusal(f"numpy.{function.__name__} by numbers that are in doubt")
        return x.moved(lambda array: function(array, *arguments, **options), is_view)

    return handler


def _joining(function: Handler) -> Handler:
    def handler(parts: Any, *arguments: Any, **options: Any) -> Any:

        def join(*arrays: Any) -> Any:
            return function(arrays, *arguments, **options)

        return wrap(moved(join, *map(state_of, parts)), type_of(*parts))

    return handler


def _splitting(function: Handler) -> Handler:
    def handler(x: Tracked, *arguments: Any, **options: Any) -> list[Tracked]:
        def part(index: int) -> Tracked:
            return x.moved(lambda array: function(array, *arguments, **options)[index], True)

        return [part(i) for i in range(len(function(x.state.value, *arguments, **options)))]

    return handler


def _asking(function: Handler) -> Handler:
    return lambda x, *arguments, **options: function(x.state.value, *arguments, **options)


def _making(function: Handler) -> Handler:
    def handler(x: Tracked, *arguments: Any, **options: Any) -> Any:
        if has_tracked(arguments):
            return FUNCTIONS["zeros_like"](x, **options) + arguments[0]
        made = function(np.zeros(x.shape, x.dtype), *arguments, **options)
        return wrap(lift(made), made.dtype)

    return handler


for _names, _make in (
    (_VIEWS, functools.partial(_moving, is_view=True)),
    (_COPIES, functools.partial(_moving, is_view=False)),
    ("column_stack concatenate dstack hstack stack vstack", _joining),
    ("array_split hsplit split unstack vsplit", _splitting),
    ("ndim shape size", _asking),
    ("full_like ones_like zeros_like", _making),
):
    FUNCTIONS.update({name: _make(getattr(np, name)) for name in _names.split()})
FUNCTIONS["empty_like"] = FUNCTIONS["zeros_like"]
FUNCTIONS["sliding_window_view"] = _moving(np.lib.stride_tricks.sliding_window_view, True)
FUNCTIONS["astype"] = Tracked.astype


@_handles("pad")
def _pad(array: Tracked, pad_width: Any, mode: Any = "constant", constant_values: Any = 0) -> Any:
    if mode not in ("constant", "edge", "reflect", "symmetric", "wrap"):
        raise refusal(f"numpy.pad with the mode {mode!r}")

    def pad(values: Any) -> Any:
        return np.pad(values, pad_width, mode)

    if mode != "constant":
        return array.moved(pad, is_view=False)
    border = lift(np.pad(np.zeros(array.shape), pad_width, constant_values=constant_values))
    inside = lift(pad(np.ones(array.shape, bool)))
    return wrap(branches.select(inside, moved(pad, array.state), border), array.dtype)


@_handles("take_along_axis")
def _take_along_axis(arr: Any, indices: Any, axis: int = -1) -> Any:
    return wrap(ordering.taken(state_of(arr), state_of(indices), axis), arr.dtype)


@_handles("put_along_axis")
def _put_along_axis(arr: Tracked, indices: Any, values: Any, axis: int) -> None:
    places = state_of(indices)

    def put(old: Array, new: Array) -> Array:
        result = old.copy()
        np.put_along_axis(result, places.value.astype(np.int64), new, axis)
        return result

    in_doubt = np.broadcast_to(places.worst > 0, places.shape).any(axis, keepdims=True)
    arr.assign(unknown_where(moved(put, arr.state, state_of(values)), in_doubt))


# Choices.


@_handles("where")
def _where(condition: Any, *choices: Any) -> Any:
    if len(choices) != 2:
        raise refusal("numpy.where of a condition alone, which is in doubt")
    return wrap(branches.select(*map(state_of, (condition, *choices))), type_of(*choices))


@_handles("clip")
def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    low, high = a_min if min is None else min, a_max if max is None else max
    a = a if low is None else np.maximum(a, low)
    return a if high is None else np.minimum(a, high)


@_handles("round", "around")
def _round(a: Any, decimals: int = 0) -> Any:
    return np.rint(a * 10.0**decimals) / 10.0**decimals if decimals else np.rint(a)


@_handles("nan_to_num")
def _nan_to_num(x: Any, nan: float = 0.0, posinf: Any = None, neginf: Any = None) -> Any:
    if posinf is None or neginf is None:
        x = Tracked(unknown_where(x.state, np.isinf(x.state.value)), x.dtype)
    else:
        x = np.where(x == np.inf, posinf, np.where(x == -np.inf, neginf, x))
    return np.where(np.isnan(x), nan, x)


FUNCTIONS["isneginf"] = lambda x: wrap(ELEMENTWISE["isneginf"](x.state), bool)
FUNCTIONS["isposinf"] = lambda x: wrap(ELEMENTWISE["isposinf"](x.state), bool)

# Reductions.


@_handles("sum")
def _sum(
    a: Any, axis: Any = None, dtype: Any = None, *, keepdims: bool = False, where: Any = True
) -> Any:
    terms = a if where is True else np.where(where, a, 0)
    return _typed(sums.total(state_of(terms), _axes(a, axis), keepdims), a, dtype)


@_handles("mean")
def _mean(a: Any, axis: Any = None, dtype: Any = None, *, keepdims: bool = False) -> Any:
    return _real(sums.mean(a.state, _axes(a, axis), keepdims), a, dtype)


@_handles("var")
def _var(
    a: Any, axis: Any = None, dtype: Any = None, *, ddof: float = 0, keepdims: bool = False
) -> Any:
    return _real(sums.variance(a.state, _axes(a, axis), keepdims, ddof), a, dtype)


FUNCTIONS["std"] = lambda *arguments, **options: np.sqrt(_var(*arguments, **options))


@_handles("prod")
def _prod(a: Any, axis: Any = None, dtype: Any = None, *, keepdims: bool = False) -> Any:
    return _typed(sums.product(a.state, _axes(a, axis), keepdims), a, dtype)


@_handles("cumsum")
def _cumsum(a: Any, axis: int | None = None, dtype: Any = None) -> Any:
    return _typed(sums.running_total(*_along(a, axis)), a, dtype)


@_handles("cumprod")
def _cumprod(a: Any, axis: int | None = None, dtype: Any = None) -> Any:
    return _typed(sums.running_product(*_along(a, axis)), a, dtype)


def _extreme(reduce: Callable[..., Bounded], of_truths: bool = False) -> Handler:
    def handler(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
        x = branches.is_true(a.state) if of_truths else a.state
        return wrap(reduce(x, _axes(a, axis), keepdims), bool if of_truths else a.dtype)

    return handler


def _place(sign: Callable[[Bounded], Bounded]) -> Handler:
    def handler(a: Any, axis: int | None = None, *, keepdims: bool = False) -> Any:
        x, axis = _along(a, axis)
        return wrap(ordering.place_of_largest(sign(x), axis, keepdims), np.int64)

    return handler


_handles("max", "amax")(_extreme(ordering.largest))
_handles("min", "amin")(_extreme(ordering.smallest))
_handles("any")(_extreme(ordering.largest, of_truths=True))
_handles("all")(_extreme(ordering.smallest, of_truths=True))
_handles("argmax")(_place(lambda x: x))
_handles("argmin")(_place(negative))


@_handles("sort")
def _sort(a: Any, axis: int | None = -1, kind: Any = None, stable: Any = None) -> Any:
    return wrap(ordering.in_order(*_along(a, axis), descending=False, stable=True)[0], a.dtype)


@_handles("argsort")
def _argsort(a: Any, axis: int | None = -1, kind: Any = None, stable: Any = None) -> Any:
    is_stable = bool(stable) or kind == "stable"
    return wrap(
        ordering.in_order(*_along(a, axis), descending=False, stable=is_stable)[1], np.int64
    )


@_handles("linalg.norm", "linalg.vector_norm")
def _norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    axes = _axes(x, axis)
    if ord in (None, "fro") or (ord == 2 and len(axes) == 1):
        return _real(sqrt(state_of((x * x).sum(axes, keepdims=keepdims))), x)
    if ord not in (1, np.inf) or len(axes) > 1:
        raise refusal(f"numpy.linalg.norm with ord={ord!r} over {len(axes)} axes")
    return (np.sum if ord == 1 else np.max)(abs(x), axis=axes, keepdims=keepdims)


@_handles("diff")
def _diff(a: Any, n: int = 1, axis: int = -1) -> Any:
    for _ in range(n):
        rows = np.moveaxis(a, axis, 0)
        a = np.moveaxis(rows[1:] - rows[:-1], 0, axis)
    return a


@_handles("trace")
def _trace(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Any:
    return np.diagonal(a, offset, axis1, axis2).sum(-1)


# Sums of products.


def _contracted(function: Handler, operands: tuple[Any, ...]) -> Any:
    """The same function counts its terms, on ones."""
    factors = [state_of(each) for each in operands]
    terms = int(np.max(function(*(np.ones(each.shape) for each in factors)), initial=1))
    if len(factors) == 1:
        return wrap(sums.linear(function, factors[0], terms), type_of(*operands))
    return wrap(sums.products(function, factors, terms), type_of(*operands))


def _of_two(function: Handler) -> Handler:
    return lambda a, b, *arguments, **options: _contracted(
        lambda x, y: function(x, y, *arguments, **options), (a, b)
    )


@_handles("einsum")
def _einsum(subscripts: str, *operands: Any, optimize: Any = None, dtype: Any = None) -> Any:
    if not isinstance(subscripts, str):
        raise refusal("numpy.einsum without a string of subscripts")
    return _contracted(lambda *arrays: np.einsum(subscripts, *arrays, optimize=True), operands)


for _name in ("convolve", "correlate", "dot", "inner", "kron", "outer", "tensordot", "vdot"):
    FUNCTIONS[_name] = _of_two(getattr(np, _name))
