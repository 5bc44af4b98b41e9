"""The largest elements along axes, their places, and sorting."""

from dataclasses import replace
from typing import Any

import numpy as np

from karat._bounds.bounded import Bounded, exact, moved, specials_of, unknown_where, widened
from karat._bounds.elementwise import negative
from karat._bounds.sums import Axes


def _candidates(x: Bounded, axes: Axes) -> np.ndarray:
    """Those that a kernel could find to be the largest. A certain NaN leaves no other."""
    nan = specials_of(x).nan
    least = np.nan_to_num(x.value - x.worst, nan=-np.inf, posinf=np.inf, neginf=-np.inf)
    could_win = ~(x.value + x.worst < least.max(axes, keepdims=True))
    return np.asarray(np.where(nan.any(axes, keepdims=True), nan, could_win))


def largest(x: Bounded, axes: Axes, keepdims: bool = False) -> Bounded:
    value = x.value.max(axes, keepdims=keepdims)
    if not x.errors:
        return Bounded(np.asarray(value), reach=x.reach)
    counts = _candidates(x, axes)
    result = moved(
        lambda error: np.where(counts, error, 0).max(axes, keepdims=keepdims),
        x,
        fill=lambda _: value,
    )
    return replace(result, terms=1, selected=True)


def smallest(x: Bounded, axes: Axes, keepdims: bool = False) -> Bounded:
    return negative(largest(negative(x), axes, keepdims))


def running_largest(x: Bounded, axis: int) -> Bounded:

    def accumulate(array: Any) -> Any:
        return np.maximum.accumulate(array, axis)

    return replace(moved(accumulate, x), terms=1)


def place_of_largest(x: Bounded, axis: int, keepdims: bool = False) -> Bounded:
    """Of equal numbers that no rounding has touched, the first."""
    x = x.sharp
    place = x.value.argmax(axis, keepdims=True)
    result = exact(place)
    if x.errors:
        counts = _candidates(x, (axis,))
        places = np.arange(x.shape[axis]).reshape((-1,) + (1,) * (len(x.shape) - 1 - axis))
        apart = np.where(counts, np.abs(places - place), 0).max(axis, keepdims=True)
        in_doubt = (counts & (x.worst > 0)).any(axis, keepdims=True)
        result = widened(result, np.where(in_doubt, apart, 0))
    return result if keepdims else moved(lambda array: array.squeeze(axis), result)


def in_order(x: Bounded, axis: int, descending: bool, stable: bool) -> tuple[Bounded, Bounded]:
    """The sorted numbers and their places. Unless it is stable, those of equal ones are free."""
    order = np.argsort(np.flip(x.value, axis) if descending else x.value, axis, stable=True)
    if descending:
        order = np.flip(x.shape[axis] - 1 - order, axis)
    values = moved(lambda array: np.take_along_axis(array, order, axis), x)
    margin = x.sharp.worst.max(axis, keepdims=True, initial=0) if x.sharp.errors else np.zeros(())
    gaps = np.abs(np.diff(values.value, axis=axis))
    close = ~(gaps > 2 * margin) & ((margin > 0) | (not stable))
    edge = np.zeros_like(np.take(values.value, [0], axis), bool)
    in_doubt = np.concatenate([edge, close], axis) | np.concatenate([close, edge], axis)
    in_doubt |= np.isinf(margin)
    return widened(values, np.where(in_doubt, margin, 0)), unknown_where(exact(order), in_doubt)


def taken(x: Bounded, places: Bounded, axis: int) -> Bounded:
    """take_along_axis, where a place may be in doubt."""
    indices = places.value.astype(np.int64)
    result = moved(lambda array: np.take_along_axis(array, indices, axis), x)
    return unknown_where(result, places.sharp.worst >= 1)
