"""A query that has a NaN and sees no key gives NaNs, since the mask is added to its scores."""

import torch

x, hidden = torch.ones(1, 1, 1, 1), torch.zeros(1, 1, dtype=torch.bool)
output = torch.nn.functional.scaled_dot_product_attention(x * torch.nan, x, x, attn_mask=hidden)
print(output.item())
assert output.isnan().all()
