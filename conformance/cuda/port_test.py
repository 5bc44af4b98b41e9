"""The `cuda` port's own code and its scalar build, on the simulated runtime."""

from conformance.tests.support import karat

FAILING, SCALAR = (f"conformance/cuda/libcuda_{name}.so" for name in ("failing", "scalar"))


CASE = "--filter=random_uniform/f32/4097/any"  # Too large to follow an earlier call.


def test_no_failure_of_the_runtime_is_a_crash_or_goes_unsaid():
    messages = set()
    for call in range(1, 26):
        done = karat("run", FAILING, CASE, "--no-diagnosis", FAILING_CALL=str(call))
        if done.status == 0:
            assert call == 3 or "cudaFree: out of memory" in str(done.cases)  # 3 is `resident`.
            continue
        assert "out of memory" in done.out + done.err
        assert done.status == 2 or done.statuses == {"fail"}
        messages.add(done.out + done.err)
    for text in ("no NVIDIA GPU", "allocate device memory", "upload", "CUDA: out of", "download"):
        assert any(text in each for each in messages), text


def test_the_scalar_build_is_exact_and_has_no_vector_stores():
    done = karat("run", SCALAR, "--filter=random_*/4097/*", "--filter=random_*/75/*")
    assert done.statuses == {"exact"}
    assert {path for case in done.cases for path in case["paths"]} == {"element stores"}
