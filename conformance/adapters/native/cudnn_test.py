"""The cuDNN adapter without a GPU: on a mock of the library, and up to opening the real one."""

import re
import subprocess
import sys

import pytest

from conformance.adapters.native import suite
from conformance.tests.support import karat

MOCK = str((suite.FOLDER / "mock").absolute())

# Patterns for the ids of cases.
EMPTY = r"[/xs=]0[/x]|/1x.*/then_extent1-1$"
UNEVEN = r"p(?!(\d+),(\d+),\1,\2[/_])\d+,\d+,\d+,\d+[/_]"


def complaint(**environment):
    words = [suite.FOLDER / "libcudnn.so", "--filter=max_pool2d/f32/*"]
    return karat("run", *words, CUDA_VISIBLE_DEVICES="", **environment).complaint()


def test_a_library_that_cannot_be_loaded_is_named(tmp_path):
    (tmp_path / "libcudnn.so.9").write_text("no library")
    assert "cuDNN cannot be loaded (" in complaint(LD_LIBRARY_PATH=str(tmp_path))


def test_the_real_library_has_every_function_and_then_needs_a_gpu():
    # In a process of its own, which looks for libraries as the worker does.
    probe = [sys.executable, "-c", "import ctypes; ctypes.CDLL('libcudnn.so.9')"]
    if subprocess.run(probe, capture_output=True, check=False).returncode != 0:
        pytest.skip("this machine has cuDNN's headers, but not its library")
    assert "no NVIDIA GPU can be used" in complaint()


def on_the_mock(*filters):
    """The ids that ran, all of which must pass, and why well-formed calls were declined."""
    words = [suite.FOLDER / "libcudnn_simulated.so", *(f"--filter={each}" for each in filters)]
    done = karat("run", *words, LD_LIBRARY_PATH=MOCK)
    assert done.status == 0, done.out + done.err
    ran, reasons = [], set()
    for case in done.cases:
        if case["status"] != "unsupported":
            ran.append(case["id"])
        elif case["detail"] == "cuDNN answered: refused by the mock":
            assert re.search(EMPTY, case["id"])
        elif "no `plan`" not in case["detail"]:
            reasons.add(case["detail"])
    return ran, reasons


def count(ids, pattern):
    return sum(bool(re.search(pattern, each)) for each in ids)


def test_pooling_is_described_rightly_in_ceil_mode_and_with_uneven_pads():
    ran, reasons = on_the_mock("*_pool2d/f32/*", "*_pool2d/*f16/nhwc/2x*")
    assert count(ran, "_ceil") > 500
    assert count(ran, UNEVEN) > 500
    assert reasons == {
        "cuDNN's pooling has no dilation",
        "cuDNN's parameters have 32 bits",
        "cuDNN's average counts the same padding on both sides",
    }


def test_convolution_is_described_rightly_with_uneven_pads():
    ran, reasons = on_the_mock("winograd_conv2d/f32/?x?x?x?/*", "winograd_conv2d/f32_f16/?x?x?x?/*")
    assert count(ran, UNEVEN) > 50
    assert reasons == {"cuDNN's parameters have 32 bits"}


def test_conv2d_is_described_rightly():
    ran, reasons = on_the_mock("conv2d/f32/input=?x?x*/integers", "conv2d/f32/*/stride=*/padding=*")
    for pattern in ("stride=", "dilation=", "groups=", "NHWC", "bias="):
        assert count(ran, pattern) > 0, pattern
    for layout in ("(?!.*NHWC)", ".*NHWC"):
        assert count(ran, r"stride=.*padding=(?!(\d+),(\d+),\1,\2/)" + layout) > 0
    assert reasons <= {"cuDNN's parameters have 32 bits"}


def test_a_bias_in_half_is_added_to_the_rounded_sum():
    words = [suite.FOLDER / "libcudnn_simulated.so", "--filter=conv2d/*f16/input=?x?x?x*/integers"]
    done = karat("run", *words, "--no-diagnosis", LD_LIBRARY_PATH=MOCK)
    assert {case.get("matches") for case in done.cases if case["fell_short"]} == {
        "rounded-before-bias"
    }
    assert min(suite.passed(done)[f"conv2d/{each}"] for each in ("f16", "bf16")) > 0
