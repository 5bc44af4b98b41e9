"""Rows without elements raise an error of NumPy's, though the package says that it takes them."""

import gguf
import numpy as np

rows = np.zeros((3, 0), np.float32)
assert gguf.quants.Q8_0.can_quantize(rows)
try:
    gguf.quantize(rows, gguf.GGMLQuantizationType.Q8_0)
except ValueError as error:
    print(error)
else:
    raise AssertionError("it was accepted")
