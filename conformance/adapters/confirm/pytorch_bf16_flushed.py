"""With AVX-512's instructions for bf16, each of these flushes subnormals."""

import torch
from torch.nn.attention import flex_attention as flex

flex._FLEX_ATTENTION_DISABLE_COMPILE_DEBUG = True

tiny = torch.full((1, 1, 64, 64), 2.0**-130, dtype=torch.bfloat16)
ones = torch.ones_like(tiny)
results = (
    tiny @ ones,
    torch.conv2d(tiny, ones[..., :2, :2]),
    torch.nn.functional.gelu(tiny),
    flex.flex_attention(ones, ones, tiny),
)
flushed = [not each.any() for each in results]
print(flushed)
assert flushed == [torch.cpu.get_capabilities()["avx512_bf16"]] * len(results)
