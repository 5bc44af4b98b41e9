"""What the driver is told of an operation: conformance/formulas/definition.c reads it."""

import hashlib
import inspect
import itertools
import math
from pathlib import Path
from typing import Any

from karat._user.operation import Operation
from karat._user.signature import Expression, Term, names_in, value_of
from karat._user.survey import LEADING, Survey

_BATCH, _VECTOR, _REDUCED, _WINDOW = range(4)  # As karat_size_class has them.
_MOST = {_BATCH: 2**17, _VECTOR: 2**13, _REDUCED: 2**17, _WINDOW: 7}
_MOST_IN_A_LOOP = 300
_USUAL_STEPS = 12
_ELEMENTS_OF_A_STEP = 200  # That take as long as a step of a formula does however small it is.

# conformance/formulas/data.c and conformance/generator/data.h say what these are.
_FIRST_DATA = """integers bell_by_row bell_times2p-9 bell_times2p3 bell_times2p6 offset negative
    relu rising falling ties halves large_integers thousands large_mean far_below masked patchwork
    constant outlier wide cancel ones zero both_zeros bell_times2p-20 specials"""
_LATER_DATA = """integers like_first near_first bell_by_row bell_times2p-9 bell_times2p6 offset
    negative thousands ones zero wide"""
_INTEGER_DATA = "any rising least most repeated ends"


def _text(value: Any) -> str:
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


class _Description:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.operation = survey, survey.operation
        self.terms = [*self.operation.inputs.values(), *self.operation.outputs.values()]
        self.dims = [*self.operation.dims, *([LEADING] * any(t.leading for t in self.terms))]
        self.loops = [dim for dim in self.dims if survey.is_loop(dim)]

    def program(self, expression: Expression) -> Any:
        """With ["dim", number] and ["param", its first slot] for the names."""
        if isinstance(expression, list):
            sign, *parts = expression
            return expression if sign == "axis" else [sign, *map(self.program, parts)]
        if not isinstance(expression, str):
            return expression
        if expression in self.dims:
            return ["dim", self.dims.index(expression)]
        index = [each.name for each in self.operation.params].index(expression)
        return ["param", sum(each.slots for each in self.operation.params[:index])]

    def tensor(self, name: str, term: Term, type_name: str | None) -> dict[str, Any]:
        axes = [self.program(axis) for axis in term.axes]
        return {"name": name, "type": type_name, "leading": term.leading, "axes": axes}

    def input(self, index: int, name: str, term: Term) -> dict[str, Any]:
        described = self.tensor(name, term, term.type)
        is_real = term.is_real
        own = self.operation.forward or self.operation
        comes_first = index == self.operation.type_input or name == list(own.inputs)[own.type_input]
        kinds = (_FIRST_DATA if comes_first else _LATER_DATA).split()
        if (usual := self.survey.data[name]) != "bell":
            kinds[1:1] = ["bell"]
        described["data"] = " ".join(dict.fromkeys([usual, *kinds])) if is_real else _INTEGER_DATA
        if domain := self.operation.domains[name]:
            ends = (domain.low, domain.high)
            described["domain"] = [repr(end) if is_real else self.program(end) for end in ends]
        return described

    def dims_of(self, term: Term) -> int:
        """How many of its axes grow with some dimension."""
        return term.leading + sum(
            not set(self.dims).isdisjoint(names_in(axis)) for axis in term.axes
        )

    def size_class(self, dim: str) -> int:
        def axes_of(terms: Any) -> set[str]:
            return {name for term in terms for axis in term.axes for name in names_in(axis)}

        if dim in self.survey.windows:
            return _WINDOW
        own = self.operation.forward or self.operation
        last = {name for term in self.terms for axis in term.axes[-1:] for name in names_in(axis)}
        later = {name for term in self.terms for axis in term.axes[1:] for name in names_in(axis)}
        if dim == LEADING:
            return _BATCH
        if dim not in axes_of(own.outputs.values()):
            return _REDUCED
        if dim not in later and any(
            len(term.axes) > 1 and dim in axes_of([term]) for term in self.terms
        ):
            return _BATCH
        return _REDUCED if dim in last else _VECTOR

    def dim(self, name: str) -> dict[str, Any]:
        size_class = self.size_class(name)
        most = _MOST_IN_A_LOOP if name in self.loops else _MOST[size_class]
        if name == LEADING:
            return {"name": name, "class": size_class, "least": 1, "most": most, "multiple": 1}
        sizes = self.operation.sizes[name]
        narrow = {each: self.operation.sizes[each].least for each in self.survey.windows}
        tried = range(sizes.least, self.survey.sizes[name], sizes.multiple)
        valid = (n for n in tried if self.survey.is_valid(self.survey.sizes | narrow | {name: n}))
        least = sizes.least if sizes.values else next(valid, self.survey.sizes[name])
        return {
            "name": name,
            "class": size_class,
            "least": least,
            "most": sizes.most or sizes.nearest(max(most, 2 * least)),
            "multiple": sizes.multiple,
            "values": sizes.values,
            "program": self.program(self.operation.dims[name]),
            "declared": [sizes.least, sizes.most or 2**62],
        }

    def param(self, index: int) -> dict[str, Any]:
        param = self.operation.params[index]
        values = self.survey.values_of(index)
        return {
            "name": param.name,
            "kind": type(values[0]).__name__,
            "slots": param.slots,
            "values": " ".join(map(_text, values)),
        }

    def costs(self) -> list[list[Any]]:
        """Products, each of a number and some expressions, that stand for the time of a call."""
        values = self.survey.sizes | self.survey.params
        axes = [axis for term in self.terms for axis in term.axes if not isinstance(axis, int)]
        known: dict[int, list[Any]] = {}  # Two expressions may happen to have one value.
        for each in [*self.dims, *axes]:
            if self.program(each) not in (alike := known.setdefault(value_of(each, values), [])):
                alike.append(self.program(each))
        # A formula of many steps takes longer for each element.
        weight = 1 if self.loops else -(-self.survey.usual.steps // _USUAL_STEPS)
        found = {}
        for shape in sorted(self.survey.usual.shapes):
            number, factors = weight, []
            for extent in shape:
                for size in sorted(known.keys() - {0, 1}, reverse=True):
                    while extent and extent % size == 0:
                        extent //= size
                        factors.append(known[size])
                number *= extent
            for reading in itertools.islice(itertools.product(*factors), 16):
                found[str(reading)] = [number, *reading]
        if self.loops:
            steps = self.survey.usual.steps / math.prod(values[dim] for dim in self.loops)
            found["loops"] = [
                math.ceil(steps * _ELEMENTS_OF_A_STEP),
                *map(self.program, self.loops),
            ]
        return list(found.values())


def digest_of(operation: Operation) -> str:
    """Of the file that has its formula."""
    path = inspect.getsourcefile(inspect.unwrap((operation.forward or operation).formula))
    return "sha256:" + hashlib.sha256(Path(path).read_bytes() if path else b"").hexdigest()


def describe(survey: Survey) -> dict[str, Any]:
    operation, work = survey.operation, _Description(survey)
    first_input, first_output = work.terms[0], work.terms[len(operation.inputs)]
    outputs = zip(operation.outputs.items(), survey.output_types, strict=True)
    costs, batched = work.costs(), survey.batched_inputs()
    return {
        "name": operation.name,
        "place": operation.place,
        "digest": digest_of(operation),
        "types": " ".join(operation.types),
        "type_input": operation.type_input,
        "in_place": first_input == first_output and first_input.type == survey.output_types[0],
        "inputs": [work.input(i, *each) for i, each in enumerate(operation.inputs.items())],
        "outputs": [work.tensor(name, term, kind) for (name, term), kind in outputs],
        "params": [work.param(i) for i in range(len(operation.params))],
        "dims": [work.dim(name) for name in work.dims],
        "costs": costs,
        "most_dims": max(1, *(len(each) - 1 for each in costs), *map(work.dims_of, work.terms)),
        "batched_inputs": sum(1 << index for index in batched),
        "batch_dim": work.dims.index(survey.first_dim) if batched else 0,
    }
