"""A cast to E4M3 saturates, though one to any other type of 8 bits does not."""

import torch

x = torch.tensor([465, torch.inf])
got = x.to(torch.float8_e4m3fn).tolist()
print(got, x.to(torch.float8_e4m3fnuz).tolist())
assert got == [448, 448]
