"""Roundings that a formula asks for, or allows."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from karat._arrays import Array
from karat._bounds.arithmetic import current, is_float, precision, round_to, smallest_normal
from karat._bounds.bounded import DRIFT, NOISE, Bounded, unknown_where
from karat._bounds.branches import is_true, step

_USUAL_SHARE = 0.6  # Of the largest error of a rounding: a little above its RMS.


def _twins(x: Bounded, kind: np.dtype[Any]) -> float:
    """How many numbers of a line are rounded alike, on average, along the worst axis."""
    fraction, exponent = np.frexp(x.size)
    keys = np.ldexp(np.rint(np.ldexp(fraction, precision(kind) + 3)), exponent)
    most = 1.0
    for axis in (axis for axis, length in enumerate(x.shape) if length > 1 and keys.size):
        lines = np.sort(np.moveaxis(keys, axis, -1), axis=-1).ravel()
        starts = np.r_[True, lines[1:] != lines[:-1]]
        starts[:: x.shape[axis]] = True
        runs = np.diff(np.flatnonzero(np.r_[starts, True]))[lines[starts] != 0]
        most = max(most, float((runs**2).sum() / max(runs.sum(), 1)))
    return most


def _loss(x: Bounded, kind: np.dtype[Any]) -> tuple[Array, Array]:
    """The most that a rounding takes, and what it usually does."""
    tiny, roundoff = smallest_normal(kind), 2.0 ** -precision(kind)
    top = x.size + x.worst
    most = np.minimum(top, roundoff * np.maximum(top, tiny))
    if current().arithmetic.flushes_subnormals:
        most = np.where(x.size - x.worst < tiny, top, most)
    elif not x.exponential:
        low, high = (round_to(kind, x.value + side * x.worst) for side in (-1, 1))
        known = np.abs(low.astype(np.float64) - x.value)
        most = np.where(low == high, known, most)
        return most, most
    return most, _USUAL_SHARE * most


def maybe_rounded(x: Bounded, kind: np.dtype[Any]) -> Bounded:
    """A kernel may round each element to this type or not, and may use it both ways."""
    if kind.itemsize >= 4 or x.reach <= 2 ** precision(kind):
        return x
    most, usual = (np.where(np.isfinite(x.value), each, 0) for each in _loss(x, kind))
    if not most.any():
        return x
    drift, noise = (x.error(each) for each in (DRIFT, NOISE))
    usual = usual * math.sqrt(_twins(x, kind))
    errors = (
        x.worst + most,
        np.zeros(x.shape) if drift is None else drift,
        usual if noise is None else noise + usual,
    )
    result = Bounded(
        x.value, tuple(np.nan_to_num(each, nan=np.inf, posinf=np.inf) for each in errors)
    )
    overflows = np.isfinite(x.value) & ~np.isfinite(round_to(kind, x.size + x.worst))
    return replace(unknown_where(result, overflows), unrounded=(kind, x))


def cast(x: Bounded, kind: np.dtype[Any]) -> Bounded:
    """Compilers leave out a cast to the call's own type. Any other is part of the formula."""
    if kind == np.bool_:
        return is_true(x)
    if not is_float(kind):
        whole, limits = step(np.trunc, x), np.iinfo(kind)
        fits = (whole.value - whole.worst >= limits.min) & (whole.value + whole.worst <= limits.max)
        return unknown_where(whole if fits.all() else replace(whole, reach=math.inf), ~fits)
    if kind.itemsize >= 4 or kind == current().arithmetic.stored:
        return maybe_rounded(x, kind)
    return replace(step(lambda values: round_to(kind, values), x), unrounded=(kind, x))
