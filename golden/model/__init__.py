"""A NumPy model of docs/spec, written from those pages alone as a check on the C reference."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from golden.casefile import Params, Result, Tensor
from golden.model import norm, pool, random_fill, slices, sparse, winograd
from golden.model.arithmetic import RefusedError, widen

SPEC_VERSION = 1

_OPERATIONS: dict[str, Callable[[Params, dict[str, Tensor]], Result]] = {
    "philox_block": random_fill.philox_block,
    "random_bits": random_fill.random_bits,
    "random_int": random_fill.random_int,
    "random_uniform": random_fill.random_uniform,
    "random_normal": random_fill.random_normal,
    "random_truncated_normal": random_fill.random_truncated_normal,
    "slice": slices.plain_slice,
    "strided_slice": slices.strided_slice,
    "sparse_validate": sparse.validate,
    "sparse_to_dense": sparse.to_dense,
    "sparse_reorder": sparse.reorder,
    "max_pool2d": pool.max_pool2d,
    "avg_pool2d": pool.avg_pool2d,
    "winograd_input": winograd.input_transform,
    "winograd_filter": winograd.filter_transform,
    "winograd_output": winograd.output_transform,
    "winograd_conv2d": winograd.conv2d,
    "rms_norm": norm.rms_norm,
}
_QUIET_NAN = {"f16": 0x7E00, "bf16": 0x7FC0, "f32": 0x7FC00000}


def evaluate(op: str, params: Params, inputs: dict[str, Tensor]) -> Result:
    """The result that the spec gives a call, with every optional output."""
    try:
        with np.errstate(all="ignore"):  # Overflow and NaN are results like any other.
            return _OPERATIONS[op](params, inputs)
    except RefusedError as refusal:
        return Result({}, refusal.error)


def canonical(op: str, result: Result) -> Result:
    """The result with each NaN that GEN-2 leaves free replaced by the positive quiet NaN."""
    if op.endswith("slice") or op.startswith("sparse_"):  # These move data.
        return result
    return replace(result, outputs={name: _quieted(t) for name, t in result.outputs.items()})


def _quieted(tensor: Tensor) -> Tensor:
    if tensor.dtype not in _QUIET_NAN or tensor.bits.size == 0:
        return tensor
    with np.errstate(invalid="ignore"):  # Widening a signalling NaN raises the flag.
        is_nan = np.isnan(widen(tensor))
    return Tensor(tensor.dtype, np.where(is_nan, _QUIET_NAN[tensor.dtype], tensor.bits))
