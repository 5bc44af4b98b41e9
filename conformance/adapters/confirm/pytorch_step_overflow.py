"""A step near 2^63 gives no element, where a list gives its first."""

import torch

step = 2**63 - 1
print([0, 1, 2, 3][::step], torch.arange(4)[::step].tolist())
assert torch.arange(4)[::step].tolist() == []
