"""Small calls with ragged ends, which take every path of the operations from the norms on."""

from conformance.tests.support import karat

ROWS = [
    "rms_norm f16 input=3x37 weight=37 epsilon=1e-5",
    "rms_norm bf16 input=5x600 epsilon=0",
    "layer_norm f32 input=1x4099 weight=4099 bias=4099 epsilon=1e-5",
    "softmax bf16 input=17x13 log=true",
    "softmax f16 input=2x300 scale=0.5",
    "softmax f32 input=1x4099",
]
ELEMENTS = [
    "activation f32 input=21 up=21 function=silu",
    "activation f16 input=21 function=gelu",
    "activation bf16 input=21 function=gelu_tanh",
    "rope f16 input=2x2x2x27 cos=5x9 interleaved=true",
    "rope f32 input=1x2x3x22 cos=5x11",
]
QUANT = [
    "cast f32 input=21 dtype=f8_e5m2 saturate=true",
    "cast f8_e4m3fnuz input=21 dtype=f16",
    "quantize bf16 input=3x32 format=mxfp8 scale_rule=rceil",
    "quantize f32 input=3x32 format=mxfp4",
    "quantize f16 input=3x16 format=nvfp4 tensor_scale=1",
    "quantize f32 input=3x32 format=q8_0",
    "quantize f32 input=3x32 format=q4_0",
    "dequantize u8 input=3x8 format=nvfp4 tensor_scale=1 dtype=bf16",
    "dequantize i8 input=3x32 format=q8_0",
]
# These use the dot product of four i8.
BYTES = [
    "matmul u8 a=9x131 b=11x131 transpose_b=true bias=11",
    "matmul i8 a=3x1029 b=1029x3 a_scale=3 b_scale=1 dtype=f16",
    "quantized_matmul i8 a=9x160 a_scales=9x5 b=3x80 format=q4_0",
    "quantized_matmul i8 a=2x160 a_scales=2x5 b=3x160 format=q8_0",
    "quantized_conv2d i8 input=1x3x4x3 weights=5x2x2x3 bias=5 padding=1 layout=NHWC"
    " rounding=double input_zero_point=3",
    "quantized_conv2d i8 input=1x9x2x3 weights=4x9x2x2 rounding=single input_zero_point=-7",
]
PRODUCTS = [
    *BYTES,
    "matmul f16 a=35x9 b=35x11 transpose_a=true bias=11",
    "matmul bf16 a=65x3 b=66x3 transpose_b=true a_scale=65 b_scale=66",
    "matmul f8_e4m3 a=2x259 b=259x3",
    "matmul f32 a=2x1x2x1x1x3 b=2x1x2x3x2",
    "quantized_matmul f16 a=9x48 b=3x24 format=nvfp4 tensor_scale=1",
    "quantized_matmul f8_e4m3 a=2x288 a_scales=2x9 b=3x288 format=mxfp8",
    "conv2d f16 input=2x18x3x3 weights=8x9x2x2 bias=8 groups=2 padding=1,0",
    "conv2d f32 input=1x2x3x8 weights=5x2x2x8 layout=NHWC",
    "conv2d bf16 input=1x4x2x19 weights=2x2x2x2 groups=2 stride=1,2 padding=1",
    "conv2d f32 input=1x2x9x11 weights=11x2x2x1 bias=11 groups=11 padding=1 layout=NHWC",
    "quantized_conv2d i8 input=1x3x2x9 weights=3x1x2x2 groups=3 padding=1 rounding=float"
    " input_zero_point=5",
    "quantized_conv2d i8 input=1x2x3x9 weights=9x2x2x1 bias=9 groups=9 padding=1 layout=NHWC"
    " rounding=single input_zero_point=5",
]
ATTENTION = [
    "attention f16 q=1x2x17x3 k=1x1x131x3 mask=17x131 scale=0.3 causal=bottom_right window=20",
    "attention f32 q=1x1x2x131 k=1x1x3x131 sinks=1 scale=0.1 softcap=3",
    "attention bf16 q=2x2x1x5 k=2x1x131x5 v=2x1x131x9 key_lengths=2 sinks=2 scale=0.3",
    "paged_attention f16 q=11x2x9 k=5x4x1x9 page_table=2x2 scale=0.3 causal=bottom_right",
    "paged_attention bf16 q=2x2x3 k=20x16x1x3_f8_e4m3 page_table=2x9 scale=0.3 k_scale=0.5",
]
LAYERS = [*ROWS, *ELEMENTS, *QUANT, *PRODUCTS, *ATTENTION]

# With NaNs and infinities, which have slower branches of their own.
RARE = ["*/specials/*", "*,specials/*", "*,specials,*", "*,nan_past_length/*"]


def first_cases(calls: list[str]) -> list[str]:
    """The id of each call's first case, which has usual data."""
    return [karat("list", f"--call={call}").out.split()[0] for call in calls]
