"""log_softmax along the last axis rounds its sum, and then the logarithm, to f16 or bf16."""

import torch

row = torch.tensor([0, -6], dtype=torch.bfloat16)  # The sum is 1.0025.
got = row.log_softmax(0)[0].item()
along_first = row[:, None].repeat(1, 2).log_softmax(0)[0, 0].item()
overflowed = torch.zeros(65536, dtype=torch.float16).log_softmax(0)[0].item()
print(along_first, got, overflowed)
assert (round(along_first, 4), got, overflowed) == (-0.0025, 0, -torch.inf)
