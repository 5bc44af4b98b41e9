"""The MSan worker really is instrumented, and sees memory that nothing has set."""

import os

from conformance.tests.support import karat


def run(oddity):
    return karat(
        "run",
        "conformance/tests/libodd_msan.so",
        "--worker=conformance/karat_worker_msan",
        f"--launcher=env {os.environ['MSAN_LAUNCHER']}",
        "--filter=max_pool2d/f32/nchw/2x3x4x6/k2x2s2x2/bell",
        ODDITY=oddity,
    )


def test_an_output_left_unset_is_reported():
    assert run("").statuses == {"exact"}
    (case,) = run("skip_first").cases
    assert case["status"] == "crash"
    assert (
        "MemorySanitizer: use-of-uninitialized-value" in case["printed"]
        or "Uninitialized bytes" in case["printed"]
    )
