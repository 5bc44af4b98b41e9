"""Comparisons, choices and steps. One that is too close to call admits both of its results.

A truth value is 0 or 1, and has the error 1 where it could be the other.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from karat._arrays import Array
from karat._bounds.bounded import Bounded, exact, lift, moved, specials_of, widened


def _truth(value: Any, in_doubt: Any) -> Bounded:
    return widened(Bounded(np.asarray(value, np.float64), reach=1), np.asarray(in_doubt, float))


def compare(relation: Callable[[Array, Array], Any], a: Bounded, b: Bounded) -> Bounded:
    value = relation(a.value, b.value)
    if a is b:
        return _truth(value, specials_of(a).unknown)
    a, b = a.decisive, b.decisive
    if not a.errors and not b.errors:
        return _truth(value, False)
    margin = a.worst + b.worst
    close = ~(np.abs(a.value - b.value) > margin) & (margin > 0)
    if a.selected or b.selected:  # Such as x == x.max(), for the very element.
        close &= (a.value != b.value) | (a.worst != b.worst) | np.isinf(margin)
    return _truth(value, close & ~specials_of(a).nan & ~specials_of(b).nan)


def classify(test: Callable[[Array], Any], x: Bounded) -> Bounded:
    """For isnan and its like."""
    return _truth(test(x.value), specials_of(x).unknown)


def is_true(x: Bounded) -> Bounded:
    x = x.decisive
    return _truth(x.value != 0, (x.worst > 0) & ~(x.size > x.worst))


def logical(connective: Callable[..., Any], *operands: Bounded) -> Bounded:
    truths = [is_true(each) for each in operands]
    value = connective(*(each.value for each in truths))
    in_doubt = np.zeros(np.shape(value), bool)
    for flips in range(1, 2 ** len(truths)) if any(each.errors for each in truths) else ():
        other = [
            np.abs(each.value - each.worst) if flips >> i & 1 else each.value
            for i, each in enumerate(truths)
        ]
        in_doubt = in_doubt | (connective(*other) != value)
    return _truth(value, in_doubt)


def select(condition: Bounded, a: Bounded, b: Bounded) -> Bounded:
    condition = is_true(condition)
    taken = condition.value != 0
    chosen = moved(lambda first, second: np.where(taken, first, second), a, b)
    if not condition.errors:
        return chosen
    apart = np.where(a.value == b.value, 0, np.abs(a.value - b.value))
    in_doubt = condition.worst > 0
    other = moved(lambda first, second: np.where(taken ^ in_doubt, first, second), a, b)
    either = widened(chosen, np.where(in_doubt, apart + a.worst + b.worst, 0))
    return replace(either, branches=(chosen, other))


def _extreme(function: np.ufunc, a: Bounded, b: Bounded) -> Bounded:
    """It is off by no more than an operand that could be the one."""
    value = np.asarray(function(a.value, b.value))
    margin = a.worst + b.worst
    counts = [~(np.abs(each.value - value) > margin) for each in (a, b)]
    nan = np.isnan(value) & (specials_of(a).nan | specials_of(b).nan)

    def larger_error(first: Array, second: Array) -> Array:
        return np.maximum(
            np.where(counts[0] & ~nan, first, 0), np.where(counts[1] & ~nan, second, 0)
        )

    if not np.any(margin):
        return exact(value)
    return replace(moved(larger_error, a, b, fill=lambda *_: value), terms=1)


def maximum(a: Bounded, b: Bounded) -> Bounded:
    return _extreme(np.maximum, a, b)


def minimum(a: Bounded, b: Bounded) -> Bounded:
    return _extreme(np.minimum, a, b)


def clip(x: Bounded, low: Any, high: Any) -> Bounded:
    """Either end may be None."""
    x = x if low is None else maximum(x, lift(low))
    return x if high is None else minimum(x, lift(high))


def step(function: Callable[[Array], Any], x: Bounded) -> Bounded:
    """A function that never falls, and that a kernel computes exactly: floor, sign, a cast."""
    x = x.decisive
    result = exact(function(x.value))
    if not x.errors:
        return replace(result, constant=x.constant)
    ends = [np.asarray(function(x.value + side * x.worst), np.float64) for side in (-1, 1)]
    jump = np.maximum(result.value - ends[0], ends[1] - result.value)
    jump = np.where((x.worst == 0) | (ends[0] == ends[1]), 0, jump)
    return widened(result, np.where(np.isfinite(x.worst), jump, np.inf))


def _applying(general: Callable[..., Bounded], first: Any) -> Callable[..., Bounded]:
    return lambda *operands: general(first, *operands)


_RELATIONS = "equal not_equal less less_equal greater greater_equal"
_CONNECTIVES = "logical_and logical_or logical_xor logical_not"

# By NumPy's names.
BRANCHES: dict[str, Callable[..., Bounded]] = {
    "maximum": maximum,
    "minimum": minimum,
    **{
        name: _applying(general, getattr(np, name))
        for general, names in (
            (compare, _RELATIONS),
            (logical, _CONNECTIVES),
            (classify, "isnan isinf isfinite isneginf isposinf"),
            (step, "floor ceil trunc rint sign"),
            (_extreme, "fmax fmin"),
        )
        for name in names.split()
    },
}
