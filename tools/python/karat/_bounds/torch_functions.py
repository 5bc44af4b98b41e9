"""PyTorch's operators on bounded numbers, by their names in ATen.

Any other is taken apart into these by PyTorch's own decompositions, or else is refused. A handler
gets a Bounded for each tensor. It returns one for each result, or a pair of that and its type.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from karat._bounds import branches, functions, ordering, sums
from karat._bounds.arithmetic import current, refusal
from karat._bounds.bounded import Bounded, lift, moved, unknown_where
from karat._bounds.casts import maybe_rounded
from karat._bounds.elementwise import absolute, add, divide, multiply, negative, square, subtract
from karat._bounds.table import ELEMENTWISE
from karat._bounds.torch_tensors import tensor_of

Handler = Callable[..., Any]
HANDLERS: dict[str, Handler] = {}

_RENAMED = """abs=absolute acos=arccos acosh=arccosh asin=arcsin asinh=arcsinh atan=arctan
    atanh=arctanh mul=multiply neg=negative pow=power sigmoid=expit sgn=sign true_divide=divide"""
_TESTS = """eq=equal ne=not_equal lt=less le=less_equal gt=greater ge=greater_equal isnan isinf
    isfinite isneginf isposinf logical_and logical_or logical_xor logical_not"""
_SAME = """ceil copysign cos cosh exp exp2 expm1 floor floor_divide fmax fmin hypot log log10 log1p
    log2 logaddexp maximum minimum reciprocal remainder rsqrt sign sin sinh sqrt tan tanh trunc"""


def _handles(*names: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        HANDLERS.update(dict.fromkeys(names, handler))
        return handler

    return register


def _elementwise(name: str, is_test: bool) -> Handler:
    def handler(*operands: Any) -> Any:
        result = ELEMENTWISE[name](*map(lift, operands))
        return (result, torch.bool) if is_test else result

    return handler


for _words, _is_test in ((_RENAMED, False), (_SAME, False), (_TESTS, True)):
    for _word in _words.split():
        HANDLERS[_word.split("=")[0]] = _elementwise(_word.split("=")[-1], _is_test)

HANDLERS.update(
    add=lambda a, b, alpha=1: add(lift(a), sums.scaled(lift(b), alpha)),
    sub=lambda a, b, alpha=1: subtract(lift(a), sums.scaled(lift(b), alpha)),
    rsub=lambda a, b, alpha=1: subtract(lift(b), sums.scaled(lift(a), alpha)),
    erf=functions.error_function(lambda array: torch.erf(tensor_of(array)).numpy()),
    erfc=functions.error_function(lambda array: torch.erfc(tensor_of(array)).numpy()),
    where=lambda *operands: branches.select(*map(lift, operands)),
    masked_fill=lambda x, mask, value: branches.select(mask, lift(value), x),
    clamp=lambda x, min=None, max=None: branches.clip(x, min, max),
    clamp_min=lambda x, min: branches.clip(x, min, None),
    clamp_max=lambda x, max: branches.clip(x, None, max),
    hardtanh=lambda x, low=-1, high=1: branches.clip(x, low, high),
    relu=lambda x: branches.clip(x, 0, None),
    silu=lambda x: multiply(x, functions.sigmoid(x)),
    lerp=lambda a, b, weight: add(a, multiply(lift(weight), subtract(b, a))),
)


@_handles("div")
def _div(a: Any, b: Any, rounding_mode: str | None = None) -> Bounded:
    quotient = divide(lift(a), lift(b))
    return branches.step(getattr(np, rounding_mode), quotient) if rounding_mode else quotient


@_handles("hardshrink_backward", "softshrink_backward")
def _shrink_backward(gradient: Bounded, x: Bounded, limit: float) -> Bounded:
    return branches.select(
        branches.compare(np.less_equal, absolute(x), lift(limit)), lift(0), gradient
    )


@_handles("round")
def _round(x: Bounded, decimals: int = 0) -> Bounded:
    scale = 10.0**decimals
    return sums.scaled(branches.step(np.rint, sums.scaled(x, scale)), 1 / scale)


# Reductions.


def axes_of(x: Bounded, dim: Any) -> tuple[int, ...]:
    """PyTorch takes an empty list for all, and a scalar to have the axis 0."""
    rank = len(x.shape)
    return (
        tuple(range(rank)) if dim in (None, [], ()) or not rank else normalize_axis_tuple(dim, rank)
    )


def _reduction(reduce: Callable[..., Bounded]) -> Handler:
    return lambda x, dim=None, keepdim=False, dtype=None: reduce(x, axes_of(x, dim), keepdim)


def _of_truths(reduce: Callable[..., Bounded]) -> Handler:
    return lambda x, dim=None, keepdim=False: (
        reduce(branches.is_true(x), axes_of(x, dim), keepdim),
        torch.bool,
    )


def _place(sign: Callable[[Bounded], Bounded]) -> Handler:
    def handler(x: Bounded, dim: int | None = None, keepdim: bool = False) -> Any:
        if dim is None:
            x, dim = moved(np.ravel, x), 0
        return ordering.place_of_largest(sign(x), axes_of(x, dim)[0], keepdim), torch.int64

    return handler


def _running(x: Bounded, dim: int, sign: Callable[[Bounded], Bounded]) -> Any:
    """Of equal numbers, PyTorch takes the last."""
    axis = axes_of(x, dim)[0]
    best = ordering.running_largest(sign(x), axis)
    places = torch.cummax(tensor_of(sign(x).value), axis).indices.numpy()
    before = moved(lambda array: np.insert(np.delete(array, -1, axis), 0, 0, axis), best)
    close = branches.compare(np.less, sign(x), before).worst > 0
    in_doubt = np.logical_or.accumulate(np.broadcast_to(close, x.shape), axis)
    return [sign(best), (unknown_where(lift(places), in_doubt), torch.int64)]


def _extreme(values: str, places: str, of_two: str) -> Handler:
    def handler(x: Bounded, dim: Any = None, keepdim: bool = False) -> Any:
        if isinstance(dim, Bounded):
            return HANDLERS[of_two](x, dim)
        best = HANDLERS[values](x, dim, keepdim)
        return best if dim is None else [best, HANDLERS[places](x, dim, keepdim)]

    return handler


HANDLERS.update(
    sum=_reduction(sums.total),
    mean=_reduction(sums.mean),
    prod=_reduction(sums.product),
    amax=_reduction(ordering.largest),
    amin=_reduction(ordering.smallest),
    any=_of_truths(ordering.largest),
    all=_of_truths(ordering.smallest),
    argmax=_place(lambda x: x),
    argmin=_place(negative),
    max=_extreme("amax", "argmax", "maximum"),
    min=_extreme("amin", "argmin", "minimum"),
    logcumsumexp=lambda x, dim: functions.running_logaddexp(x, axes_of(x, dim)[0]),
    cummax=lambda x, dim: _running(x, dim, lambda same: same),
    cummin=lambda x, dim: _running(x, dim, negative),
    cumsum=lambda x, dim, dtype=None: sums.running_total(x, axes_of(x, dim)[0]),
    cumprod=lambda x, dim, dtype=None: sums.running_product(x, dim),
)


@_handles("var")
def _var(
    x: Bounded,
    dim: Any = None,
    unbiased: bool = True,
    keepdim: bool = False,
    correction: Any = None,
) -> Bounded:
    return sums.variance(
        x, axes_of(x, dim), keepdim, unbiased if correction is None else correction
    )


@_handles("var_mean")
def _var_mean(
    x: Bounded,
    dim: Any = None,
    unbiased: bool = True,
    keepdim: bool = False,
    correction: Any = None,
) -> Any:
    return [_var(x, dim, unbiased, keepdim, correction), sums.mean(x, axes_of(x, dim), keepdim)]


@_handles("native_layer_norm")
def _layer_norm(x: Bounded, shape: list[int], weight: Any, bias: Any, epsilon: float) -> Any:
    axes = tuple(range(len(x.shape) - len(shape), len(x.shape)))
    mean = sums.mean(x, axes, True)
    centred = subtract(x, mean)
    scale = functions.rsqrt(add(sums.mean(square(centred), axes, True), lift(epsilon)))
    result = multiply(centred, scale)
    result = result if weight is None else multiply(result, weight)
    return [result if bias is None else add(result, bias), mean, scale]


@_handles("linalg_vector_norm")
def _norm(
    x: Bounded, ord: float = 2, dim: Any = None, keepdim: bool = False, dtype: Any = None
) -> Any:
    axes = axes_of(x, dim)
    if math.isinf(ord):
        return (ordering.largest if ord > 0 else ordering.smallest)(absolute(x), axes, keepdim)
    if ord == 0:
        return sums.total(branches.is_true(x), axes, keepdim)
    powers = square(x) if ord == 2 else functions.power(absolute(x), lift(ord))
    return functions.power(sums.total(powers, axes, keepdim), lift(1 / ord))


def _below_largest(x: Bounded, axes: tuple[int, ...]) -> tuple[Bounded, Bounded]:
    """Any number near the largest serves, so its own error does not count."""
    top = x.value.max(axes, keepdims=True)
    shift = Bounded(np.where(np.isfinite(top), top, 0))
    return subtract(x, shift), shift


@_handles("_softmax")
def _softmax(x: Bounded, dim: int, half_to_float: bool = False) -> Bounded:
    terms = functions.exp(_below_largest(x, axes_of(x, dim))[0])
    result = divide(terms, sums.total(terms, axes_of(x, dim), True))
    return unknown_where(result, (x.value == np.inf).any(axes_of(x, dim), keepdims=True))


@_handles("_safe_softmax")
def _safe_softmax(x: Bounded, dim: int, dtype: Any = None) -> Bounded:
    """Only scaled_dot_product_attention has it, whose kernels all round their weights."""
    hidden = ((x.value == -np.inf) & (x.worst == 0)).all(dim, keepdims=True)
    weights = branches.select(lift(hidden), lift(0), _softmax(x, dim))
    return maybe_rounded(weights, current().arithmetic.stored)


@_handles("logsumexp")
def _logsumexp(x: Bounded, dim: Any, keepdim: bool = False) -> Bounded:
    axes = axes_of(x, dim)
    below, shift = _below_largest(x, axes)
    result = add(functions.log(sums.total(functions.exp(below), axes, True)), shift)
    return result if keepdim else moved(lambda array: array.squeeze(axes), result)


@_handles("_log_softmax")
def _log_softmax(x: Bounded, dim: int, half_to_float: bool = False) -> Bounded:
    result = subtract(x, _logsumexp(x, dim, True))
    return unknown_where(result, (x.value == np.inf).any(axes_of(x, dim), keepdims=True))


@_handles("sort")
def _sort(x: Bounded, dim: int = -1, descending: bool = False, stable: bool = False) -> Any:
    values, places = ordering.in_order(x, axes_of(x, dim)[0], descending, bool(stable))
    return [values, (places, torch.int64)]


@_handles("topk")
def _topk(x: Bounded, k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> Any:
    axis = normalize_axis_index(dim, len(x.shape))
    if not sorted:
        raise refusal("torch.topk with sorted=False, whose order is free")
    if k > x.shape[axis]:
        raise ValueError(f"topk wants {k} of {x.shape[axis]} elements")
    values, places = (
        moved(lambda array: array.take(range(k), axis), each)
        for each in ordering.in_order(x, axis, largest, stable=False)
    )
    return [values, (places, torch.int64)]


# Sums of products.


def _matmul(a: Bounded, b: Bounded) -> Bounded:
    return sums.products(np.matmul, [a, b], a.shape[-1])


@_handles("addmm", "baddbmm", "addmv")
def _addmm(bias: Bounded, a: Bounded, b: Bounded, beta: float = 1, alpha: float = 1) -> Bounded:
    product = sums.scaled(_matmul(a, b), alpha)
    return add(product, sums.scaled(bias, beta)) if beta else product


HANDLERS.update(dict.fromkeys(("mm", "bmm", "mv", "dot"), _matmul))
