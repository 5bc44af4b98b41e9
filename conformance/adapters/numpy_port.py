"""NumPy as a port: its indexing, sorting and casts, and its reductions over sliding windows."""

from typing import TYPE_CHECKING, Any

import ml_dtypes
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import karat

if TYPE_CHECKING:
    from conformance.adapters import numpy_transformer
else:
    import numpy_transformer

NAME = "numpy"
DEVICE = f"CPU, NumPy {np.__version__}, ml_dtypes {ml_dtypes.__version__}"

Ints = tuple[int, ...]

np.seterr(all="ignore")

rms_norm = numpy_transformer.rms_norm
layer_norm = numpy_transformer.layer_norm
softmax = numpy_transformer.softmax
activation = numpy_transformer.activation
rope = numpy_transformer.rope
attention = numpy_transformer.attention
paged_attention = numpy_transformer.paged_attention


@karat.kernel(op="slice", level="exact", strided=True)
def block(input: Any, begin: Ints, size: Ints, alignment: int) -> Any:
    ranges = (slice(at, None if n == -1 else at + n) for at, n in zip(begin, size, strict=True))
    return input[(*ranges, ...)]


@karat.kernel(level="exact", strided=True)
def strided_slice(input: Any, alignment: int, **params: Any) -> Any:
    return input[karat.python_index(**params)]


@karat.kernel(level="exact", strided=True)
def sparse_reorder(indices: Any, values: Any, order: Ints) -> Any:
    if not order:
        raise karat.Unsupported("lexsort needs a key")
    rows = np.lexsort(indices.T[list(order[::-1])])
    return indices[rows], values[rows]


def _windows(image: Any, kernel: Ints, stride: Ints, dilation: Ints, layout: str) -> Any:
    """The output's dimensions, then the window's two."""
    axes = (2, 3) if layout == "NCHW" else (1, 2)
    spans = [step * (size - 1) + 1 for size, step in zip(kernel, dilation, strict=True)]
    steps = [slice(None)] * 4 + [slice(None, None, step) for step in dilation]
    steps[axes[0]], steps[axes[1]] = (slice(None, None, step) for step in stride)
    return sliding_window_view(image, tuple(spans), axes)[tuple(steps)]


@karat.kernel(strided=True)
def max_pool2d(input: Any, kernel: Ints, stride: Ints, dilation: Ints, layout: str) -> Any:
    return _windows(input, kernel, stride, dilation, layout).max(axis=(4, 5))


@karat.kernel(strided=True)
def avg_pool2d(
    input: Any, kernel: Ints, stride: Ints, dilation: Ints, layout: str, count_include_pad: bool
) -> Any:
    windows = _windows(input, kernel, stride, dilation, layout)
    return windows.mean(axis=(4, 5), dtype=np.float32).astype(input.dtype)


@karat.kernel(types="f32", strided=True)
def winograd_conv2d(input: Any, weights: Any, bias: Any, padding: Ints) -> Any:
    padded = np.pad(input, [(0, 0), padding[0::2], padding[1::2], (0, 0)])
    windows = sliding_window_view(padded, (3, 3), (1, 2))
    return np.tensordot(windows, weights, ([4, 5, 3], [1, 2, 3])) + bias


@karat.kernel(level="exact", strided=True)
def cast(input: Any, dtype: str) -> Any:
    """The types that NumPy lacks, and the casts to and from them, are those of ml_dtypes."""
    return input.astype(karat.dtype(dtype))


@karat.kernel(types="f32 f16 i8 u8", strided=True)
def matmul(a: Any, b: Any, *, transpose_a: bool, transpose_b: bool, dtype: str) -> Any:
    """`dtype` is the type that it computes in, and it adds the products of f16 in f32."""
    if dtype not in ("f32", karat.type_name(a.dtype), "i32"):
        raise karat.Unsupported("it would convert the factors to the output's type")
    left = a.swapaxes(-1, -2) if transpose_a else a
    right = b.swapaxes(-1, -2) if transpose_b else b
    return np.matmul(left, right, dtype=karat.dtype(dtype))
