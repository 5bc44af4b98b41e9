"""The coordinate-form operations of docs/spec/sparse.md."""

import math

import numpy as np

from golden.casefile import BITS_TYPE, Array, Params, Result, Tensor
from golden.model.arithmetic import RefusedError, require, require_input, require_shape


def _checked_indices(params: Params, inputs: dict[str, Tensor]) -> tuple[Array, list[int]]:
    """The signed indices and the order (SPARSE-1, SPARSE-2)."""
    rank = len(params["shape"])
    order = list(params.get("order", range(rank)))
    require(sorted(order) == list(range(rank)), "bad_order")
    require(min(params["shape"], default=0) >= 0)
    require_input(inputs["indices"], ["i64"], None, rank)
    return inputs["indices"].bits.view(np.int64), order


def _out_of_bounds(indices: Array, shape: list[int]) -> Array:
    """SPARSE-4, for each row."""
    return np.asarray(((indices < 0) | (indices >= np.array(shape, np.int64))).any(axis=1))


def _examine(indices: Array, shape: list[int], order: list[int]) -> None:
    """SPARSE-3 to SPARSE-6."""
    if not shape:
        indices = indices[:2]  # Empty rows can be countless, and the second is already a fault.
    less = np.zeros(len(indices), bool)
    equal = np.arange(len(indices)) > 0
    for column in indices.T[order]:
        less[1:] |= equal[1:] & (column[1:] < column[:-1])
        equal[1:] &= column[1:] == column[:-1]
    faults = np.argwhere(np.stack([_out_of_bounds(indices, shape), less, equal], axis=1))
    if len(faults):
        row, kind = faults[0].tolist()
        raise RefusedError(("out_of_bounds", "out_of_order", "repeated")[kind], row=row)


def validate(params: Params, inputs: dict[str, Tensor]) -> Result:
    indices, order = _checked_indices(params, inputs)
    _examine(indices, params["shape"], order)
    return Result({})


def to_dense(params: Params, inputs: dict[str, Tensor]) -> Result:
    """SPARSE-7 and SPARSE-8."""
    indices, order = _checked_indices(params, inputs)
    shape, values, default = params["shape"], inputs["values"], inputs["default_value"]
    require_input(values, BITS_TYPE, len(indices))
    require_input(default, [values.dtype])
    require_shape(values.dtype, shape)
    if params.get("validate_indices", True):
        _examine(indices, shape, order)
    else:
        require(not _out_of_bounds(indices, shape).any(), "scatter_out_of_bounds")
    strides = np.array([math.prod(shape[dim + 1 :]) for dim in order], np.int64)
    # NumPy does not promise which duplicate an assignment keeps, so pick the last ones first.
    places, from_end = np.unique((indices @ strides)[::-1], return_index=True)
    dense = np.full(math.prod(shape), default.bits)
    dense[places] = values.bits[::-1][from_end]
    return Result({"output": Tensor(values.dtype, dense.reshape(shape))})


def reorder(params: Params, inputs: dict[str, Tensor]) -> Result:
    """SPARSE-9."""
    indices, order = _checked_indices(params, inputs)
    values = inputs["values"]
    require_input(values, BITS_TYPE, len(indices))
    # lexsort is stable, sorts by its last key first, and needs at least one.
    rows = np.lexsort(indices.T[order[::-1]]) if order else np.arange(len(indices))
    return Result(
        {
            "output_indices": Tensor("i64", inputs["indices"].bits[rows]),
            "output_values": Tensor(values.dtype, values.bits[rows]),
        }
    )
