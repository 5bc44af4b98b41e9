"""In bf16, a sum of odd length multiplies one more element by zero, though it may be infinite."""

import torch

torch.set_num_threads(1)

a, b = torch.ones(6, 43, dtype=torch.bfloat16), torch.ones(43, 16, dtype=torch.bfloat16)
a[0, -1] = torch.inf
product = (a @ b)[0, 0]

image = torch.ones(2, 3, 32, 32, dtype=torch.bfloat16)
image[0, 2, 0, 16] = torch.inf  # In the last of three channels, and the fifth patch.
patches = torch.conv2d(image, torch.ones(48, 3, 4, 4, dtype=torch.bfloat16), stride=4)[0, 0, 0]

row = torch.tensor([[[[1, 1, torch.nan]]]], dtype=torch.bfloat16)  # One channel.
pairs = torch.conv2d(row, torch.ones(1, 1, 1, 2, dtype=torch.bfloat16)).flatten()

# Two groups of one channel. The infinite weight makes a NaN of its own output.
pixels = torch.ones(1, 1, 2, 2, dtype=torch.bfloat16).permute(0, 3, 2, 1)
weights = torch.tensor([1, 1, torch.inf, 1], dtype=torch.bfloat16).view(4, 1, 1, 1)
grouped = torch.conv2d(pixels, weights, groups=2)[0, 2]

line = torch.ones(1, 1, 3, 3, dtype=torch.bfloat16).permute(0, 3, 1, 2)  # Three channels, in NHWC.
line[0, 0, 0, 2] = torch.inf
before = torch.conv2d(line, torch.ones(1, 3, 1, 2, dtype=torch.bfloat16))[0, 0, 0, 0]

print(product, patches, pairs, grouped, before)
assert patches[3].isnan() and pairs[0].isnan() and grouped.isnan().all()
assert product.isnan() or before.isnan()  # The second, with instructions for bf16.
