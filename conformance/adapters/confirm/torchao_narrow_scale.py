"""The scale is rounded to f16 before the product, so 0.5 * 2^16 overflows."""

import torch
from torchao.prototype.mx_formats.mx_tensor import to_dtype

codes = torch.full((1, 32), 0.5).to(torch.float8_e4m3fn)
scales = torch.full((1, 1), 2.0**16).to(torch.float8_e8m0fnu)
got = to_dtype(codes, scales, codes.dtype, 32, torch.float16)[0, 0]
print(got)
assert got == torch.inf
