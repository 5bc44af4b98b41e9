"""A start below -2^62 is taken as -2^62, which shows on an empty tensor with a longer dimension."""

import torch

extent = 2**62 + 1
got = torch.empty(extent, 0, dtype=torch.uint8)[-extent:].shape[0]
print(len(range(extent)[-extent:]), got)
assert got == 2**62
