"""Judges one output against a formula's bounded result."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from karat._arrays import Array
from karat._bounds.arithmetic import is_float, precision, round_to, smallest_normal
from karat._bounds.bounded import DRIFT, Bounded

WIDE_SHARE = 0.25  # Of an element, or of the output's RMS if that is more.
DEVIATIONS = 6
NEAR_OVERFLOW = 2.0**120
MOST_SAMPLES = 32768
LEAST_SAMPLES = 16


@dataclass(frozen=True)
class Truth:
    """All that the judge needs of one output, flat. `usual` is None unless it says more."""

    shape: tuple[int, ...]
    kind: np.dtype[Any]
    value: Array
    worst: Array
    usual: Array | None
    other: "Truth | None" = None  # What each element may be instead, after a close comparison.

    @staticmethod
    def of(result: Bounded, kind: np.dtype[Any], lost: float = 0) -> "Truth":
        """`lost` is added to the error of each element that has any."""
        if result.branches:
            chosen, other = (Truth.of(each, kind, lost) for each in result.branches)
            return replace(chosen, usual=None, other=other)
        result = result.sharp
        worst = np.broadcast_to(result.worst, result.shape).ravel()
        worst = worst + lost * (worst > 0) if result.errors and is_float(kind) else worst
        usual = None
        if len(result.errors) > DRIFT and result.value.size >= LEAST_SAMPLES and is_float(kind):
            drift, *noise = result.errors[DRIFT:]
            usual = np.minimum(sum(noise, drift).ravel() + lost, worst)
        return Truth(result.shape, kind, result.value.ravel(), worst, usual)

    def stored(self, values: Array) -> Array:
        with np.errstate(all="ignore"):
            return round_to(self.kind, values) if is_float(self.kind) else values.astype(self.kind)

    def rounded(self, values: Array) -> Array:
        return self.stored(values).astype(np.float64) if is_float(self.kind) else values

    @property
    def expected(self) -> Array:
        return self.stored(self.value).reshape(self.shape)

    def is_wide(self) -> Array:
        """Whether each element's bound is too wide to mean anything."""
        if not is_float(self.kind):
            return ~np.isfinite(self.worst) | (self.worst >= np.maximum(np.abs(self.value) / 2, 1))
        bound = (
            self.worst if self.usual is None else np.minimum(self.worst, DEVIATIONS * self.usual)
        )
        size = np.abs(self.value)
        wide = np.flatnonzero(bound > WIDE_SHARE * np.where(size < np.inf, size, 0))
        result = np.zeros(size.shape, bool)
        if wide.size:
            known = size[np.isfinite(size) & np.isfinite(bound)]
            rms = math.sqrt(np.mean(known**2)) if known.size else 0
            value, bound = self.value[wide], bound[wide]
            result[wide] = (bound > WIDE_SHARE * rms) & (
                self.rounded(value - bound) != self.rounded(value + bound)
            )
        return result


@dataclass(frozen=True)
class Verdict:
    """`together` says what is wrong with the whole, where no element is."""

    wrong: Array
    unjudged: int
    together: tuple[str, ...]

    @property
    def too_wide(self) -> bool:
        return 2 * self.unjudged > self.wrong.size

    @property
    def fails(self) -> bool:
        return bool(self.wrong.any() or self.together)


def _outside(truth: Truth, got: Array, flushes: bool) -> Array:
    wrong = np.zeros(got.shape, bool)
    differing = np.flatnonzero(got != truth.rounded(truth.value))
    got, value, worst = got[differing], truth.value[differing], truth.worst[differing]
    low, high = truth.rounded(value - worst), truth.rounded(value + worst)
    # Some fp8 types have a NaN where others have an infinity.
    near = (np.isnan(low) | (got >= low)) & (np.isnan(high) | (got <= high)) & np.isfinite(value)
    near &= ~(np.isnan(low) & np.isnan(high) & (np.abs(value) > worst))
    # Another order may turn an infinity into a NaN.
    near |= np.isnan(got) & (~np.isfinite(value) | np.isnan(low) | np.isnan(high))
    # It may also overflow on the way to a result that is near to that.
    near |= ~np.isfinite(got) & (np.abs(value) > NEAR_OVERFLOW) & (worst > 0)
    if flushes and is_float(truth.kind):
        near |= (got == 0) & (np.abs(value) - worst < smallest_normal(truth.kind))
    wrong[differing] = ~near & np.isfinite(worst)
    return wrong


def _lean(direction: Array, usual: Array, error: Array, reach: Array) -> float:
    """The errors as a multiple of a direction, or 0 if drift and chance can account for that."""
    weight = direction / usual**2
    weighted = weight * error
    allowed = np.abs(weight) @ reach + DEVIATIONS * math.sqrt(weighted @ weighted)
    return float(weighted.sum() / (weight @ direction)) if abs(weighted.sum()) > allowed else 0


def _together(truth: Truth, got: Array, flushes: bool) -> tuple[str, ...]:
    """The tests of docs/spec/bounds.md on a whole product."""
    if truth.usual is None:
        return ()
    spacing = got.size // MOST_SAMPLES | 1
    got, value, usual = (each[::spacing] for each in (got, truth.value, truth.usual))
    nearest, low, high = (truth.rounded(value + side * usual) for side in (0, -1, 1))
    tiny = smallest_normal(truth.kind)
    counts = np.isfinite(got + low + high) & (usual > 2.0**-140)
    if flushes:
        counts &= np.minimum(np.abs(got), np.abs(value)) >= tiny
    if (count := int(counts.sum())) < LEAST_SAMPLES:
        return ()
    got, value, usual, nearest, low, high = (
        each[counts] for each in (got, value, usual, nearest, low, high)
    )
    lines = []
    reach = np.maximum(high - nearest, nearest - low)
    if gain := _lean(value, usual, got - nearest, reach):
        word = "large" if gain > 0 else "small"
        lines.append(f"the outputs are {100 * abs(gain):.2g}% too {word} on the whole")
    elif bias := _lean(np.ones(count), usual, got - nearest, reach):
        word = "high" if bias > 0 else "low"
        lines.append(f"the outputs are too {word} by {abs(bias):.2g} on the whole")
    missed, undecided = int((got != nearest).sum()), int((low != high).sum())
    half_step = np.ldexp(2.0 ** -precision(truth.kind), np.frexp(np.maximum(abs(got), tiny))[1] - 1)
    excess = np.maximum(np.abs(got - value) - half_step, 0) / usual
    rms = math.sqrt(np.mean(excess**2))
    if missed > undecided + DEVIATIONS * (math.sqrt(undecided) + 1):
        lines.append(
            f"{100 * missed / count:.3g}% of the outputs are not the nearest number,"
            f" and at most {100 * undecided / count:.3g}% may be"
        )
    elif rms > 1 + (DEVIATIONS - 1) / math.sqrt(count):
        lines.append(f"the RMS error is {rms:.3g} times its limit")
    return tuple(lines)


def judge(truth: Truth, result: Array, flushes: bool = False) -> Verdict:
    """The result has the truth's shape and type."""
    with np.errstate(all="ignore"):
        got = result.astype(np.float64).ravel()
        wrong = _outside(truth, got, flushes)
        if truth.other:
            wrong &= _outside(truth.other, got, flushes)
        together = () if wrong.any() else _together(truth, got, flushes)
        return Verdict(wrong, int((truth.is_wide() & ~wrong).sum()), together)


def reason(truth: Truth, index: int) -> str:
    """What a finding says under a wrong element."""
    return f"the true value is {truth.value[index]:.9g}, and the bound {truth.worst[index]:.3g}"
