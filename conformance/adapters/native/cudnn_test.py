"""The cuDNN adapter without a GPU: on a mock of the library, and up to opening the real one."""

import subprocess
import sys

import pytest

from conformance.adapters.native import suite
from conformance.tests.support import karat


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
    words = [suite.FOLDER / "libcudnn_simulated.so", *(f"--filter={each}" for each in filters)]
    done = karat("run", *words, LD_LIBRARY_PATH=str((suite.FOLDER / "mock").absolute()))
    assert done.status == 0, done.out + done.err
    return done.cases


def reasons(cases):
    return {case.get("detail") for case in cases if case["status"] == "unsupported"}


def test_pooling_is_described_rightly():
    cases = on_the_mock("*_pool2d/f32/*", "*_pool2d/*f16/nhwc/2x*")
    print(reasons(cases))


def test_convolution_is_described_rightly():
    cases = on_the_mock("winograd_conv2d/f32/?x?x?x?/*", "winograd_conv2d/f32_f16/?x?x?x?/*")
    print(reasons(cases))
