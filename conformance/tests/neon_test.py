"""Which path the NEON port takes, and that a library for AArch64 finds its worker."""

import pytest

from conformance.tests.support import karat

MAX, AVG = "max_pool2d/f32/nchw/2x3x8x16/", "avg_pool2d/f32/nchw/2x3x8x16/"

PATHS = {
    # Each maximum is run with indices and without.
    MAX + "k2x2s2x2/negative": "2x2 vectors",
    MAX + "k2x2s2x2p0,1,0,0/negative": "2x2 vectors",
    MAX + "k2x2s2x2d1x2/negative": "gathered vectors",
    "max_pool2d/bf16/nchw/1x2x4x32/k2x2s2x2/bell/src0_dst8": "2x2 vectors",
    "max_pool2d/f32/nchw/2x5x8x12/k3x3s2x2p1,1,1,1/bell/then_padding3-1": "3x3 vectors",
    "max_pool2d/f16/nchw/1x1x5x41/k3x3s2x2/wide": "3x3 vectors",
    "max_pool2d/f32/nchw/2x3x19x19/k19x19s1x1/rising": "global vectors",
    "max_pool2d/f16/nhwc/1x4x32x16/k2x2s2x2/bell/src48_dst0": "channel vectors",
    "max_pool2d/bf16/nhwc/1x3x3x31/k3x3s2x2p1,1,1,1/bell": "channel vectors",
    AVG + "k4x4s4x4/negative": "4x4 vectors",
    AVG + "k4x4s4x3/negative": "wide-window vectors",
    "avg_pool2d/f32/nchw/2x3x8x17/k4x4s4x4_ceil_countpad/negative": "4x4 vectors",
    "avg_pool2d/f32/nchw/1x2x8x64/k4x4s4x4/bell/src4_dst12": "4x4 vectors",
    "avg_pool2d/f16/nchw/2x16x8x8/k8x8s1x1/bell": "global vectors",
    "avg_pool2d/f32/nchw/2x3x3x21/k2x2s1x1/bell": "row vectors",
    "avg_pool2d/f32/nhwc/2x5x7x20/k3x3s2x2/bell": "channel vectors",
    "avg_pool2d/f32/nhwc/2x33x33x3/k33x33s1x1/rising": "gathered vectors",
    "philox_block/u32/19/any/src8_dst28": "vectors",
    "random_normal/bf16/50/any": "vectors",
    "random_int/i32/3/from0to7/any": "vectors",
    "random_int/i64/3/from0to7/any": "scalar remainders",
    "slice/f32/2x134/begin0,5/size2,129/align64": "memcpy",
    "slice/f64/3x24/begin1,8/size2,16/align64/src24_dst8": "row vectors",
    "slice/i32/2x5x11/begin0,1,8/size2,4,3/align64": "plain loop",
    "strided_slice/f16/3x67/begin0,0/end0,0/by1,3/masks3,3,0,0,0/align64": "table lookups",
    "strided_slice/u8/3x57/begin0,0/end0,0/by1,-1/masks3,3,0,0,0/align64": "table lookups",
    "sparse_validate/i64/211x307/order1,0/rows35/ascending+extent@29,1": "32-bit vectors",
    "sparse_validate/i64/maxxmax/order0,1/rows19/ascending+swap@1": "64-bit vectors",
    "sparse_validate/i64/1x3/order0,1/rows3/ascending": "plain loop",
    "sparse_to_dense/u8/70/checked/rows35/ascending": "64-bit vectors",
    "sparse_to_dense/u8/101x103/unchecked/rows35/ascending+swap@18": "unvalidated",
    "sparse_reorder/u8/4611686018427387998/order0/rows33/ascending": "in order",
    "sparse_reorder/f32/3x3x1073741826/order0,1,2/rows89/ladder": "radix sort",
    "winograd_input/f32/1x7x7x32/p1,1,1,1/bell": "f32 vectors",
    "winograd_filter/f32_f16/5x3x3x3/counting": "f32 vectors",
}


@pytest.fixture(scope="module")
def entries():
    filters = (f"--filter={case}" for case in PATHS)
    done = karat("run", "accelerated/neon/libkarat_neon.so", *filters)
    assert done.status == 0, done.out + done.err
    return {entry["id"]: entry for entry in done.cases}


@pytest.mark.parametrize("case", PATHS)
def test_each_path_is_taken_when_it_applies(entries, case):
    """One path for all three placements shows that alignment does not choose it."""
    assert (entries[case]["status"], entries[case]["paths"]) == ("exact", [PATHS[case]])
