"""linear rounds its sums to f16 before the bias, if the input has a batch and is not contiguous."""

import torch

rows = torch.tensor([2048, 1], dtype=torch.float16).repeat(2, 2, 1)
weight, bias = torch.ones(1, 2).half(), torch.ones(1).half()
got = [
    torch.nn.functional.linear(each, weight, bias)[0, 0].item()
    for each in (rows, rows.mT.contiguous().mT)
]
print(got)
assert got == [2050, 2048]
