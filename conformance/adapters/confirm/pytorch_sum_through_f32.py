"""_int_mm sums in f32 if neither dimension of a factor is contiguous."""

import torch

a = torch.full((1, 1041), 127, dtype=torch.int8)
b = torch.full((1041, 4), 127, dtype=torch.int8)[:, ::2]
got = torch._int_mm(a, b)[0, 0].item()
print(1041 * 127 * 127, got)
assert got == 1041 * 127 * 127 - 1
