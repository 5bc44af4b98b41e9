"""With AVX-512's instructions for bf16, a padded depthwise filter of 15 taps in NHWC hangs."""

import os
import signal

import torch

image = torch.ones(1, 1, 40, 2, dtype=torch.bfloat16).permute(0, 3, 1, 2)
if os.fork() == 0:
    signal.alarm(20)
    torch.conv2d(image, torch.ones(2, 1, 1, 15, dtype=torch.bfloat16), padding=(0, 7), groups=2)
    os._exit(0)
status = os.waitstatus_to_exitcode(os.wait()[1])
print(status)
assert status == (-signal.SIGALRM if torch.cpu.get_capabilities()["avx512_bf16"] else 0)
