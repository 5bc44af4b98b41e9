"""ggml's CPU backend as a port. $KARAT_GGML is the folder that has its shared libraries."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

import karat

if TYPE_CHECKING:
    from conformance.adapters import ggml_attention, ggml_blocks, ggml_library, ggml_rows
    from conformance.adapters.ggml_library import Graph, from_float, narrowed, to_float, widened
else:
    import ggml_attention
    import ggml_blocks
    import ggml_library
    import ggml_rows
    from ggml_library import Graph, from_float, narrowed, to_float, widened

DEVICE = ggml_library.DEVICE

rms_norm, layer_norm = ggml_rows.rms_norm, ggml_rows.layer_norm
softmax, activation = ggml_rows.softmax, ggml_rows.activation
attention = ggml_attention.attention


@karat.kernel
def quantize(input: Any, format: str) -> Any:
    layout = ggml_blocks.layout_of(format)
    rows = from_float(layout.number, ggml_blocks.padded(widened(input), layout.elements))
    return ggml_blocks.unpack(layout, rows, input.shape[1])


@karat.kernel
def dequantize(input: Any, scales: Any, format: str, dtype: str) -> Any:
    layout = ggml_blocks.layout_of(format)
    values = to_float(layout.number, ggml_blocks.pack(layout, input, scales))
    return narrowed(values[:, : scales.shape[1] * layout.length], dtype)


def _mul_mat(weights: tuple[int, Any], rows: tuple[int, Any], k: int, threads: int) -> Any:
    """Each side is one of ggml's types, and [i, j, lines, any] that has k elements in a line."""
    shape = (*rows[1].shape[:3], weights[1].shape[2])
    # The work space has the rows in the type that it multiplies.
    with Graph(weights[1].nbytes + 2 * rows[1].nbytes + 4 * math.prod(shape)) as graph:
        product = graph.node("mul_mat", graph.blocks(*weights, k), graph.blocks(*rows, k))
        return graph.compute(product, shape, np.float32, threads)


@karat.kernel(types="f32 f16 bf16")
def matmul(a: Any, b: Any, transpose_a: bool, transpose_b: bool, dtype: str, threads: int) -> Any:
    rank = max(a.ndim, b.ndim)
    if rank > 4:
        raise karat.Unsupported("a tensor has at most four dimensions")
    rows = np.array(a.swapaxes(-1, -2) if transpose_a else a, ndmin=4)
    columns = np.array(b if transpose_b else b.swapaxes(-1, -2), ndmin=4)
    if any(n not in (1, m) for m, n in zip(rows.shape[:2], columns.shape[:2], strict=True)):
        raise karat.Unsupported("only b is broadcast")
    number = ggml_library.NUMBERS[karat.type_name(a.dtype)]
    sums = _mul_mat((number, columns), (number, rows), rows.shape[3], threads)
    return narrowed(sums.reshape(1, -1), dtype).reshape(sums.shape[-rank:])


@karat.kernel(types="f32 f16 bf16 i8")
def quantized_matmul(
    a: Any, b: Any, b_scales: Any, a_scales: Any = None, *, format: str, dtype: str, threads: int
) -> Any:
    layout, q8_0 = ggml_blocks.layout_of(format), ggml_blocks.layout_of("q8_0")
    if a.shape[1] % layout.elements:
        raise karat.Unsupported(f"a row of {format} is a multiple of {layout.elements}")
    number = 0 if a_scales is None else q8_0.number
    rows = widened(a) if a_scales is None else ggml_blocks.pack(q8_0, a, a_scales)
    weights = ggml_blocks.pack(layout, b, b_scales)
    sums = _mul_mat(
        (layout.number, weights[None, None]), (number, rows[None, None]), a.shape[1], threads
    )
    return narrowed(sums[0, 0], dtype)
