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


def test_a_row_past_the_end_is_reported_without_guard_pages():
    def validate(library, *words, name="skips_row_0_and_reads_past_end"):
        valid = "--filter=sparse_validate/i64/211x307/order0,1/rows19/ascending"
        return karat("run", library, "--no-guard-pages", valid, *words, KARAT_PLANTED=name)

    # The indices are valid and the answer is right, so only the read itself can tell.
    assert validate("conformance/planted/libplanted.so").statuses == {"exact"}
    checked = [
        "conformance/planted/libplanted_msan.so",
        "--worker=conformance/karat_worker_msan",
        f"--launcher=env {os.environ['MSAN_LAUNCHER']}",
    ]
    assert validate(*checked, name="nothing").statuses == {"exact"}
    (case,) = validate(*checked).cases
    assert case["status"] == "crash"
    assert "MemorySanitizer: use-of-uninitialized-value" in case["printed"]


def test_scratch_left_unset_is_reported():
    done = karat(
        "run",
        "conformance/planted/libplanted_msan.so",
        "--worker=conformance/karat_worker_msan",
        f"--launcher=env {os.environ['MSAN_LAUNCHER']}",
        "--filter=winograd_conv2d/f32/2x8x9x3/filters5/p0,0,0,0/bell",
        KARAT_PLANTED="spare_lanes_unset",
    )
    assert "MemorySanitizer" in done.cases[0]["printed"]
