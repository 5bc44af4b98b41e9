"""karat.assert_close: the verdict on one result, inside any test."""

import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from karat._arrays import Array, as_array, type_name
from karat._bounds.arithmetic import Arithmetic, FormulaError, is_float
from karat._bounds.evaluate import Results, evaluate, evaluate_in_any, libraries_for
from karat._bounds.verdict import Truth, Verdict, judge, reason
from karat._user.advice import advise
from karat._user.operation import FLOAT_TYPES, Operation

_DECLARATIONS = {each.name for each in fields(Arithmetic)} - {"storage"}
_ELEMENTS_SHOWN = 3
_RULES = {
    "shape": "USER-1  each output has the shape and the type that are stated for it",
    "element": "USER-2  each element is the formula's value, within the bound of f32 arithmetic",
    "whole": "USER-3  the errors of a whole output are those of rounding",
}


def _is_tensor(value: Any) -> bool:
    return hasattr(value, "__dlpack__") or isinstance(value, np.generic)


def _array_of(tensor: Any) -> Array:
    return as_array(tensor.detach() if hasattr(tensor, "detach") else tensor)


def _binding(
    formula: Callable[..., Any], inputs: Sequence[Any], params: dict[str, Any]
) -> tuple[Callable[..., Any], list[Array], dict[str, Any]]:
    """Tensors are inputs and the rest are parameters, however each was passed."""
    try:
        bound = inspect.signature(formula).bind(*inputs, **params)
    except ValueError:  # It is one of a library's own functions, which has no signature.
        given = dict(enumerate(inputs)) | params
    except TypeError as fault:
        raise FormulaError(f"the formula cannot take these arguments: {fault}") from None
    else:
        defaults = {  # A kernel may round these too.
            name: each.default
            for name, each in bound.signature.parameters.items()
            if isinstance(each.default, float)
            and name not in bound.arguments
            and each.kind != each.POSITIONAL_ONLY
        }
        given = dict(enumerate(bound.args)) | bound.kwargs | defaults
    tensors = [key for key, value in given.items() if _is_tensor(value)]
    lists = [each for each in given.values() if isinstance(each, list | tuple)]
    if not tensors or any(hasattr(part, "__dlpack__") for each in lists for part in each):
        raise FormulaError(
            "the formula must be given each of its tensors as an argument of its own"
        )
    others = {str(key): value for key, value in given.items() if key not in tensors}

    def call(function: Callable[..., Any], *arrays: Any, **numbers: Any) -> Any:
        values = {key: numbers.get(str(key)) for key in given} | dict(
            zip(tensors, arrays, strict=True)
        )
        by_name = {key: value for key, value in values.items() if isinstance(key, str)}
        return function(*(values[key] for key in values if key not in by_name), **by_name)

    return functools.partial(call, formula), [_array_of(given[key]) for key in tensors], others


def _places(truth: Truth, wrong: Array) -> Iterator[str]:
    """Where the wrong elements lie, along each axis on which that says something."""
    where = np.nonzero(wrong.reshape(truth.shape)) if truth.shape else ()
    for axis, (indices, extent) in enumerate(zip(where, truth.shape, strict=True)):
        low, high = int(indices.min()), int(indices.max())
        if 2 * (high - low + 1) <= extent and len(indices) > 1:
            span = f"index {low}" if low == high else f"indices {low} to {high}"
            yield f"all of them are at {span} of the {extent} along axis {axis}"


def _lines(name: str, truth: Truth, got: Array, verdict: Verdict) -> Iterator[str]:
    wrong = np.flatnonzero(verdict.wrong)
    if wrong.size:
        yield f"{wrong.size} of {got.size} elements of {name} differ"
        yield from _places(truth, verdict.wrong)
    for index in map(int, wrong[:_ELEMENTS_SHOWN]):
        place = ",".join(map(str, np.unravel_index(index, truth.shape)))
        expected, given = (f"{float(each.flat[index]):.9g}" for each in (truth.expected, got))
        yield f"{name}[{place}]   expected {expected}   got {given}"
        yield f"  {reason(truth, index)}"
    yield from (f"in {name}, {line}" for line in verdict.together)


def _says_nothing(truth: Truth, got: Array, verdict: Verdict, scale: float) -> bool:
    """The very number that the formula gives needs no bound, unless even float64 may be wrong."""
    if not verdict.too_wide:
        return False
    is_exact = np.array_equal(got.astype(np.float64), truth.expected.astype(np.float64), True)
    return not (is_exact and truth.worst.max() <= scale)


def _finding(heading: str, lines: Sequence[str], rule: str = "") -> AssertionError:
    cited = [f"rule    {_RULES[rule]}"] if rule else []
    return AssertionError("\n  ".join([heading, *lines, *cited]))


def _check_forms(heading: str, names: list[str], results: Results, actual: list[Array]) -> None:
    if len(actual) != len(results.outputs):
        counts = f"the formula has {len(results.outputs)} results, and there are {len(actual)}"
        raise _finding(f"FAIL  {heading}", [counts], "shape")
    for name, (result, kind), got in zip(names, results.outputs, actual, strict=True):
        if result.shape != got.shape or (is_float(kind) and got.dtype == np.bool_):
            forms = f"expected {list(result.shape)}   got {type_name(got.dtype)}{list(got.shape)}"
            raise _finding(f"FAIL  {heading}", [f"{name}   {forms}"], "shape")


def assert_close(actual: Any, formula: Callable[..., Any], /, *inputs: Any, **params: Any) -> None:
    """Raises AssertionError unless `actual` is a legitimate result of `formula(*inputs, **params)`.

    The tensors may be NumPy's, PyTorch's or JAX's, on any device. `actual` is a tuple if the
    formula has several results. A kernel's declarations, such as `operand_bits=11`, go among the
    parameters. A formula that cannot be bounded raises FormulaError.
    """
    __tracebackhide__ = True
    got = [_array_of(each) for each in (actual if isinstance(actual, tuple | list) else (actual,))]
    if any(each.dtype.kind in "fc" and each.itemsize > 4 for each in got):
        raise TypeError("the bounds are for f32 arithmetic, and say little of a result in float64")
    declared = {name: params.pop(name) for name in _DECLARATIONS & params.keys()}
    is_declared = isinstance(formula, Operation)
    function = formula.formula if isinstance(formula, Operation) else formula
    bound, arrays, numbers = _binding(function, inputs, params)
    names = [type_name(each.dtype) for each in arrays + got]
    narrow = [name for name in names if name in FLOAT_TYPES[1:]]
    arithmetic = Arithmetic((narrow or ["f32"])[0], **declared)
    in_torch = any(
        type(each).__module__.startswith("torch") for each in [*inputs, *params.values()]
    )
    name = str(getattr(formula, "name" if is_declared else "__name__", "the formula"))
    try:
        libraries = libraries_for(function, "torch" if in_torch else "numpy")
        library, results = evaluate_in_any(bound, libraries, arrays, numbers, arithmetic)
    except FormulaError as fault:
        raise FormulaError(f"the formula {name} {fault}") from fault.__cause__
    shapes = (f"{type_name(each.dtype)}{list(each.shape)}".replace(" ", "") for each in arrays)
    heading = f"{name}({', '.join(shapes)})"
    outputs = [f"output_{i}" for i in range(len(got))] if len(got) > 1 else ["output"]
    outputs = list(formula.outputs) if isinstance(formula, Operation) else outputs
    _check_forms(heading, outputs, results, got)

    def judged(by: Results) -> list[tuple[str, Truth, Array, Verdict]]:
        truths = [by.truth(i, each.dtype) for i, each in enumerate(got)]
        flushes = by.arithmetic.flushes_subnormals
        rows = zip(outputs, truths, got, strict=True)
        return [(each, truth, array, judge(truth, array, flushes)) for each, truth, array in rows]

    def passes(other: Arithmetic) -> bool:
        rows = judged(evaluate(bound, library, arrays, numbers, other))
        is_empty = not other.flushes_subnormals and any(row[3].too_wide for row in rows)
        return not is_empty and not any(row[3].fails for row in rows)

    rows = judged(results)
    if lines := [line for row in rows for line in _lines(*row)]:
        if passes(replace(arithmetic, flushes_subnormals=True)):
            lines.append("it would be legitimate with flushes_subnormals=True")
        else:
            lines += advise(arithmetic, passes).splitlines()
        rule = "element" if any(row[3].wrong.any() for row in rows) else "whole"
        raise _finding(f"FAIL  {heading}", lines, rule)
    for output, truth, array, verdict in rows:
        if _says_nothing(truth, array, verdict, results.largest_input):
            raise _finding(
                f"UNJUDGED  {heading}",
                [
                    f"the bound is too wide to mean anything on {verdict.unjudged} of the"
                    f" {array.size} elements of {output}",
                    "that is no pass: use a smaller call, or a formula in which less cancels",
                ],
            )
