"""The usual functions of bounded numbers, with the errors that fast implementations have."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from karat._arrays import Array
from karat._bounds.arithmetic import U, current
from karat._bounds.bounded import (
    Bounded,
    Specials,
    combined,
    lift,
    settled,
    specials_of,
    unknown_where,
    widened,
)
from karat._bounds.branches import compare, maximum, select, step
from karat._bounds.elementwise import (
    absolute,
    add,
    divide,
    multiply,
    negative,
    reciprocal,
    rounding,
    square,
    subtract,
)

Function = Callable[[Array], Any]
Unary = Callable[[Bounded], Bounded]

EXP_BITS, TANH_BITS, ERF_BITS = 18, 16, 19  # As for the built-in operations.
LOG_BITS = 21  # Absolute ones, of a GPU's fast logarithm near 1, and of its sine.
_EVERYWHERE = (-math.inf, math.inf)


def _off(bits: int) -> float:
    arithmetic = current().arithmetic
    return arithmetic.function_error(bits) + (arithmetic.roundoff - U)


def _applied(
    x: Bounded,
    value: Any,
    own: Function,
    slope: Callable[[Array, Array], Any],
    domain: tuple[float, float] = _EVERYWHERE,
    **traits: Any,
) -> Bounded:
    """`slope` gives the largest between two arguments. The function is a NaN outside `domain`."""
    low, high = (x.value - x.worst, x.value + x.worst) if x.errors else (x.value, x.value)

    def overrides(given: Specials) -> Specials:
        outside = (high < domain[0]) | (low > domain[1])
        at_pole = (x.worst == 0) & ((low == domain[0]) | (high == domain[1]))
        return Specials(given.unknown, given.nan | outside, given.infinite | at_pole)

    result = combined(
        value, own, (x, slope(low, high) if x.errors else None), overrides=overrides, **traits
    )
    if not x.errors or domain == _EVERYWHERE:
        return result
    crosses = (low < domain[0]) & (high >= domain[0]) | (high > domain[1]) & (low <= domain[1])
    return unknown_where(result, crosses) if crosses.any() else result


def _nearest_to_zero(low: Array, high: Array) -> Any:
    return np.maximum(np.maximum(low, -high), 0)


def _farthest(low: Array, high: Array) -> Any:
    return np.maximum(-low, high)


def _like_exp(x: Bounded) -> Function:
    """The argument is rounded on its way to base 2, and a subnormal result may be flushed."""
    least = max(2.0**-125, current().arithmetic.underflow)
    return lambda size: (_off(EXP_BITS) + 2 * U * x.size) * size + np.minimum(size, least)


def exp(x: Bounded) -> Bounded:
    return _applied(x, np.exp(x.value), _like_exp(x), lambda _, top: np.exp(top), exponential=True)


def exp2(x: Bounded) -> Bounded:

    def slope(_: Any, top: Any) -> Any:
        return np.exp2(top) * math.log(2)

    return _applied(x, np.exp2(x.value), _like_exp(x), slope, exponential=True)


def expm1(x: Bounded) -> Bounded:
    def own(size: Array) -> Any:
        return (_off(EXP_BITS) + 2 * U * np.maximum(x.value, 0)) * size + rounding(0)(size)

    return _applied(x, np.expm1(x.value), own, lambda _, top: np.exp(top))


def _logarithm(function: Function, base: float) -> Unary:
    return lambda x: _applied(
        x,
        function(x.value),
        lambda size: _off(LOG_BITS) * (size + 1),
        lambda low, _: 1 / (low * math.log(base)),
        (0, math.inf),
    )


log = _logarithm(np.log, math.e)


def _accurate(
    function: Function,
    slope: Callable[[Array, Array], Any],
    domain: tuple[float, float] = _EVERYWHERE,
) -> Unary:
    """One whose error is a share of its value, as that of exp is."""
    return lambda x: _applied(
        x, function(x.value), lambda size: _off(EXP_BITS) * size + rounding(0)(size), slope, domain
    )


log1p = _accurate(np.log1p, lambda low, _: 1 / (1 + low), (-1, math.inf))


def sqrt(x: Bounded) -> Bounded:
    x = x.sharp
    value = np.sqrt(x.value)

    def slope(low: Any, _: Any) -> Any:
        return 1 / (value + np.sqrt(np.maximum(low, 0)))

    return _applied(x, value, rounding(6), slope, (0, math.inf))


def rsqrt(x: Bounded) -> Bounded:
    return reciprocal(sqrt(x))


def tanh(x: Bounded) -> Bounded:
    """The absolute part admits one that is made from exp."""
    return _applied(
        x,
        np.tanh(x.value),
        lambda size: _off(TANH_BITS) * size + 8 * U * (size > 0),
        lambda low, high: np.cosh(_nearest_to_zero(low, high)) ** -2,
    )


def sigmoid(x: Bounded) -> Bounded:
    """The absolute part admits one that is made from tanh, as far as that is not yet -1."""
    value = 1 / (1 + np.exp(-x.value))

    def own(size: Array) -> Any:
        from_exp = size * (_off(EXP_BITS) + 2 * U * np.clip(-x.value, 0, 104)) + rounding(6)(size)
        from_tanh = _off(TANH_BITS) * np.abs(size - 0.5) + 4 * U
        return from_exp + np.minimum(from_tanh, size * 2**12) + np.minimum(size, 2.0**-125)

    def slope(low: Any, high: Any) -> Any:
        return 0.25 / np.cosh(_nearest_to_zero(low, high) / 2) ** 2

    return _applied(x, value, own, slope)


def _bell(low: Array, high: Array) -> Any:
    return 2 / math.sqrt(math.pi) * np.exp(-(_nearest_to_zero(low, high) ** 2))


def error_function(function: Function) -> Unary:
    """erf or erfc. NumPy has neither, so the formula's own library computes it."""
    return lambda x: _applied(x, function(x.value), lambda _: _off(ERF_BITS), _bell)


def _wave(function: Function) -> Unary:
    return lambda x: _applied(
        x, function(x.value), lambda _: _off(LOG_BITS) + 2 * U * x.size, lambda low, high: 1.0
    )


sin, cos = _wave(np.sin), _wave(np.cos)


def _general_power(x: Bounded, y: Bounded) -> Bounded:
    size = exp(multiply(y, log(absolute(x))))
    value = np.power(x.value, y.value)
    whole = (y.value == np.rint(y.value)) & (y.worst == 0)
    result = Bounded(np.asarray(value), size.errors)
    return unknown_where(result, ~whole & ~(x.value - x.worst >= 0) & ~np.isnan(x.value))


def power(x: Bounded, y: Bounded) -> Bounded:
    exponent = y.value.item() if y.value.ndim == 0 and not y.errors else math.nan
    if exponent == 0:
        return lift(np.ones(x.shape, np.float32))
    if not (abs(exponent) <= 8 and (2 * exponent).is_integer()):
        return _general_power(x, y)
    if exponent < 0:
        return reciprocal(power(x, lift(-exponent)))
    if exponent <= 2 and exponent != 1.5:
        return sqrt(x) if exponent < 1 else square(x) if exponent > 1 else x
    product = multiply(power(x, lift(exponent - 1)), x)
    # A library's pow() is less accurate than the products are.
    return widened(product, np.nan_to_num(_off(LOG_BITS) * product.size, posinf=0))


def logaddexp(a: Bounded, b: Bounded) -> Bounded:
    return add(maximum(a, b), log(add(lift(1), exp(negative(absolute(subtract(a, b)))))))


def running_logaddexp(x: Bounded, axis: int) -> Bounded:
    """Each step may round the logarithm so far, and an error in the terms is averaged."""
    value = np.logaddexp.accumulate(x.value, axis)
    steps = np.cumsum(np.ones(x.shape), axis)
    largest = np.maximum.accumulate(np.where(np.isfinite(value), np.abs(value), 0), axis)
    each, once = (
        2 * current().arithmetic.roundoff * (largest + 4),
        4 * _off(EXP_BITS) + 8 * U * largest,
    )
    carried = np.maximum.accumulate(np.broadcast_to(x.worst, x.shape), axis) + once

    def specials() -> Specials:
        """Two infinities of one sign give a NaN in most ways to compute it."""
        return Specials(np.True_, np.logical_or.accumulate(specials_of(x).nan, axis), np.False_)

    errors = [
        carried + steps * each,
        carried + np.sqrt(steps) * each + np.minimum(steps * each, 0.5 * steps * U * largest),
    ]
    return settled(value, np.abs(value), [errors[0], np.minimum(*errors)], specials)


def copysign(a: Bounded, b: Bounded) -> Bounded:
    sign = replace(b, value=np.copysign(np.maximum(b.size, 2.0**-1000), b.value))
    return select(compare(np.less, sign, lift(0)), negative(absolute(a)), absolute(a))


def floor_divide(a: Bounded, b: Bounded) -> Bounded:
    return step(np.floor, divide(a, b))


def _steep_at_one(low: Array, high: Array) -> Any:
    return (1 - _farthest(low, high) ** 2) ** -0.5


# By NumPy's names.
FUNCTIONS: dict[str, Callable[..., Bounded]] = {
    "arccos": _accurate(np.arccos, _steep_at_one, (-1, 1)),
    "arccosh": _accurate(np.arccosh, lambda low, _: (low**2 - 1) ** -0.5, (1, math.inf)),
    "arcsin": _accurate(np.arcsin, _steep_at_one, (-1, 1)),
    "arcsinh": _accurate(np.arcsinh, lambda *ends: (1 + _nearest_to_zero(*ends) ** 2) ** -0.5),
    "arctan": _accurate(np.arctan, lambda *ends: 1 / (1 + _nearest_to_zero(*ends) ** 2)),
    "arctanh": _accurate(np.arctanh, lambda *ends: _steep_at_one(*ends) ** 2, (-1, 1)),
    "copysign": copysign,
    "cos": cos,
    "cosh": lambda x: multiply(add(exp(x), exp(negative(x))), lift(0.5)),
    "exp": exp,
    "exp2": exp2,
    "expit": sigmoid,
    "expm1": expm1,
    "floor_divide": floor_divide,
    "hypot": lambda a, b: sqrt(add(square(a), square(b))),
    "log": log,
    "log10": _logarithm(np.log10, 10),
    "log1p": log1p,
    "log2": _logarithm(np.log2, 2),
    "logaddexp": logaddexp,
    "power": power,
    "remainder": lambda a, b: subtract(a, multiply(floor_divide(a, b), b)),
    "rsqrt": rsqrt,
    "sin": sin,
    "sinh": lambda x: multiply(subtract(expm1(x), expm1(negative(x))), lift(0.5)),
    "sqrt": sqrt,
    "tan": lambda x: divide(sin(x), cos(x)),
    "tanh": tanh,
}
