"""Cross-entropy with integer targets, of which -1 is ignored. The kernel's softmax is online."""

from typing import Any

import numpy as np

import karat

BLOCK = 1024


@karat.operation("m n, m:i64 -> m:f32", types="f32 bf16", domains={"target": (-1, "n-1")})
def cross_entropy(logits: Any, target: Any) -> Any:
    top = logits.max(axis=-1)
    log_sum = top + np.log(np.exp(logits - top[:, None]).sum(axis=-1))
    return np.where(target >= 0, log_sum - logits[np.arange(len(target)), target], 0)


@karat.kernel(op=cross_entropy)
def online(logits: Any, target: Any) -> Any:
    x = logits.astype(np.float32)
    top = np.full(len(x), np.finfo(np.float32).min)
    total = np.zeros(len(x), np.float32)
    for start in range(0, x.shape[1], BLOCK):
        block = x[:, start : start + BLOCK]
        before, top = top, np.maximum(top, block.max(axis=-1))
        total = total * np.exp(before - top) + np.exp(block - top[:, None]).sum(axis=-1)
    loss = np.log(total) + (top - x[np.arange(len(x)), target])
    return np.where(target >= 0, loss, np.float32(0))
