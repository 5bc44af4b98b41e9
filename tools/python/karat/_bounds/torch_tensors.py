"""Keeps the bounded numbers of a formula's tensors, with their storage.

The tensors are ordinary ones, so views, writes and autograd work as they always do. A storage
without a record holds exact numbers.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import torch

from karat._arrays import Array, as_array, dlpack
from karat._bounds.bounded import Bounded, lift, moved
from karat._bounds.table import as_integers

_RECORD = "karat_bounded"


def numpy_type(kind: torch.dtype) -> np.dtype[Any]:
    """ml_dtypes gives NumPy the narrow types, under the names that PyTorch has for them."""
    return np.dtype(str(kind).removeprefix("torch."))


def tensor_of(array: Array) -> torch.Tensor:
    """On the array's memory where PyTorch can take that."""
    usable = array.flags.writeable and min(array.strides, default=0) >= 0
    array = array if usable else np.array(array, order="C")
    return (
        torch.from_numpy(array) if array.dtype.isbuiltin == 1 else torch.from_dlpack(dlpack(array))
    )


def _record(tensor: torch.Tensor) -> Bounded | None:
    record: Bounded | None = getattr(tensor.untyped_storage(), _RECORD, None)
    return record


def is_tracked(tensor: torch.Tensor) -> bool:
    return _record(tensor) is not None


def _view(tensor: torch.Tensor, whole: Array) -> Array:
    steps = [step * whole.itemsize for step in tensor.stride()]
    start = whole.reshape(-1)[tensor.storage_offset() :]
    return np.lib.stride_tricks.as_strided(start, tuple(tensor.shape), steps)


def _is_all_of(tensor: torch.Tensor, size: int) -> bool:
    return bool(tensor.numel() == size and tensor.is_contiguous())


def read(tensor: torch.Tensor) -> Bounded:
    record = _record(tensor)
    if record is None:
        return lift(np.array(as_array(tensor.detach().cpu())))
    if not _is_all_of(tensor, record.value.size):
        return moved(lambda whole: _view(tensor, whole), record)
    if record.shape == tuple(tensor.shape):
        return record

    def reshape(x: Bounded) -> Bounded:
        return moved(lambda array: array.reshape(tuple(tensor.shape)), x)

    cast = record.unrounded and (record.unrounded[0], reshape(record.unrounded[1]))
    return replace(reshape(record), unrounded=cast)


def _keep(tensor: torch.Tensor, state: Bounded) -> None:

    def dense(array: Any) -> Any:
        return np.require(array, requirements="C")

    if not all(each.flags.c_contiguous for each in (state.value, *state.errors)):
        state = replace(state, value=dense(state.value), errors=tuple(map(dense, state.errors)))
    setattr(tensor.untyped_storage(), _RECORD, state)


def make(state: Bounded, kind: torch.dtype) -> torch.Tensor:
    """A new tensor. Integers and truth values have their true values as its data."""
    if kind.is_floating_point:
        tensor = torch.empty(state.shape, dtype=kind)
    else:
        whole = as_integers(state, numpy_type(kind))
        tensor = torch.from_numpy(np.array(state.value.astype(numpy_type(kind)), order="C"))
        if not isinstance(whole, Bounded):
            return tensor
        state = whole
    _keep(tensor, state)
    return tensor


def write(tensor: torch.Tensor, state: Bounded) -> None:
    if state.shape != tuple(tensor.shape):
        state = moved(lambda array: np.broadcast_to(array, tuple(tensor.shape)), state)
    if not tensor.dtype.is_floating_point:
        new = make(state, tensor.dtype)
        tensor.copy_(new)
        if not is_tracked(new) and not is_tracked(tensor):
            return
    size = tensor.untyped_storage().nbytes() // tensor.element_size()
    if _is_all_of(tensor, size):
        _keep(tensor, state)
        return

    def put(old: Array, new: Array) -> Array:
        result = old.copy()
        _view(tensor, result)[...] = new
        return result

    _keep(tensor, moved(put, read(tensor.as_strided((size,), (1,), 0)), state))
