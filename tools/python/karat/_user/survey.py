"""Tries a formula on small calls, to find its faults early and to learn what cases suit it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from karat._arrays import Array, dtype, type_name
from karat._bounds.arithmetic import Arithmetic, FormulaError, is_float
from karat._bounds.evaluate import Results, evaluate_in_any, libraries_for
from karat._bounds.verdict import Truth
from karat._user.operation import Operation
from karat._user.signature import Expression, Term, names_in, parts_of, value_of

LEADING = "..."  # As a dimension.
Shape = dict[str, int]  # A size for each dimension.

# Primes, so that the size of a result tells its dimensions.
_PROBE_SIZES = ((5, 7, 11, 13, 3, 17, 2), (19, 23, 29, 31, 37), (67, 71, 73), (257, 263))
_WINDOW_SIZES = (3, 2)
_NO_PARAMS: Mapping[str, Any] = {}
# What the usual data of an input may be. The first that gives no NaNs is taken.
_USUAL_DATA = {"bell": (-2, 2), "positive": (0.1, 3), "fraction": (0.05, 0.95), "offset": (2, 6)}


def shape_of(term: Term, sizes: Mapping[str, Any]) -> tuple[int, ...]:
    leading = (sizes[LEADING],) if term.leading else ()
    return (*leading, *(value_of(axis, sizes) for axis in term.axes))


def check_shapes(operation: Operation, results: Results, shapes: Sequence[tuple[int, ...]]) -> None:
    if len(results.outputs) != len(shapes):
        raise FormulaError(
            f"returned {len(results.outputs)} results, and its signature has {len(shapes)}"
        )
    for name, (result, _), shape in zip(operation.outputs, results.outputs, shapes, strict=True):
        if result.shape != shape:
            raise FormulaError(
                f"gave {name} the shape {list(result.shape)}, and its signature says {list(shape)}"
            )


class Survey:
    """Raises FormulaError if the formula cannot judge a kernel."""

    def __init__(self, operation: Operation) -> None:
        self.operation = operation
        self.libraries = ["torch"] if operation.forward else libraries_for(operation.formula)
        if (
            operation.forward
            and "torch" not in libraries_for(operation.forward.formula, "torch")[:1]
        ):
            raise FormulaError("is in NumPy, and gradient=True needs one in PyTorch")
        self.params = {each.name: each.values[0] for each in operation.params}
        self.windows = self._windows()
        self.data = dict.fromkeys(operation.inputs, "bell")
        self.sizes, self.usual = self._first_call()
        self.output_types = [
            term.type or (None if is_float(kind) else type_name(kind))
            for term, (_, kind) in zip(operation.outputs.values(), self.usual.outputs, strict=True)
        ]
        self._choose_data()
        self._check_width()

    def _windows(self) -> list[str]:
        """The dimensions that are taken from another, as r is in h-r+1."""
        terms = [*self.operation.outputs.values()]
        parts = [part for term in terms for axis in term.axes for part in parts_of(axis)]
        taken = {
            name
            for sign, left, right in parts
            if sign == "-" and left != 0
            for name in names_in(right)
        }
        return [name for name in self.operation.dims if name in taken]

    def is_valid(self, sizes: Shape) -> bool:
        terms = [*self.operation.inputs.values(), *self.operation.outputs.values()]
        try:
            return all(n >= 1 for term in terms for n in shape_of(term, sizes | self.params))
        except ZeroDivisionError:
            return False

    def _probe_sizes(self) -> Iterator[Shape]:
        """Small ones first. Then the last two or three dimensions grow, as an image's would."""
        dims = self.operation.sizes
        plain = [name for name in dims if name not in self.windows]
        for primes in _PROBE_SIZES:
            sizes = {name: _PROBE_SIZES[0][i % 7] for i, name in enumerate(plain)}
            if primes is not _PROBE_SIZES[0]:
                axes = [axis for term in self.operation.outputs.values() for axis in term.axes]
                shrunk = {
                    name for axis in axes if isinstance(axis, list) for name in names_in(axis)
                }
                grown = [name for name in plain if name in shrunk] or plain[-2:]
                sizes |= dict(zip(grown, primes, strict=False))
            sizes |= {name: _WINDOW_SIZES[i % 2] for i, name in enumerate(self.windows)}
            sizes = {name: dims[name].nearest(size) for name, size in sizes.items()} | {LEADING: 3}
            if self.is_valid(sizes):
                yield sizes

    def _first_call(self) -> tuple[Shape, Results]:
        first: FormulaError | None = None
        for sizes in self._probe_sizes():
            try:
                return sizes, self.run(sizes)
            except FormulaError as fault:
                shapes = (
                    shape_of(term, sizes | self.params) for term in self.operation.inputs.values()
                )
                first = first or FormulaError(
                    f"{fault}; its inputs were {', '.join(str(list(each)) for each in shapes)}"
                )
        raise first or FormulaError("has an empty tensor at every size that was tried")

    def _input(self, name: str, sizes: Shape, storage: str) -> Array:
        term, domain = self.operation.inputs[name], self.operation.domains[name]
        kind, shape = dtype(term.type or storage), shape_of(term, sizes | self.params)
        # Its first rows are the same in a call that has fewer.
        draws = np.random.default_rng(list(self.operation.inputs).index(name)).random(shape)
        low, high = _USUAL_DATA[self.data[name]]
        if domain and not is_float(kind):
            low, high = (value_of(each, sizes | self.params) for each in (domain.low, domain.high))
            return np.asarray(np.floor(low + draws * (high + 1 - low))).astype(kind)
        if domain:
            width = min(domain.high - domain.low, high - low)
            low = min(max(low, domain.low), domain.high - width)
            high = low + width
        return np.asarray(low + draws * (high - low)).astype(kind)

    def inputs(self, sizes: Shape, storage: str) -> list[Array]:
        return [self._input(name, sizes, storage) for name in self.operation.inputs]

    def run(
        self,
        sizes: Shape,
        storage: str = "",
        inputs: Sequence[Array] = (),
        params: Mapping[str, Any] = _NO_PARAMS,
    ) -> Results:
        storage = storage or self.operation.types[0]
        library, results = evaluate_in_any(
            self.operation.formula,
            self.libraries,
            inputs or self.inputs(sizes, storage),
            {**self.params, **params},
            Arithmetic(storage),
        )
        self.libraries = [library]
        values = {**sizes, **self.params, **params}
        check_shapes(
            self.operation, results, [shape_of(t, values) for t in self.operation.outputs.values()]
        )
        return results

    def _truths(self, results: Results) -> list[Truth]:
        storage = results.arithmetic.storage
        return [
            results.truth(i, dtype(each or storage)) for i, each in enumerate(self.output_types)
        ]

    def _share_of_nans(self, results: Results) -> float:
        return max(float(np.isnan(each.value).mean()) for each in self._truths(results))

    def _choose_data(self) -> None:
        """A root or a logarithm of the usual data would leave nothing but NaNs to judge."""
        free = [name for name, domain in self.operation.domains.items() if domain is None]
        for kind in list(_USUAL_DATA)[1:]:
            if not (share := self._share_of_nans(self.usual)):
                return
            before = self.data
            self.data = before | dict.fromkeys(free, kind)
            if (least := self._share_of_nans(self.run(self.sizes))) >= share:
                self.data = before
                continue
            for name in free:
                self.data[name] = before[name]
                if self._share_of_nans(self.run(self.sizes)) > least:
                    self.data[name] = kind
            self.usual = self.run(self.sizes)
        if self._share_of_nans(self.usual) > 0.5:
            raise FormulaError(
                "gives mostly NaNs on ordinary data; narrow its inputs with `domains`"
            )

    def _check_width(self) -> None:
        for storage in self.operation.types:
            truths = self._truths(self.run(self.sizes, storage))
            for name, truth in zip(self.operation.outputs, truths, strict=True):
                if truth.is_wide().mean() > 0.5:
                    raise FormulaError(
                        f"has a bound that is too wide to mean anything: in {storage}, on ordinary"
                        f" data, most of {name} may be off by {np.median(truth.worst):.3g} where it"
                        f" is about {np.median(np.abs(truth.value)):.3g}; write it so that less"
                        " cancels"
                    )

    def values_of(self, index: int) -> tuple[Any, ...]:
        """Without a domain a parameter gets a second value, so that a kernel cannot ignore it."""
        param = self.operation.params[index]
        usual = param.values[0]
        if param.has_domain or not isinstance(usual, bool | float) or math.isinf(usual):
            return param.values
        other = (not usual) if isinstance(usual, bool) else usual / 2 or 0.125
        try:
            results = self.run(self.sizes, params={param.name: other})
        except FormulaError:
            return param.values
        is_sound = self._share_of_nans(results) <= self._share_of_nans(self.usual)
        return (usual, other) if is_sound else param.values

    def _other_size(self, dim: str) -> Shape | None:
        sizes = self.operation.sizes.get(dim)
        for size in (self.sizes[dim] + 2, self.sizes[dim] // 2):
            other = self.sizes | {dim: sizes.nearest(size) if sizes else size}
            if other != self.sizes and self.is_valid(other):
                return other
        return None

    def is_loop(self, dim: str) -> bool:
        """Whether the formula takes a step for each index."""
        other = self._other_size(dim)
        try:
            return other is not None and self.run(other).steps != self.usual.steps
        except FormulaError:
            return False

    @property
    def first_dim(self) -> Expression:
        """That of the first output, or None."""
        first = next(iter(self.operation.outputs.values()))
        return LEADING if first.leading else first.axes[0] if first.axes else None

    def batched_inputs(self) -> list[int]:
        """Those that have the first output's first dimension, if its rows are independent."""
        inputs, dim = list(self.operation.inputs.values()), self.first_dim
        if not isinstance(dim, str) or dim not in self.sizes:
            return []
        own = [replace(t, axes=(LEADING, *t.axes)) if t.leading else t for t in inputs]
        batched = [i for i, term in enumerate(own) if term.axes[:1] == (dim,)]
        uses = sum(name == dim for term in own for axis in term.axes for name in names_in(axis))
        sizes = self.operation.sizes.get(dim)
        if uses != len(batched) or (sizes and (sizes.values or sizes.nearest(1) > 1)):
            return []
        whole = self.inputs(self.sizes, self.operation.types[0])
        for rows in (slice(0, 1), slice(-1, None)):
            part = [each[rows] if i in batched else each for i, each in enumerate(whole)]
            try:
                alone = self.run(self.sizes | {dim: 1}, inputs=part).outputs[0][0].value
            except FormulaError:
                return []
            if not np.allclose(alone, self.usual.outputs[0][0].value[rows], 1e-9, 1e-12, True):
                return []
        return batched
