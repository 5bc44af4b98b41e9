"""GELU of +inf is a NaN where oneDNN computes it, as it does for two contiguous f32."""

import torch

x = torch.full((2,), torch.inf)
got = [torch.nn.functional.gelu(each)[0] for each in (x[:1], x)]
print(got)
assert got[0] == torch.inf and got[1].isnan()
