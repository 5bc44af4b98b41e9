"""The `cuda` port's own code and its scalar build, on the simulated runtime."""

import pytest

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


@pytest.mark.parametrize(
    ("call", "path"),
    [
        ("winograd_conv2d f32 input=9x21x21x9 weights=131x3x3x9 padding=1", "large tiles"),
        ("winograd_conv2d f16 input=8x24x24x12 weights=132x3x3x12 padding=1", "large tiles"),
        ("max_pool2d f16 input=1x3x7x24 kernel=3 stride=2 padding=1,1,0,0", "3x3 vectors"),
        ("avg_pool2d bf16 input=1x3x6x24 kernel=3 stride=2 padding=1", "3x3 vectors"),
        (
            "avg_pool2d f32 input=1x3x6x8 kernel=3 stride=2 padding=1 count_include_pad=true",
            "3x3 vectors",
        ),
    ],
)
def test_a_path_that_few_built_in_cases_take_is_exact(call, path):
    # Tiny products give sums of -0, which a panel's padding must leave alone.
    data = ["*/relu/*", "*/tiny/*"] if call.startswith("winograd") else ["*"]
    done = karat("run", SCALAR, "--call", call, *(f"--filter={each}" for each in data))
    assert done.statuses == {"exact"}
    assert any(path in case["paths"] for case in done.cases)
