"""Sums and sums of products, in any order."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from karat._arrays import Array
from karat._bounds.arithmetic import U, current, smallest_normal
from karat._bounds.bounded import (
    DEVIATIONS,
    DRIFT,
    NOISE,
    WORST,
    Bounded,
    Specials,
    depth_of,
    lift,
    settled,
    specials_of,
    within_limit,
)
from karat._bounds.elementwise import divide, may_be_zero, multiply, square, subtract

Axes = tuple[int, ...]
SHORT = 16  # Terms. The worst case of such a sum is as good as any estimate.


def _in_float64(function: Callable[..., Any]) -> Callable[..., Array]:
    return lambda *arrays: within_limit(function(*arrays))


def _drift_of_sum(terms: Any, size: Array, total: Array, one_sided: Any) -> Any:
    """Empirical. Roundings mostly cancel, except where the partial sums keep one sign."""
    roundoff = current().arithmetic.sum_roundoff
    return roundoff * ((np.sqrt(terms) / 2 + 4) * total + terms * one_sided * size)


def _finish(
    value: Array,
    total: Array,
    terms: Any,
    own: tuple[Any, Any],
    carried: Sequence[Any],
    specials: Callable[[], Specials],
    whole: bool,
    unscaled: Any = 1,
) -> Bounded:
    """`own` is the worst and the usual error of the sum, and `carried` that of its terms.

    A kernel may divide an average or a softmax only afterwards, so its sum may be `unscaled` times
    as large.
    """
    arithmetic = current().arithmetic
    longest = int(np.max(terms, initial=1))
    lost = np.minimum(total, arithmetic.underflow * terms) + arithmetic.roundoff * np.abs(value)
    errors = [own[0] + lost + (carried[WORST] if carried else 0)]
    if longest > SHORT or len(carried) > DRIFT:
        drift = np.minimum(*own) + lost + (carried[min(DRIFT, len(carried) - 1)] if carried else 0)
        if len(carried) > NOISE:
            drift = drift + DEVIATIONS * carried[NOISE]
        errors.append(np.fmin(drift, errors[WORST]))
    reach = float(total.max(initial=0)) if whole else math.inf
    exact = reach * arithmetic.sum_roundoff <= 1
    return settled(
        value, total * unscaled, errors, specials, terms=longest, reach=reach if exact else math.inf
    )


def linear(
    function: Callable[[Array], Any], x: Bounded, terms: Any, *, weighted: bool = False
) -> Bounded:
    """Each result of the function is a sum of at most so many elements.

    If it is `weighted`, they have factors between 0 and 1, as in an average.
    """
    apply = _in_float64(function)
    value, total = apply(x.value), apply(x.size)
    carried = [apply(each) for each in x.errors[:NOISE]]
    carried += [np.sqrt(apply(each**2)) for each in x.errors[NOISE:]]
    size, roundoff = np.abs(value), current().arithmetic.sum_roundoff
    # No partial sum is above that of the terms of one sign. The rest admits a running mean.
    largest = (total + size) / 2 + (carried[WORST] if carried else 0)
    each_term = (8 if weighted else 4) * U * total
    worst = np.expm1((terms - 1) * roundoff) * largest + each_term
    usual = _drift_of_sum(terms, size, total, 0.5) + each_term

    def specials() -> Specials:
        given = specials_of(x)
        masks = (given.unknown, given.nan, given.infinite)
        return Specials(*(apply(each.astype(np.float64)) > 0 for each in masks))

    whole = x.reach < math.inf and not weighted
    return _finish(
        value,
        total,
        terms,
        (worst, usual),
        carried,
        specials,
        whole,
        terms if weighted or x.exponential else 1,
    )


def total(x: Bounded, axes: Axes, keepdims: bool = False) -> Bounded:
    terms: Any = math.prod(x.shape[axis] for axis in axes)
    if terms > 4 * SHORT:
        # An addition loses no more than its smaller operand, so very small terms count for less.
        step = x.size.sum(axes, keepdims=True) * current().arithmetic.sum_roundoff
        counted = np.fmin((x.size + x.worst) / step, 1).sum(axes, keepdims=keepdims)
        terms = np.minimum(terms, 2 * counted + 1)
    return linear(lambda array: array.sum(axes, keepdims=keepdims), x, np.maximum(terms, 1))


def running_total(x: Bounded, axis: int) -> Bounded:
    counts = np.arange(1.0, x.shape[axis] + 1).reshape((-1,) + (1,) * (len(x.shape) - 1 - axis))
    return linear(lambda array: array.cumsum(axis), x, counts)


def mean(x: Bounded, axes: Axes, keepdims: bool = False) -> Bounded:
    return divide(total(x, axes, keepdims), lift(math.prod(x.shape[axis] for axis in axes)))


def variance(x: Bounded, axes: Axes, keepdims: bool = False, correction: float = 0) -> Bounded:
    """The bound admits Welford's method, and not the mean square less the squared mean."""
    squares = total(square(subtract(x, mean(x, axes, True))), axes, keepdims)
    return divide(squares, lift(max(math.prod(x.shape[axis] for axis in axes) - correction, 0)))


def _sizes_of_factors(x: Bounded) -> Array:
    """A matrix unit aligns a subnormal factor as if it were the smallest normal number."""
    stored = current().arithmetic.stored
    if stored.itemsize > 2 or x.reach < math.inf:
        return x.size
    return np.where(x.size > 0, np.maximum(x.size, smallest_normal(stored)), 0)


def _specials_of_products(apply: Callable[..., Array], factors: Sequence[Bounded]) -> Specials:
    def meets(*marks: tuple[int, Array]) -> Array:
        arrays = [np.ones(each.shape) for each in factors]
        for index, mask in marks:
            arrays[index] = mask.astype(np.float64)
        return apply(*arrays) > 0 if all(mask.any() for _, mask in marks) else np.array(False)

    unknown = nan = infinite = np.array(False)
    for i, given in enumerate(map(specials_of, factors)):
        unknown = unknown | meets((i, given.unknown))
        nan, infinite = nan | meets((i, given.nan)), infinite | meets((i, given.infinite))
        for j in (j for j in range(len(factors)) if j != i):
            unknown = unknown | meets((i, given.infinite), (j, may_be_zero(factors[j])))
    return Specials(unknown, nan, infinite)


def products(function: Callable[..., Any], factors: Sequence[Bounded], terms: int) -> Bounded:
    """Each result of the function is a sum of at most so many products, with a factor from each."""
    apply = _in_float64(function)
    arithmetic = current().arithmetic
    value = apply(*(each.value for each in factors))
    sizes = [_sizes_of_factors(each) for each in factors]
    total = apply(*sizes)
    tops = [
        size + each.worst if each.errors else size
        for size, each in zip(sizes, factors, strict=True)
    ]

    def carried(kind: int) -> Any:
        power = 2 if kind == NOISE else 1
        others = [each**2 for each in tops] if kind == NOISE else tops
        parts = [
            apply(*others[:i], error**power, *others[i + 1 :])
            for i, each in enumerate(factors)
            if (error := each.error(kind)) is not None
        ]
        return sum(parts) ** (1 / power)

    errors = [carried(kind) for kind in range(depth_of(factors))]
    # A matrix unit cuts its addends off, and V100's does so five times for every four terms.
    units = arithmetic.stored.itemsize < 4 or arithmetic.operand_bits or arithmetic.accumulator_bits
    size = np.abs(value)
    largest = total + (errors[WORST] if errors else 0)
    each_term = 4 * len(factors) * U * total
    worst = np.expm1((3 if units else 1) * terms * arithmetic.sum_roundoff) * largest + each_term
    one_sided = 0.25 + 1.75 * np.fmin(2 * size / total, 1) ** 2
    usual = _drift_of_sum(terms, size, total, one_sided) + each_term
    if arithmetic.operand_bits:
        share = (1 + 2 * arithmetic.roundoff) ** len(factors) - 1
        worst = worst + share * largest
        usual = usual + share * (size + 2 * np.sqrt(apply(*(each**2 for each in sizes))))
    whole = all(each.reach * arithmetic.roundoff <= 1 for each in factors)
    specials = functools.partial(_specials_of_products, apply, factors)
    unscaled = terms if any(each.exponential for each in factors) else 1
    return _finish(value, total, max(terms, 1), (worst, usual), errors, specials, whole, unscaled)


def _product_along(x: Bounded, function: Callable[[Array], Any], terms: int) -> Bounded:
    """Any part of the factors may be multiplied first."""
    arithmetic = current().arithmetic
    value = np.asarray(function(x.value))
    top = np.asarray(function(x.size + x.worst))
    largest = np.asarray(function(np.maximum(x.size + x.worst, 1)))
    error = top * math.exp((terms + 1) * arithmetic.roundoff) - np.abs(value)
    error = error + arithmetic.underflow * terms * largest

    def specials() -> Specials:
        nan = np.isnan(function(np.where(specials_of(x).nan, np.nan, 1)))
        return Specials(np.True_, nan, np.False_)

    return settled(value, largest, [error], specials)


def product(x: Bounded, axes: Axes, keepdims: bool = False) -> Bounded:
    terms = math.prod(x.shape[axis] for axis in axes)
    return _product_along(x, lambda array: array.prod(axes, keepdims=keepdims), terms)


def running_product(x: Bounded, axis: int) -> Bounded:
    return _product_along(x, lambda array: array.cumprod(axis), x.shape[axis])


def scaled(x: Bounded, factor: Any) -> Bounded:
    """Without a rounding for the factor 1, which PyTorch passes wherever none is given."""
    return x if not isinstance(factor, Bounded) and factor == 1 else multiply(x, lift(factor))
