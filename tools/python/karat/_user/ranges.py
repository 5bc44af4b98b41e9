"""What a user may narrow: the sizes of a dimension, and the values of an input or a parameter."""

import math
import numbers
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from karat._arrays import dtype
from karat._bounds.arithmetic import is_float
from karat._user.signature import Expression, expression

MOST_VALUES = 32
MOST_SIZE = 2**26


@dataclass(frozen=True)
class Sizes:
    """Those of one dimension. `most` is None unless the user has set it."""

    least: int = 1
    most: int | None = None
    multiple: int = 1
    values: tuple[int, ...] = ()

    def nearest(self, size: int) -> int:
        """The next larger one that it can have, or its largest."""
        if self.values:
            return next((each for each in self.values if each >= size), self.values[-1])
        size = min(max(size, self.least), self.most or MOST_SIZE)
        return -(-size // self.multiple) * self.multiple


def sizes_of(name: str, given: Any) -> Sizes:
    """From a range, a number, or a list of numbers."""
    if isinstance(given, range) and given and given.step > 0 and given.start % given.step == 0:
        sizes = Sizes(max(given.start, given.step), min(given[-1], MOST_SIZE), given.step)
        if sizes.least <= (sizes.most or 0):
            return sizes
    listed = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    values = [each for each, _ in zip(listed, range(MOST_VALUES + 1), strict=False)]
    if not 0 < len(values) <= MOST_VALUES or not all(
        isinstance(each, numbers.Integral) and 1 <= int(each) <= MOST_SIZE for each in values
    ):
        raise ValueError(
            f"the sizes of {name} must be a range of multiples, such as range(8, 4097, 8), or up to"
            f" {MOST_VALUES} numbers from 1 to 2^26"
        )
    ordered = tuple(sorted(set(map(int, values))))
    return Sizes(ordered[0], ordered[-1], 1, ordered)


@dataclass(frozen=True)
class Domain:
    """A closed range. The ends of an integer input's are expressions."""

    low: Expression
    high: Expression


def domain_of(name: str, type_name: str | None, given: Any) -> Domain | None:
    """None is for a floating-point input that may hold anything, special values included."""
    kind = dtype(type_name or "f32")
    if is_float(kind):
        if given is None:
            return None
        if isinstance(given, tuple | list) and len(given) == 2:
            low, high = (
                end if each is None else each
                for each, end in zip(given, (-math.inf, math.inf), strict=True)
            )
            if isinstance(low, numbers.Real) and isinstance(high, numbers.Real) and low <= high:
                return Domain(float(low), float(high))
        raise ValueError(f"the domain of {name} must be (lowest, highest), such as (0, math.inf)")
    least, most = (0, 1) if kind == np.bool_ else (np.iinfo(kind).min, np.iinfo(kind).max)
    if given is None and kind.itemsize <= 2:
        return Domain(int(least), int(most))
    if isinstance(given, str):
        return Domain(0, ["-", expression(given), 1])
    if isinstance(given, range) and given and given.step == 1:
        given = (given[0], given[-1])
    if isinstance(given, tuple | list) and len(given) == 2:
        low, high = (expression(each) if isinstance(each, str) else each for each in given)
        fixed = [each for each in (low, high) if not isinstance(each, str | list)]
        fits = all(
            type(each) is int and max(least, -(2**53)) <= each <= min(most, 2**53) for each in fixed
        )
        if fits and fixed == sorted(fixed):
            return Domain(low, high)
    raise ValueError(
        f'the integers of {name} need a domain that their type holds: "n" for indices below a'
        " dimension, or (lowest, highest)"
    )


def _plain(name: str, value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, tuple | list) and 0 < len(value) <= 8:
        if all(type(each) is int for each in value):
            return tuple(value)
    elif isinstance(value, str):
        if value.isascii() and value.replace("-", "_").isidentifier() and not value.isupper():
            return value
    elif (
        not math.isnan(value)
        if isinstance(value, float)
        else isinstance(value, int) and abs(value) < 2**62
    ):
        return value
    raise ValueError(
        f"the parameter {name} cannot be {value!r}: it takes a number, a truth value, a tuple of up"
        " to 8 integers, or a word in lower case"
    )


def values_of(name: str, given: Any) -> tuple[Any, ...]:
    """Those of a parameter, which all come to be of one kind."""
    listed = given if isinstance(given, list | tuple | range) else [given]
    if not 0 < len(listed) <= MOST_VALUES:
        raise ValueError(f"the parameter {name} takes from 1 to {MOST_VALUES} values")
    values = [_plain(name, each) for each in listed]
    if {type(each) for each in values} == {int, float}:
        values = list(map(float, values))
    if len({(type(each), isinstance(each, tuple) and len(each)) for each in values}) > 1:
        raise ValueError(f"the values of the parameter {name} are not all of one kind")
    return tuple(dict.fromkeys(values))
