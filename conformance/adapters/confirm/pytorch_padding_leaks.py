"""A NaN in a value that the mask hides reaches the output, in each of the CPU's attentions."""

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.attention.flex_attention import flex_attention
from torch.nn.functional import scaled_dot_product_attention

q, k = torch.ones(1, 1, 1, 1), torch.ones(1, 1, 2, 1)
v = torch.tensor([7, torch.nan]).view(k.shape)
got = [flex_attention(q, k, v, lambda score, b, h, i, j: torch.where(j < 1, score, -torch.inf))]
for backend in (SDPBackend.MATH, SDPBackend.FLASH_ATTENTION):
    with sdpa_kernel(backend):
        got.append(scaled_dot_product_attention(q, k, v, torch.tensor([[True, False]])))
print(got)
assert all(each.isnan() for each in got)
