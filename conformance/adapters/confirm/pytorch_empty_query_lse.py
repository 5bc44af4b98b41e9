"""The CPU's flash attention gives a query that sees no key a log-sum-exp of 0."""

import torch

x, hidden = torch.ones(1, 1, 1, 1), torch.full((1, 1), -torch.inf)
output, lse = torch._scaled_dot_product_flash_attention_for_cpu(x, x, x, attn_mask=hidden)
print(output.item(), lse.item())
assert (output.item(), lse.item()) == (0, 0)
