"""The simulator catches faults that are planted in the real kernels' source."""

import pytest

from conformance.tests.support import karat

OTHER_RESULT = "give another result than 256 threads in order"


@pytest.mark.parametrize(
    ("fault", "cases", "message"),
    [
        ("stride", "random_uniform/f32/4097/any", OTHER_RESULT),
        ("alignment", "random_uniform/f32/75/any/src0_dst4", "misaligned address"),
        ("barrier", "attention/f32/*", "outputs differ"),
        ("warp", "quantized_matmul/f32/*", "outputs differ"),
        ("divergence", "avg_pool2d/f32/nchw/*", "a barrier that not all threads"),
        ("race", "sparse_validate/*", OTHER_RESULT),
    ],
)
def test_a_planted_fault_is_caught(fault, cases, message):
    done = karat("run", f"conformance/tests/libcuda_{fault}.so", "--filter", cases, "--fail-fast")
    assert (done.status, done.cases[-1]["status"]) == (1, "fail")
    assert message in done.out


def test_a_short_stride_does_not_show_within_one_pass_of_the_grid():
    library = "conformance/tests/libcuda_stride.so"
    assert karat("run", library, "--filter=random_uniform/f32/70/any").status == 0
