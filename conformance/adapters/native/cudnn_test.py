"""All that can be tested of the cuDNN adapter without a GPU: that it says why it cannot run."""

import subprocess
import sys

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
    found = subprocess.run(probe, capture_output=True, check=False).returncode == 0
    assert ("no NVIDIA GPU can be used" if found else "cuDNN cannot be loaded (") in complaint()
