"""Which path the NEON port takes, and that a library for AArch64 finds its worker."""

import pytest

from conformance.tests.support import karat

MAX, AVG = "max_pool2d/f32/nchw/2x3x8x16/", "avg_pool2d/f32/nchw/2x3x8x16/"


@pytest.mark.parametrize(
    ("case", "paths"),
    [
        (MAX + "k2x2s2x2/negative", ["plain loop", "2x2 vectors"]),  # With indices, and without.
        (MAX + "k2x2s2x2p0,0,0,1/negative", ["plain loop", "2x2 vectors"]),
        (MAX + "k2x2s2x2p0,1,0,0/negative", ["plain loop"]),
        (MAX + "k2x2s2x2d1x2/negative", ["plain loop"]),
        (AVG + "k4x4s4x4/negative", ["4x4 vectors"]),
        (AVG + "k4x4s4x3/negative", ["plain loop"]),
        ("avg_pool2d/f32/nchw/2x3x8x17/k4x4s4x4/negative", ["4x4 vectors"]),
        ("avg_pool2d/f32/nchw/2x3x8x17/k4x4s4x4_ceil_countpad/negative", ["plain loop"]),
        ("avg_pool2d/f32/nchw/1x2x8x64/k4x4s4x4/bell/src4_dst12", ["4x4 vectors"]),
    ],
)
def test_the_fast_paths_are_taken_when_they_apply(case, paths):
    (entry,) = karat("run", "accelerated/neon/libkarat_neon.so", "--filter", case).cases
    assert (entry["status"], entry["paths"]) == ("exact", paths)
