"""Under rceil, a block just above 6 * 2^16 gets the scale 2^16, where rounding up gives 2^17."""

import torch
from torchao.prototype.mx_formats.config import ScaleCalculationMode
from torchao.prototype.mx_formats.mx_tensor import to_mx

x = torch.full((1, 32), 6 * 2**16 + 2**-5)
scales, _ = to_mx(x, torch.float4_e2m1fn_x2, 32, ScaleCalculationMode.RCEIL)
print(x[0, 0].item() / 6, scales.item())
assert x[0, 0].item() / 6 > scales.item() == 2**16
