"""The cuBLAS adapter without a GPU: on a mock of the library, and up to opening the real one."""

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
