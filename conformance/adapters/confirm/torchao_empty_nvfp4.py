"""An NVFP4 tensor with empty rows comes back with twice as many, and one with no rows raises."""

import torch
from torchao.prototype.mx_formats.nvfp4_tensor import NVFP4Tensor

shape = NVFP4Tensor.to_nvfp4(torch.zeros(3, 0)).dequantize().shape
print(shape)
assert shape == (6, 0)
try:
    NVFP4Tensor.to_nvfp4(torch.zeros(0, 16))
except RuntimeError as error:
    print(error)
else:
    raise AssertionError("it was accepted")
