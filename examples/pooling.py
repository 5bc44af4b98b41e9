"""Adaptive and 3-D pooling, with formulas in PyTorch and kernels in NumPy."""

from typing import Any

import numpy as np
import torch.nn.functional as F

import karat


@karat.operation("n c h w -> n c rows columns", domains={"rows": [3, 1, 7], "columns": [4, 1]})
def adaptive_avg_pool(x: Any, rows: int, columns: int) -> Any:
    return F.adaptive_avg_pool2d(x, (rows, columns))


def _windows(length: int, count: int) -> list[slice]:
    return [slice(i * length // count, -(-(i + 1) * length // count)) for i in range(count)]


@karat.kernel(op=adaptive_avg_pool)
def by_windows(x: Any, rows: int, columns: int, out: Any) -> None:
    for i, down in enumerate(_windows(x.shape[2], rows)):
        for j, across in enumerate(_windows(x.shape[3], columns)):
            out[:, :, i, j] = x[:, :, down, across].mean(axis=(2, 3))


@karat.operation(
    "c d h w -> c (d-k)//s+1 (h-k)//s+1 (w-k)//s+1", domains={"k": [2, 3], "s": [2, 1]}
)
def max_pool3d(x: Any, k: int, s: int) -> Any:
    return F.max_pool3d(x, k, s)


@karat.kernel(op=max_pool3d)
def one_axis_at_a_time(x: Any, k: int, s: int) -> Any:
    for axis in (1, 2, 3):
        windows = np.lib.stride_tricks.sliding_window_view(x, k, axis)
        x = windows.take(range(0, windows.shape[axis], s), axis).max(axis=-1)
    return x
