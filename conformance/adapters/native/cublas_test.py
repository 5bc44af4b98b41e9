"""The cuBLAS adapter without a GPU: on a mock of the library, and up to opening the real one."""

import re

from conformance.adapters.native import suite
from conformance.tests.support import karat

MOCK = str((suite.FOLDER / "mock").absolute())


def test_a_library_that_cannot_be_loaded_is_named(tmp_path):
    (tmp_path / "libcublas.so.13").write_text("no library")
    done = karat("run", suite.FOLDER / "libcublas.so", LD_LIBRARY_PATH=str(tmp_path))
    assert "cuBLAS cannot be loaded (" in done.complaint()


def test_each_product_is_described_rightly():
    words = [suite.FOLDER / "libcublas_simulated.so", "--filter=winograd_conv2d/*/?x?x?x*"]
    done = karat("run", *words, "--level=exact", LD_LIBRARY_PATH=MOCK)
    assert done.status == 0, done.out + done.err
    exact = [case["id"] for case in done.cases if case["status"] == "exact"]
    assert len(exact) > 500
    assert {each.split("/")[1] for each in exact} == {"f32", "f32_f16", "f16"}
    reasons = {case["detail"] for case in done.cases if case["status"] == "unsupported"}
    assert {each for each in reasons if "no `plan`" not in each} == {
        "there is nothing for cuBLAS to multiply"
    }


def test_matmul_is_described_rightly():
    words = [suite.FOLDER / "libcublas_simulated.so", "--filter=matmul/*", "--shard=1/6"]
    done = karat("run", *words, LD_LIBRARY_PATH=MOCK)
    assert done.status == 0, done.out + done.err
    passed = suite.passed(done)
    assert all(passed[f"matmul/{each}"] > 10 for each in ("f32", "f16", "bf16", "i8")), passed
    exact = [case["id"] for case in done.cases if case["status"] == "exact"]
    for pattern in ("transpose_a=true", "transpose_b=true", r"/a=\d+x\d+x\d+x\d+/"):
        assert any(re.search(pattern, each) for each in exact), pattern
