"""OpenBLAS's sgemm passes a sample of the suite."""

from conformance.adapters.native import suite


def test_it_passes_without_a_waiver():
    done = suite.run("openblas", ("matmul",), "--shard=1/2")
    assert suite.device(done).startswith("OpenBLAS 0.3.")
    assert suite.passed(done)["matmul/f32"] > 250
