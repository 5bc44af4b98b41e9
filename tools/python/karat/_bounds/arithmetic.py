"""The arithmetic that a legitimate kernel may have, and the formula's parameters in it."""

import math
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import ml_dtypes
import numpy as np

from karat._arrays import Array, dtype

U = 2.0**-24
_limits: Any = ml_dtypes.finfo


class FormulaError(Exception):
    """A formula cannot judge anything: it is malformed, raises, or uses what has no bound."""


class Declared:
    """A formula that has been declared as an operation. Another formula may call it."""

    formula: Callable[..., Any]


def refusal(what: str, advice: str = "") -> FormulaError:
    """For something that Karat would have to guess at."""
    return FormulaError(f"Karat cannot bound {what}" + (f"; {advice}" if advice else ""))


def is_float(kind: np.dtype[Any]) -> bool:
    """NumPy does not count the types of ml_dtypes as floating-point."""
    return kind.kind not in "biuc"


def round_to(kind: np.dtype[Any], values: Array) -> Array:
    """As a kernel stores a result that it has in f32."""
    return np.asarray(values).astype(np.float32).astype(kind, copy=False)


def smallest_normal(kind: np.dtype[Any]) -> float:
    return float(_limits(kind).smallest_normal)


def precision(kind: np.dtype[Any]) -> int:
    """The bits of a significand, the implied one included."""
    return int(_limits(kind).nmant) + 1


@dataclass(frozen=True)
class Arithmetic:
    """The call's type, and what its kernel declares."""

    storage: str = "f32"
    flushes_subnormals: bool = False
    operand_bits: int = 0
    accumulator_bits: int = 0
    function_bits: int = 0

    @cached_property
    def stored(self) -> np.dtype[Any]:
        return dtype(self.storage if self.storage in ("f16", "bf16") else "f32")

    @cached_property
    def roundoff(self) -> float:
        return 2.0 ** -min(self.operand_bits or 24, 24)

    @cached_property
    def sum_roundoff(self) -> float:
        return 2.0 ** -min(self.accumulator_bits or 24, 24)

    @cached_property
    def _has_range_of_f16(self) -> bool:
        return self.storage == "f16" and max(self.roundoff, self.sum_roundoff) >= 2.0**-11

    @cached_property
    def overflow(self) -> float:
        """The least number that is rounded to infinity."""
        return 65520.0 if self._has_range_of_f16 else 2.0**128 - 2.0**103

    @cached_property
    def underflow(self) -> float:
        """What a product may lose. In another order it underflows before its last factor."""
        if self._has_range_of_f16:
            return 2.0**-14 if self.flushes_subnormals else 2.0**-24
        return 2.0**-110 if self.flushes_subnormals else 2.0**-133

    def function_error(self, default_bits: int) -> float:
        return 2.0 ** -min(self.function_bits or default_bits, default_bits)


@dataclass
class Evaluation:
    """One run of a formula."""

    arithmetic: Arithmetic
    # PyTorch turns a parameter into a plain float, so its error is found again by its value.
    scalar_errors: dict[float, float] = field(default_factory=dict)
    has_integer_inputs: bool = False
    steps: int = 0
    shapes: set[tuple[int, ...]] = field(default_factory=set)  # Of the steps' results.


_current: ContextVar[Evaluation] = ContextVar("evaluation")
current = _current.get


@contextmanager
def evaluating(arithmetic: Arithmetic) -> Iterator[Evaluation]:
    """All that works on bounded numbers needs this around it."""
    token = _current.set(Evaluation(arithmetic))
    try:
        with np.errstate(all="ignore"):
            yield current()
    finally:
        _current.reset(token)


def _rounding_error(value: float) -> float:
    return abs(value - float(np.float32(value))) if math.isfinite(value) else 0.0


def _tracked(function: Callable[[Any, Any], Any], roundings: int, swapped: bool = False) -> Any:
    def method(self: "Parameter", other: Any) -> Any:
        if not isinstance(other, int | float):
            return NotImplemented
        pair = (other, self) if swapped else (self, other)
        a, b = map(np.float64, pair)
        value = function(*map(float, pair))
        da, db = (getattr(each, "error", _rounding_error(float(each))) for each in pair)
        moved = abs(function(a + da, b) - value) + abs(function(a, b + db) - value)
        return Parameter(value, float(moved) + roundings * U * abs(value))

    return method


class Parameter(float):
    """A real parameter. A kernel may work out `1 - beta` in f32, or be given it in float64."""

    error: float

    def __new__(cls, value: float, error: float | None = None) -> "Parameter":
        self = super().__new__(cls, value)
        self.error = _rounding_error(value) if error is None else error
        if error and math.isfinite(error):
            known = current().scalar_errors
            known[abs(value)] = max(error, known.get(abs(value), 0))
        return self

    __add__ = __radd__ = _tracked(operator.add, 1)
    __mul__ = __rmul__ = _tracked(operator.mul, 1)
    __sub__, __rsub__ = _tracked(operator.sub, 1), _tracked(operator.sub, 1, swapped=True)
    __truediv__ = _tracked(operator.truediv, 2)
    __rtruediv__ = _tracked(operator.truediv, 2, swapped=True)
    __pow__, __rpow__ = _tracked(operator.pow, 4), _tracked(operator.pow, 4, swapped=True)
