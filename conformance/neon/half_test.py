"""The NEON port chooses its half arithmetic by the CPU, and is exact either way."""

import shlex

import pytest

from conformance.neon.estimate import emulator
from conformance.tests.support import karat


def paths_on(cpu, filters, *words):
    chosen = (f"--filter={each}" for each in filters)
    done = karat("run", "neon", "--launcher", shlex.join(emulator(cpu)), *chosen, *words)
    assert (done.status, done.statuses) == (0, {"exact"}), done.out + done.err
    return {path for case in done.cases for path in case.get("paths", [])} - {"empty"}


@pytest.mark.parametrize("shard", ["1/16", pytest.param("1/1", marks=pytest.mark.long)])
def test_a_cpu_without_half_arithmetic_is_exact_on_the_half_cases(shard):
    filters = [f"winograd_{stage}/*f16/*" for stage in ("input", "output", "conv2d")]
    assert paths_on("cortex-a53", filters, "--shard", shard) == {"emulated half"}


def test_a_cpu_with_half_arithmetic_uses_it():
    """//conformance:neon_winograd runs all the cases on such a CPU."""
    filters = [
        "winograd_input/*f16/1x4x5x8/*",
        "winograd_output/*f16/1x36x4x16/*",
        "winograd_conv2d/*f16/1x6x6x29/*",
    ]
    assert paths_on("cortex-a76", filters) == {"native half"}


def test_no_other_kernel_needs_more_than_armv8():
    filters = [
        "winograd_filter/f32_f16/5x3x3x3/*",
        "winograd_conv2d/f32/1x6x6x29/*",
        "random_*/f16/50/*",
        "*_pool2d/f16/*/specials",
    ]
    assert {"f32 vectors", "vectors", "channel vectors"} <= paths_on("cortex-a53", filters)
