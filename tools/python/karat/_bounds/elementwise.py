"""Arithmetic on bounded numbers. Each rule leaves room for the ways in which kernels rearrange."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from karat._arrays import Array
from karat._bounds.arithmetic import current
from karat._bounds.bounded import Bounded, Specials, combined, lift, unknown_where


def _whole(reach: float) -> float:
    return reach if reach * current().arithmetic.roundoff <= 1 else math.inf


def rounding(count: float, factor: float = 0) -> Callable[[Array], Any]:
    """The error of so many roundings. Only a result of 0 cannot underflow."""
    arithmetic = current().arithmetic
    lost = arithmetic.underflow * max(factor * 2.0**-14, 1)
    return lambda size: count * arithmetic.roundoff * size + lost * (size > 0)


def negative(x: Bounded) -> Bounded:
    return replace(x, value=np.asarray(-x.value), unrounded=None, branches=None)


def absolute(x: Bounded) -> Bounded:
    return Bounded(np.asarray(x.size), x.errors, reach=x.reach)


def add(a: Bounded, b: Bounded) -> Bounded:
    """Each operand may pass through all of the other's additions, or be scaled by itself."""
    arithmetic = current().arithmetic
    u, v = arithmetic.roundoff, arithmetic.sum_roundoff

    def own(size: Array) -> Any:
        error = (u + max(u, v * b.terms)) * a.size + (u + max(u, v * a.terms)) * b.size
        if arithmetic.flushes_subnormals:
            return error + np.minimum(a.size + b.size, arithmetic.underflow)
        return error

    reach = _whole(a.reach + b.reach) if (a.reach + b.reach) * v <= 1 else math.inf
    return combined(
        a.value + b.value, own, (a, None), (b, None), terms=a.terms + b.terms, reach=reach
    )


def subtract(a: Bounded, b: Bounded) -> Bounded:
    return add(a, negative(b))


def may_be_zero(x: Bounded) -> Array:
    return ~(x.size > x.worst)


def _is_power_of_two(x: Bounded) -> bool:
    return x.value.size == 1 and not x.errors and abs(math.frexp(x.value.item())[0]) == 0.5


def _scaling(by: Bounded, count: float, factor: float) -> Callable[[Array], Any]:
    if not _is_power_of_two(by):
        return rounding(count, factor)
    least = current().arithmetic.underflow
    return lambda size: np.where(size < least * 2**24, np.minimum(size, least), 0)


def _unless_overflowing(
    result: Bounded, x: Bounded, other: Callable[[], Array], most: float
) -> Bounded:
    """Where the new factor could meet the largest one of `x` first."""
    limit = current().arithmetic.overflow
    if x.factor * most < limit:
        return result
    return unknown_where(result, (x.factor * other() >= limit) & np.isfinite(result.value))


def multiply(a: Bounded, b: Bounded) -> Bounded:
    def overrides(given: Specials) -> Specials:
        return replace(given, unknown=given.unknown | may_be_zero(a) | may_be_zero(b))

    along_b = a.size + a.worst if a.errors and b.errors else a.size
    factor = max(a.factor or a.largest, b.factor or b.largest)
    result = combined(
        a.value * b.value,
        _scaling(a if a.value.size == 1 else b, 2, factor if a.factor or b.factor else 0),
        (a, b.size),
        (b, along_b),
        overrides=overrides,
        reach=_whole(a.reach * b.reach),
        factor=factor,
        exponential=a.exponential or b.exponential,
    )
    result = _unless_overflowing(result, a, lambda: b.size, b.largest)
    return _unless_overflowing(result, b, lambda: a.size, a.largest)


def divide(a: Bounded, b: Bounded) -> Bounded:
    """The divisor's reciprocal may be off by two ULP."""
    value = a.value / b.value
    inverse = 1 / (np.maximum(b.size - b.worst, 0) if b.errors else b.size)
    most = Bounded(np.asarray(inverse)).largest

    def overrides(given: Specials) -> Specials:
        return replace(given, unknown=given.unknown | may_be_zero(b))

    factor = max(a.factor or a.largest, most)
    result = combined(
        value,
        _scaling(b, 6, factor if a.factor else 0),
        (a, inverse),
        (b, np.abs(value) * inverse if b.errors else None),
        overrides=overrides,
        factor=factor,
        exponential=a.exponential,
    )
    # The reciprocal of a subnormal overflows, and that of a number above 2^126 may be flushed.
    if max(most, b.largest) > 2.0**126:
        result = unknown_where(
            result, (b.size < 2.0**-126) | (b.size > 2.0**126) & (b.size < np.inf)
        )
    return _unless_overflowing(result, a, lambda: inverse, most)


def square(x: Bounded) -> Bounded:
    return multiply(x, x)


def reciprocal(x: Bounded) -> Bounded:
    return divide(lift(1), x)
