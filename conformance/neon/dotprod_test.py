"""The NEON port is exact on a CPU without SDOT. //conformance:neon runs on one that has it."""

import shlex

import pytest

from conformance.neon.estimate import emulator
from conformance.tests.support import karat

INTEGERS = ["*matmul/?8/*", "quantized_conv2d/*"]
OTHERS = ["*_norm/*", "softmax/*", "activation/*", "rope/*", "cast/*", "*quantize/*", "*matmul/*f*"]
OTHERS += ["conv2d/*", "*attention/*"]


@pytest.mark.parametrize(
    ("filters", "shard"),
    [
        (INTEGERS + OTHERS, "1/199"),
        pytest.param(INTEGERS, "1/2", marks=pytest.mark.long),
        pytest.param(OTHERS, "1/16", marks=pytest.mark.long),
    ],
)
def test_an_armv8_0_cpu_is_exact(filters, shard):
    chosen = (f"--filter={each}" for each in filters)
    launcher = shlex.join(emulator("cortex-a53"))
    done = karat(
        "run", "neon", "--launcher", launcher, *chosen, "--exclude=*/large", "--shard", shard
    )
    assert (done.status, done.statuses) == (0, {"exact"}), done.out + done.err
