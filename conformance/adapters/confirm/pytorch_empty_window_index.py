"""A dilated window that misses the image gets the index of an element that is not in it."""

import torch

values, indices = torch.nn.functional.max_pool2d(
    torch.ones(1, 1, 1, 1), (1, 2), dilation=(1, 2), padding=(0, 1), return_indices=True
)
print(values.item(), indices.item())
assert (values.item(), indices.item()) == (float("-inf"), 1)
