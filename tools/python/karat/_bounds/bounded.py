"""An array of true values, with how far a legitimate kernel's may lie from each."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from karat._arrays import Array
from karat._bounds.arithmetic import U, current, is_float, refusal, smallest_normal

WORST, DRIFT, NOISE = range(3)
DEVIATIONS = 4.5  # Of noise that counts as drift.


@dataclass(frozen=True, eq=False)
class Bounded:
    """Its arrays are float64, have one shape, and never change.

    `errors` is empty for exact numbers, and otherwise has up to three arrays. WORST is derived,
    and is infinite where nothing can be said. DRIFT is the same, but for an empirical share of each
    long sum's roundings. NOISE comes from roundings to a storage type, which a sum mostly cancels.
    A value that is not finite, and has no error, is certain.
    """

    value: Array
    errors: tuple[Array, ...] = ()
    terms: int = 1  # Of the sum that it is, among which a later term may be added instead.
    # Finite if it is whole numbers that no order has to round; then the largest partial sum. Its
    # errors still count once it is scaled, since a kernel may scale the terms first.
    reach: float = math.inf
    factor: float = 0  # If it is a product: its largest factor, which may be applied last.
    exponential: bool = False  # A kernel may hold it under another maximum.
    selected: bool = (
        False  # It is the largest or the smallest of some elements, and so one of them.
    )
    constant: bool = False  # It rests on no input, as the edges of a pooling's windows do not.
    unrounded: "tuple[np.dtype[Any], Bounded] | None" = None  # If it has just been cast.
    # If it has just been chosen by a condition that is in doubt: what it is, and what it may be.
    branches: "tuple[Bounded, Bounded] | None" = None

    @property
    def shape(self) -> tuple[int, ...]:
        return self.value.shape

    @cached_property
    def size(self) -> Array:
        return np.abs(self.value)

    @cached_property
    def largest(self) -> float:
        """Of its finite magnitudes."""
        top = float(self.size.max(initial=0))
        return top if top < math.inf else float(self.size.max(where=self.size < np.inf, initial=0))

    @property
    def worst(self) -> Array:
        return self.errors[WORST] if self.errors else np.zeros(())

    @property
    def sharp(self) -> "Bounded":
        """For a use that cannot be moved inside of a sum."""
        return Bounded(self.value, reach=self.reach) if self.reach < math.inf else self

    @property
    def decisive(self) -> "Bounded":
        """For a comparison or a step. What a formula decides from constants is part of it."""
        return Bounded(self.value, constant=True) if self.constant else self.sharp

    def error(self, kind: int) -> Array | None:
        if kind < len(self.errors):
            return self.errors[kind]
        return self.errors[WORST] if self.errors and kind == DRIFT else None

    def coherent(self) -> "Bounded":
        """For numbers that are used several times, whose noise need no longer cancel."""
        if len(self.errors) <= NOISE:
            return self
        worst, drift, noise = self.errors
        return replace(self, errors=(worst, drift + noise))


def _reach_of(values: Array) -> float:
    for part in (values.flat[:8], values):
        if not (np.rint(part) == part).all():
            return math.inf
    largest = float(np.abs(values).max(initial=0))
    return largest if largest * current().arithmetic.roundoff <= 1 else math.inf


def exact(values: Array) -> Bounded:
    """Numbers that f32 holds."""
    wide = np.asarray(values, np.float64)
    return Bounded(wide, reach=_reach_of(wide))


def lift(given: Any) -> Bounded:
    """A number or a plain array. An array from outside may be data, and so may integers."""
    if isinstance(given, Bounded):
        return given
    if not isinstance(given, np.ndarray | np.generic):
        return made(given)
    if is_float(given.dtype):
        return lift_input(given) if given.ndim else made(given)
    return lift_input(given) if current().has_integer_inputs else made(given)


def made(given: Any) -> Bounded:
    """A constant of the formula's own."""
    return replace(lift_input(given), constant=True)


def lift_input(given: Any) -> Bounded:
    """A kernel has to round a number that f32 does not hold."""
    array = np.asarray(given)
    if array.dtype.kind in "cOSU":
        raise refusal("complex numbers" if array.dtype.kind == "c" else f"a {type(given).__name__}")
    lifted, evaluation = exact(array), current()
    arithmetic, value = evaluation.arithmetic, lifted.value
    error: Any = None
    if isinstance(given, float) and abs(given) in evaluation.scalar_errors:
        error = np.asarray(evaluation.scalar_errors[abs(given)] + 2 * U * abs(given))
    elif array.itemsize > 4 and lifted.reach == math.inf:
        lost = np.nan_to_num(np.abs(value - value.astype(np.float32)), posinf=np.inf)
        if lost.any() or arithmetic.operand_bits:
            relative = 2 * arithmetic.roundoff * np.nan_to_num(lifted.size, posinf=0)
            error = np.maximum(lost, relative)
    elif arithmetic.flushes_subnormals and is_float(array.dtype) and array.itemsize <= 4:
        error = np.where(lifted.size < smallest_normal(array.dtype), lifted.size, 0)
    return lifted if error is None or not error.any() else Bounded(value, (np.asarray(error),))


def within_limit(result: Any) -> Array:
    """A step's errors take several times the memory that its values do."""
    value = np.asarray(result, np.float64)
    if value.size > 2**27:
        raise refusal(f"a step of {value.size} elements", "the limit is 2^27, so use smaller sizes")
    return value


def depth_of(operands: Sequence[Bounded]) -> int:
    return max(len(each.errors) for each in operands)


def moved(
    move: Callable[..., Any], *operands: Bounded, fill: Callable[..., Any] | None = None
) -> Bounded:
    """Applies a function that only selects and arranges, and gives zeros anywhere else.

    `fill` stands in for it on the values, if it gives other constants there.
    """
    value = np.asarray((fill or move)(*(each.value for each in operands)))
    if value.size > sum(each.value.size for each in operands):
        operands = tuple(each.coherent() for each in operands)

    def errors_of(each: Bounded, kind: int) -> Array:
        error = each.error(kind)
        return np.zeros(each.shape) if error is None else error

    errors = tuple(
        np.asarray(move(*(errors_of(each, kind) for each in operands)))
        for kind in range(depth_of(operands))
    )
    current().steps += 1
    return Bounded(
        value,
        errors,
        max(each.terms for each in operands),
        max(_reach_of(value) if fill else 0, *(each.reach for each in operands)),
        max(each.factor for each in operands),
        any(each.exponential for each in operands),
        all(each.selected for each in operands),
        all(each.constant for each in operands),
    )


def widened(of: Bounded, jump: Array) -> Bounded:
    """With a further error, such as that of a branch which may go the other way."""
    if not np.any(jump):
        return of
    jump = np.broadcast_to(np.where(np.isnan(jump), np.inf, jump), of.shape)
    errors = [each + jump for each in of.errors[:NOISE]] or [jump.copy()]
    return Bounded(of.value, (*errors, *of.errors[NOISE:]))


def unknown_where(of: Bounded, mask: Any) -> Bounded:
    return widened(of, np.where(mask, np.inf, 0))


@dataclass(frozen=True)
class Specials:
    """For each element of a result: whether it rests on an operand of each kind."""

    unknown: Any
    nan: Any
    infinite: Any


def specials_of(operand: Bounded) -> Specials:
    known = np.isfinite(operand.worst)
    return Specials(
        np.broadcast_to(~known, operand.shape),
        np.isnan(operand.value) & known,
        np.isinf(operand.value) & known,
    )


def settled(
    value: Array,
    size: Array,
    errors: Sequence[Any],
    specials: Callable[[], Specials],
    **traits: Any,
) -> Bounded:
    """The result of a step, whose errors are made 0 or infinite where it is not plainly finite.

    A NaN that is handed on is certain. One that the step makes is not, nor is an overflow, since
    another order may avoid them. `size` is the largest magnitude on the way.
    """
    evaluation = current()
    evaluation.steps += 1
    evaluation.shapes.add(value.shape)
    limit = evaluation.arithmetic.overflow
    full = [np.asarray(each, np.float64) for each in errors]
    full = [each if each.shape == value.shape else each + np.zeros(value.shape) for each in full]
    if not size.max(initial=0) + full[WORST].max(initial=0) < limit:
        # An error may pass the limit by a little, so that a mask of the lowest number can be used.
        odd = ~((size < limit) & (size + full[WORST] < limit * (1 + 2.0**-16)))
        given = specials()
        certain = np.where(np.isnan(value), given.nan, given.infinite & ~given.unknown)
        replacement = np.where(certain, 0, np.inf)
        full = [np.where(odd, replacement, each) for each in full]
    return Bounded(value, tuple(full), **traits)


def combined(
    value: Any,
    own: Callable[[Array], Any],
    *parts: tuple[Bounded, Any],
    overrides: Callable[[Specials], Specials] | None = None,
    **traits: Any,
) -> Bounded:
    """The result of an elementwise step.

    `own` gives the step's rounding error from its magnitude. Each part is an operand and the
    largest slope that the step has along it, within its errors; None stands for 1.
    """
    value = within_limit(value)
    size = np.abs(value)
    rounding = own(size)
    operands = [each if each.value.size == value.size else each.coherent() for each, _ in parts]
    errors = []
    for kind in range(max(depth_of(operands), 1)):
        total = rounding if kind < NOISE else 0
        for operand, (_, slope) in zip(operands, parts, strict=True):
            if (error := operand.error(kind)) is not None:
                total = total + (error if slope is None else error * slope)
        errors.append(total)

    def specials() -> Specials:
        each = [specials_of(operand) for operand in operands]
        joined = Specials(
            *(
                np.logical_or.reduce(np.broadcast_arrays(*(getattr(one, name) for one in each)))
                for name in ("unknown", "nan", "infinite")
            )
        )
        return overrides(joined) if overrides else joined

    constant = all(each.constant for each in operands)
    result = settled(value, size, errors, specials, constant=constant, **traits)
    vars(result)["size"] = size
    return result
