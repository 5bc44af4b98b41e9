"""torchao's MX and NVFP4 tensors as a port, in eager mode on the CPU."""

from typing import Any

import torch
import torchao
from torchao.prototype.mx_formats.config import ScaleCalculationMode
from torchao.prototype.mx_formats.mx_tensor import to_dtype, to_mx
from torchao.prototype.mx_formats.nvfp4_tensor import NVFP4Tensor

import karat

DEVICE = f"CPU, torchao {torchao.__version__}, PyTorch {torch.__version__}"

_MX_CODES = {"mxfp8": torch.float8_e4m3fn, "mxfp4": torch.float4_e2m1fn_x2}
_MX_BLOCK, _NVFP4_BLOCK = 32, 16
_TYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}


def _tensor(array: Any) -> Any:
    """NumPy gives an empty array strides of 0, which torchao would take for a transposition."""
    tensor = torch.from_dlpack(karat.dlpack(array))
    return tensor if array.size else torch.empty(array.shape, dtype=tensor.dtype)


def _scalar(array: Any) -> Any:
    return None if array is None else _tensor(array).reshape(())


def _begin(format: str, threads: int) -> None:
    if format not in (*_MX_CODES, "nvfp4"):
        raise karat.Unsupported(f"there is no {format}")
    torch.set_num_threads(threads or 1)


@karat.kernel
def quantize(
    input: Any, tensor_scale: Any = None, *, format: str, scale_rule: str, threads: int
) -> Any:
    _begin(format, threads)
    values = _tensor(input)
    if values.dtype == torch.float16:
        raise karat.Unsupported("it quantises only f32 and bf16")
    if format == "nvfp4":
        made = NVFP4Tensor.to_nvfp4(values, per_tensor_scale=_scalar(tensor_scale))
        return made.qdata, made.scale
    scales, codes = to_mx(values, _MX_CODES[format], _MX_BLOCK, ScaleCalculationMode(scale_rule))
    return codes, scales


@karat.kernel
def dequantize(
    input: Any, scales: Any, tensor_scale: Any = None, *, format: str, dtype: str, threads: int
) -> Any:
    _begin(format, threads)
    codes, factors, to = _tensor(input), _tensor(scales), _TYPES[dtype]
    if format == "nvfp4":
        return NVFP4Tensor(codes, factors, _NVFP4_BLOCK, to, _scalar(tensor_scale)).dequantize()
    return to_dtype(codes, factors, _MX_CODES[format], _MX_BLOCK, to)
