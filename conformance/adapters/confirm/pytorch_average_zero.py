"""In f16, an average that rounds to -0 comes out as +0."""

import torch

image = torch.tensor([[[[-(2.0**-24), 0, 0]]]], dtype=torch.float16)
got = torch.nn.functional.avg_pool2d(image, (1, 3)).item()
print((image.float().sum() / 3).half().item(), got)
assert str(got) == "0.0"
