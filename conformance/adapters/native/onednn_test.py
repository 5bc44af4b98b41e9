"""oneDNN differs from the spec only as its waivers say."""

from collections import Counter

import pytest

from conformance.adapters.native import suite

# The same kernels on every machine. It compiles them afresh for each number of threads.
SETTINGS = {"DNNL_MAX_CPU_ISA": "AVX2", "OMP_NUM_THREADS": "2"}


@pytest.fixture(scope="module")
def done():
    return suite.run("onednn", suite.WINDOWED, **SETTINGS)


def test_most_f32_cases_pass_without_a_waiver(done):
    assert suite.device(done).startswith("oneDNN 3.")
    passed = suite.passed(done)
    assert passed["max_pool2d/f32"] > 2400
    assert passed["avg_pool2d/f32"] > 2900
    assert passed["winograd_conv2d/f32"] > 650


def test_its_average_has_the_references_bits(done):
    statuses = Counter(case["status"] for case in done.cases if case["op"] == "avg_pool2d")
    assert statuses.pop("waived") == 3  # The huge strides, for which it gives no result.
    assert statuses.keys() == {"exact", "unsupported"}


def test_a_sample_of_the_products_differs_only_as_waived():
    done = suite.run("onednn", suite.PRODUCTS, "--shard=1/16", **SETTINGS)
    passed = suite.passed(done)
    assert min(passed["matmul/f32"], passed["conv2d/f32"]) > 30
    assert min(passed["matmul/i8"], passed["matmul/u8"], passed["quantized_conv2d/i8"]) > 3


def test_a_sample_of_the_rows_and_of_attention_differs_only_as_waived():
    ops = ("rms_norm", "layer_norm", "softmax", "activation", "attention")
    done = suite.run("onednn", ops, "--exclude=*/large", "--shard=1/4", **SETTINGS)
    passed = suite.passed(done)
    assert min(passed[f"{op}/f32"] for op in ops) > 30
