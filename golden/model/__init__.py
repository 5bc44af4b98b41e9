"""A NumPy model of docs/spec, written from those pages alone as a check on the C reference."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from golden.casefile import Params, Result, Tensor
from golden.model import (
    activation,
    attention,
    convolution,
    matmul,
    norm,
    pool,
    quant,
    random_fill,
    rope,
    slices,
    softmax,
    sparse,
    winograd,
)
from golden.model.arithmetic import RefusedError, widen

SPEC_VERSION = 1


@dataclass(frozen=True)
class Operation:
    """`inputs` has their names in the order of the spec's table, with spaces between them."""

    family: str
    compute: Callable[[Params, dict[str, Tensor]], Result]
    inputs: str
    moves_data: bool = False


OPERATIONS = {
    "philox_block": Operation("random", random_fill.philox_block, "keys counters"),
    "random_bits": Operation("random", random_fill.random_bits, "key counter"),
    "random_int": Operation("random", random_fill.random_int, "key counter"),
    "random_uniform": Operation("random", random_fill.random_uniform, "key counter"),
    "random_normal": Operation("random", random_fill.random_normal, "key counter"),
    "random_truncated_normal": Operation(
        "random", random_fill.random_truncated_normal, "key counter"
    ),
    "slice": Operation("slice", slices.plain_slice, "input", moves_data=True),
    "strided_slice": Operation("slice", slices.strided_slice, "input", moves_data=True),
    "sparse_validate": Operation("sparse", sparse.validate, "indices"),
    "sparse_to_dense": Operation(
        "sparse", sparse.to_dense, "indices values default_value", moves_data=True
    ),
    "sparse_reorder": Operation("sparse", sparse.reorder, "indices values", moves_data=True),
    "max_pool2d": Operation("pool", pool.max_pool2d, "input"),
    "avg_pool2d": Operation("pool", pool.avg_pool2d, "input"),
    "winograd_input": Operation("winograd", winograd.input_transform, "input"),
    "winograd_filter": Operation("winograd", winograd.filter_transform, "weights"),
    "winograd_output": Operation("winograd", winograd.output_transform, "input bias"),
    "winograd_conv2d": Operation("winograd", winograd.conv2d, "input weights bias"),
    "rms_norm": Operation("norm", norm.rms_norm, "input weight"),
    "layer_norm": Operation("norm", norm.layer_norm, "input weight bias"),
    "cast": Operation("quant", quant.cast, "input"),
    "quantize": Operation("quant", quant.quantize, "input tensor_scale"),
    "dequantize": Operation("quant", quant.dequantize, "input scales tensor_scale"),
    "matmul": Operation("product", matmul.matmul, "a b bias a_scale b_scale"),
    "quantized_matmul": Operation(
        "product", matmul.quantized_matmul, "a b b_scales tensor_scale a_scales"
    ),
    "conv2d": Operation("product", convolution.conv2d, "input weights bias"),
    "quantized_conv2d": Operation(
        "product", convolution.quantized_conv2d, "input weights multiplier bias"
    ),
    "softmax": Operation("softmax", softmax.softmax, "input"),
    "activation": Operation("activation", activation.activation, "input up"),
    "rope": Operation("rope", rope.rope, "input cos sin positions"),
    "attention": Operation("attention", attention.attention, "q k v mask key_lengths sinks"),
    "paged_attention": Operation(
        "attention", attention.paged_attention, "q k v page_table query_starts key_lengths sinks"
    ),
}

# The other 8-bit types have only one NaN.
_QUIET_NAN = {"f8_e4m3": 0x7F, "f8_e5m2": 0x7E, "f16": 0x7E00, "bf16": 0x7FC0, "f32": 0x7FC00000}


def evaluate(op: str, params: Params, inputs: dict[str, Tensor]) -> Result:
    """The result that the spec gives a call, with every optional output."""
    try:
        with np.errstate(all="ignore"):  # Overflow and NaN are results like any other.
            return OPERATIONS[op].compute(params, inputs)
    except RefusedError as refusal:
        return Result({}, refusal.error)


def canonical(op: str, result: Result) -> Result:
    """The result with each NaN that GEN-2 leaves free replaced by the positive quiet NaN."""
    if OPERATIONS[op].moves_data:
        return result
    return replace(result, outputs={name: _quieted(t) for name, t in result.outputs.items()})


def _quieted(tensor: Tensor) -> Tensor:
    if tensor.dtype not in _QUIET_NAN or tensor.bits.size == 0:
        return tensor
    with np.errstate(invalid="ignore"):  # Widening a signalling NaN raises the flag.
        is_nan = np.isnan(widen(tensor))
    return Tensor(tensor.dtype, np.where(is_nan, _QUIET_NAN[tensor.dtype], tensor.bits))
