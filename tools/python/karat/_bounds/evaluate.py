"""From a formula and its inputs to the truth of each output."""

import functools
import importlib
import inspect
import sys
import traceback
import types
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from karat._arrays import Array
from karat._bounds.arithmetic import (
    Arithmetic,
    Declared,
    FormulaError,
    Parameter,
    current,
    evaluating,
    is_float,
)
from karat._bounds.bounded import Bounded
from karat._bounds.casts import cast, maybe_rounded
from karat._bounds.numpy_array import Tracked
from karat._bounds.verdict import Truth

Formula = Callable[..., Any]
_LIBRARIES = ("numpy", "torch", "scipy", "karat", "ml_dtypes")


def rounded(x: Any) -> Any:
    """In a formula, marks a value that a kernel may round to the call's type. It returns `x`."""
    if isinstance(x, Tracked):
        return Tracked(maybe_rounded(x.state, current().arithmetic.stored), x.dtype)
    if current(None) and type(x).__module__.startswith("torch"):
        return importlib.import_module("karat._bounds.torch_formula").rounded(x)
    return x


def _names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in (each for each in code.co_consts if isinstance(each, types.CodeType)):
        yield from _names_in(inner)


def _libraries_of(formula: Any, seen: set[int]) -> set[str]:
    """Those that it names, itself or through its helpers."""
    formula = formula.formula if isinstance(formula, Declared) else formula
    formula = inspect.unwrap(formula.func if isinstance(formula, functools.partial) else formula)
    module = formula.__name__ if inspect.ismodule(formula) else getattr(formula, "__module__", "")
    library = "numpy" if isinstance(formula, np.ufunc) else str(module).partition(".")[0]
    if library in _LIBRARIES or not isinstance(formula, types.FunctionType) or id(formula) in seen:
        return {library}
    seen.add(id(formula))
    named = set(_names_in(formula.__code__))
    used = [formula.__globals__[name] for name in named & formula.__globals__.keys()]
    used += inspect.getclosurevars(formula).nonlocals.values()
    found = (_libraries_of(each, seen) for each in used if callable(each) or inspect.ismodule(each))
    return (named & {"torch"}).union(*found)


def libraries_for(formula: Formula, likelier: str | None = None) -> list[str]:
    """Those to try it in. One that uses only operators and methods could be in either."""
    named = _libraries_of(formula, set())
    if other := named & {"jax", "tensorflow"}:
        raise FormulaError(f"uses {min(other)}, and must be in NumPy or PyTorch")
    if "torch" in named:
        return ["torch"]
    if "torch" not in sys.modules:
        return ["numpy"]
    if likelier is None:
        beside = getattr(inspect.unwrap(formula), "__globals__", {}).values()
        imported = {each.__name__.partition(".")[0] for each in beside if inspect.ismodule(each)}
        likelier = "torch" if "torch" in imported and "numpy" not in imported else "numpy"
    return ["numpy", "torch"] if "numpy" in named or likelier == "numpy" else ["torch", "numpy"]


def _place_of(fault: BaseException) -> str:
    """The last line of the user's own code."""
    for frame in reversed(traceback.extract_tb(fault.__traceback__)):
        folders = Path(frame.filename).parts[:-1]
        ours = frame.filename.startswith(str(Path(__file__).parents[1]))
        if not ours and "site-packages" not in folders and not frame.filename.startswith("<"):
            return f" at {Path(frame.filename).name}:{frame.lineno}"
    return ""


@dataclass(frozen=True)
class Results:
    """What a formula gave, with the types that it gave them, and what that took."""

    outputs: list[tuple[Bounded, np.dtype[Any]]]
    arithmetic: Arithmetic
    steps: int
    shapes: set[tuple[int, ...]]
    largest_input: float

    def truth(self, index: int, kind: np.dtype[Any]) -> Truth:
        """Of an output that is stored in this type. That rounding is the judge's to allow."""
        result, given = self.outputs[index]
        while result.unrounded and result.unrounded[0] == kind:
            result = result.unrounded[1]
        if is_float(given) and not is_float(kind):
            with evaluating(self.arithmetic):
                result = cast(result, kind)
        # In a kernel's own order, a factor may underflow before it meets the largest input.
        lost = self.arithmetic.underflow * 2.0**-14 * self.largest_input
        return Truth.of(result, kind, lost)


def evaluate(
    formula: Formula,
    library: str,
    inputs: Sequence[Array],
    params: dict[str, Any],
    arithmetic: Arithmetic,
) -> Results:
    """Whatever goes wrong is a FormulaError, whose message continues "the formula ..."."""
    run = importlib.import_module(f"karat._bounds.{library}_formula").run
    with evaluating(arithmetic) as evaluation:
        evaluation.has_integer_inputs = not all(is_float(each.dtype) for each in inputs)
        given = {
            name: Parameter(value) if isinstance(value, float) else value
            for name, value in params.items()
        }
        try:
            outputs = run(formula, inputs, given)
        except FormulaError as fault:
            raise FormulaError(f"is refused{_place_of(fault)}: {fault}") from fault
        except (Exception, SystemExit) as fault:
            cause = f"{type(fault).__name__}{_place_of(fault)}: {fault}".splitlines()[0]
            raise FormulaError(f"raised {cause}") from fault
        largest = max((Bounded(each.astype(np.float64)).largest for each in inputs), default=0)
    return Results(outputs, arithmetic, evaluation.steps, evaluation.shapes, largest)


def evaluate_in_any(formula: Formula, libraries: Sequence[str], *rest: Any) -> tuple[str, Results]:
    """In the first library that it runs in. If there is none, the error is that of the first."""
    try:
        return libraries[0], evaluate(formula, libraries[0], *rest)
    except FormulaError as fault:
        if len(libraries) == 1:
            raise
        try:
            return evaluate_in_any(formula, libraries[1:], *rest)
        except FormulaError:
            raise fault from fault.__cause__
