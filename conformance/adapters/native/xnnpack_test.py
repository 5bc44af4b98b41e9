"""XNNPACK differs from the spec only as its waivers say."""

from pathlib import Path

import pytest

from conformance.adapters.native import suite


@pytest.fixture(scope="module")
def done():
    return suite.run("xnnpack", suite.WINDOWED)


def test_most_cases_pass_without_a_waiver(done):
    assert suite.device(done).startswith("XNNPACK ")
    passed = suite.passed(done)
    assert passed["max_pool2d/f32"] > 2200
    assert passed["avg_pool2d/f32"] > 1800
    assert passed["winograd_conv2d/f32"] > 650
    if "avx2" in Path("/proc/cpuinfo").read_text():  # It has no f16 otherwise.
        assert passed["max_pool2d/f16"] > 1800
        assert passed["winograd_conv2d/f16"] > 650


def test_each_pooling_operator_passes_some_case(done):
    cases = (case for case in done.cases if case["status"] in ("exact", "bounded"))
    assert {path for case in cases for path in case.get("paths", [])} == {
        "max_pooling2d",
        "argmax_pooling2d",
        "average_pooling2d",
        "global_average_pooling_nwc",
        "global_average_pooling_ncw",
    }


def test_every_waived_crash_is_past_the_end_of_the_input(done):
    """The waiver itself cannot say which tensor."""
    for case in done.cases:
        if case.get("waived", {}).get("status") == "crash":
            assert "past the end of `input`" in case["detail"], case
