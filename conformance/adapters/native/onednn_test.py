"""oneDNN differs from the spec only as its waivers say."""

import pytest

from conformance.adapters.native import suite


@pytest.fixture(scope="module")
def done():
    # The same kernels on every machine. It compiles them afresh for each number of threads.
    return suite.run("onednn", suite.WINDOWED, DNNL_MAX_CPU_ISA="AVX2", OMP_NUM_THREADS="2")


def test_most_f32_cases_pass_without_a_waiver(done):
    assert suite.device(done).startswith("oneDNN 2.")
    passed = suite.passed(done)
    assert passed["max_pool2d/f32"] > 2400
    assert passed["avg_pool2d/f32"] > 2900
    assert passed["winograd_conv2d/f32"] > 650


def test_its_average_has_the_references_bits(done):
    statuses = {case["status"] for case in done.cases if case["op"] == "avg_pool2d"}
    assert statuses == {"exact", "unsupported"}
