"""The simulator catches faults that are planted in the real kernel's source."""

from conformance.tests.support import karat


def run(fault, cases):
    return karat("run", f"conformance/tests/libcuda_{fault}.so", "--filter", cases)


def test_a_grid_stride_that_is_too_long_is_caught():
    assert run("stride", "random_uniform/f32/70/any").status == 0
    done = run("stride", "random_uniform/f32/4097/any")
    assert done.status == 1
    assert "give another result than 256 threads in order" in done.out


def test_a_misaligned_vector_store_is_trapped():
    done = run("alignment", "random_uniform/f32/75/any/src0_dst4")
    assert done.status == 1
    assert "misaligned address" in done.out
