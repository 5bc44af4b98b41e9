"""With AVX-512's instructions for bf16, products, convolutions and GELU flush subnormals."""

import torch

tiny = torch.full((1, 1, 64, 64), 2.0**-130, dtype=torch.bfloat16)
ones = torch.ones_like(tiny)
results = (tiny @ ones, torch.conv2d(tiny, ones[..., :2, :2]), torch.nn.functional.gelu(tiny))
flushed = [not each.any() for each in results]
print(flushed)
assert flushed == [torch.cpu.get_capabilities()["avx512_bf16"]] * 3
