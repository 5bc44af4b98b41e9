"""Calls and results as NumPy data, and a reader for the files of docs/formats.md."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
from numpy.typing import NDArray

Array = NDArray[Any]
Params = dict[str, Any]

INT64_MAX = 2**63 - 1

_TYPES_BY_SIZE = {
    1: "bool i8 u8 f8_e4m3 f8_e5m2 f8_e8m0 f8_e4m3fnuz f8_e5m2fnuz",
    2: "i16 u16 f16 bf16",
    4: "i32 u32 f32",
    8: "i64 u64 f64 c64",
}
BITS_TYPE: dict[str, np.dtype[Any]] = {
    name: np.dtype(f"<u{size}") for size, names in _TYPES_BY_SIZE.items() for name in names.split()
}


@dataclass(frozen=True)
class Tensor:
    """Elements as unsigned integers of their size, so that equality is bit for bit.

    NumPy has the size limit of GEN-7 too. An empty input beyond it gets zero-byte elements
    instead, which is the only way for `bits` to keep its shape.
    """

    dtype: str
    bits: Array

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Tensor)
            and (self.dtype, self.bits.shape) == (other.dtype, other.bits.shape)
            and self.bits.tobytes() == other.bits.tobytes()
        )


@dataclass(frozen=True)
class Result:
    """Outputs in the order of the spec's table, or an error. `view` is a byte offset (SLICE-9)."""

    outputs: dict[str, Tensor]
    error: dict[str, str | int] | None = None
    view: int | None = None


@dataclass(frozen=True)
class Case:
    """One file. `params` has only what the file gives, without the defaults."""

    op: str
    params: Params
    inputs: dict[str, Tensor]
    result: Result
    metadata: dict[str, str]


def is_too_large(dtype: str, shape: Sequence[int]) -> bool:
    """The size limit of GEN-7."""
    return math.prod(filter(None, shape)) * BITS_TYPE[dtype].itemsize > INT64_MAX


def _tensor(entry: dict[str, Any]) -> Tensor:
    dtype, shape = entry["dtype"].lower(), entry["shape"]
    if is_too_large(dtype, shape):
        return Tensor(dtype, np.empty(shape, np.dtype([])))
    return Tensor(dtype, np.frombuffer(entry["data"], BITS_TYPE[dtype]).reshape(shape))


def load(path: Path) -> Case:
    """Reads a valid case file."""
    library: Any = safetensors  # Its stubs have no annotations for reading.
    with library.safe_open(path, framework="numpy") as file:
        metadata = file.metadata()
    entries = dict(library.deserialize(path.read_bytes()))
    # Every table of the spec lists its outputs in alphabetical order.
    tensors = {name: _tensor(entries[name]) for name in sorted(entries)}
    outputs = {name: tensor for name, tensor in tensors.items() if name.startswith("output")}
    inputs = {name: tensor for name, tensor in tensors.items() if name not in outputs}
    error, view = (json.loads(metadata.get(key, "null")) for key in ("error", "view"))
    params = json.loads(metadata.get("params", "{}"))
    return Case(metadata["op"], params, inputs, Result(outputs, error, view), metadata)
