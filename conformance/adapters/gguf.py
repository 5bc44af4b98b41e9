"""The gguf package as a port: the quantisers in NumPy with which models are converted for ggml."""

from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import gguf
import numpy as np

import karat

if TYPE_CHECKING:
    from conformance.adapters import ggml_blocks
else:
    import ggml_blocks

DEVICE = f"CPU, gguf {version('gguf')}"

_Type = gguf.GGMLQuantizationType

np.seterr(all="ignore")


@karat.kernel
def quantize(input: Any, format: str) -> Any:
    if format == "nvfp4":
        raise karat.Unsupported("it only reads nvfp4")
    layout = ggml_blocks.layout_of(format)
    rows = gguf.quantize(ggml_blocks.padded(input, layout.elements), _Type(layout.number))
    return ggml_blocks.unpack(layout, rows, input.shape[1])


@karat.kernel
def dequantize(input: Any, scales: Any, format: str, dtype: str) -> Any:
    layout = ggml_blocks.layout_of(format)
    values = gguf.dequantize(ggml_blocks.pack(layout, input, scales), _Type(layout.number))
    values = values[:, : scales.shape[1] * layout.length]
    return gguf.quantize(values, _Type[dtype.upper()]).view(karat.dtype(dtype))
