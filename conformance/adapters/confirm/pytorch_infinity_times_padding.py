"""In bf16, a sum of odd length multiplies one more element by zero, though it may be infinite."""

import torch

a, b = torch.ones(6, 43, dtype=torch.bfloat16), torch.ones(43, 16, dtype=torch.bfloat16)
a[0, -1] = torch.inf
product = (a @ b)[0, 0]

image = torch.ones(2, 3, 32, 32, dtype=torch.bfloat16)
image[0, 2, 0, 16] = torch.inf  # In the last of three channels, and the fifth patch.
patches = torch.conv2d(image, torch.ones(48, 3, 4, 4, dtype=torch.bfloat16), stride=4)[0, 0, 0]

print(product, patches)
assert product.isnan() and patches[3].isnan()
