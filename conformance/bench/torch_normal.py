"""PyTorch's normals, as a peer that is not judged: its generator is not Philox."""

from typing import Any

import torch

import karat

DEVICE = f"CPU, PyTorch {torch.__version__}"


@karat.kernel(types="f32")
def random_normal(key: Any, counter: Any, dtype: str, shape: tuple[int, ...], out: Any) -> None:
    torch.set_num_threads(1)
    torch.from_dlpack(karat.dlpack(out)).normal_()
