"""A convolution of many groups in float64, and its gradients. PyTorch's loops over the groups."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from karat._arrays import Array


@dataclass(frozen=True)
class Grouped:
    """Its tensors are laid out as PyTorch's are."""

    input_shape: tuple[int, ...]
    weight_shape: tuple[int, ...]
    stride: Sequence[int]
    padding: Sequence[int]
    dilation: Sequence[int]
    groups: int

    def _padded(self, x: Array) -> Array:
        return np.pad(x, [(0, 0), (0, 0), *((each, each) for each in self.padding)])

    def _split(self, x: Array) -> Array:
        return x.reshape(len(x), self.groups, -1, *x.shape[2:])

    def _filters(self, weight: Array) -> Array:
        return weight.reshape(self.groups, -1, *weight.shape[1:])

    def _taps(self) -> Iterator[tuple[Any, Any]]:
        """For each, an index into the weights and one into the padded input."""
        sizes = self.weight_shape[2:]
        for tap in np.ndindex(sizes):
            axes = zip(tap, sizes, self.stride, self.dilation, strict=True)
            window = (slice(t * d, (t + 1 - k) * d or None, s) for t, k, s, d in axes)
            yield (..., *tap), (..., *window)

    def output(self, x: Array, weight: Array) -> Array:
        x, weight = self._split(self._padded(x)), self._filters(weight)
        total: Any = sum(
            np.einsum("ngc...,goc->ngo...", x[window], weight[tap]) for tap, window in self._taps()
        )
        return np.reshape(total, (len(x), -1, *total.shape[3:]))

    def input_gradient(self, gradient: Array, weight: Array) -> Array:
        padded = self._padded(np.zeros(self.input_shape))
        total, gradient, weight = self._split(padded), self._split(gradient), self._filters(weight)
        for tap, window in self._taps():
            total[window] += np.einsum("ngo...,goc->ngc...", gradient, weight[tap])
        return padded[(..., *(slice(each, -each or None) for each in self.padding))]

    def weight_gradient(self, gradient: Array, x: Array) -> Array:
        result = np.zeros(self.weight_shape)
        x, gradient = self._split(self._padded(x)), self._split(gradient)
        places = "xyz"[: len(self.padding)]
        for tap, window in self._taps():
            self._filters(result)[tap] = np.einsum(
                f"ngo{places},ngc{places}->goc", gradient, x[window]
            )
        return result
