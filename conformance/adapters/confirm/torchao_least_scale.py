"""A block with the scale 2^-127 comes back halved, or under rceil as zeros."""

import torch
from torchao.prototype.mx_formats.config import ScaleCalculationMode
from torchao.prototype.mx_formats.mx_tensor import MXTensor

x = torch.full((1, 32), 2.0**-120)
for mode, ratio in (ScaleCalculationMode.FLOOR, 0.5), (ScaleCalculationMode.RCEIL, 0):
    back = MXTensor.to_mx(x, torch.float8_e4m3fn, 32, mode).dequantize()
    print(mode, x[0, 0], back[0, 0])
    assert torch.equal(back, x * ratio)
