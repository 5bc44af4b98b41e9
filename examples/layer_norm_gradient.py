"""The gradient of a layer norm. Autograd gives the formula, and the kernel is written by hand."""

from typing import Any

import numpy as np
import torch.nn.functional as F

import karat


@karat.operation("m n, n, n -> m n", types="f32 bf16", gradient=True)
def layer_norm(x: Any, weight: Any, bias: Any, epsilon: float = 1e-5) -> Any:
    return F.layer_norm(x, weight.shape, weight, bias, epsilon)


@karat.kernel(op=layer_norm.backward)
def backward(grad_output: Any, x: Any, weight: Any, bias: Any, epsilon: float) -> Any:
    g, wide, w = (each.astype(np.float32) for each in (grad_output, x, weight))
    centred = wide - wide.mean(axis=1, keepdims=True)
    scale = 1 / np.sqrt((centred * centred).mean(axis=1, keepdims=True) + epsilon)
    normed, weighted = centred * scale, g * w
    along = (weighted * normed).mean(axis=1, keepdims=True)
    grad_x = (weighted - (normed * along + weighted.mean(axis=1, keepdims=True))) * scale
    return [each.astype(x.dtype) for each in (grad_x, (g * normed).sum(axis=0), g.sum(axis=0))]
