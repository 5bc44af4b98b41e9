"""The reference against the outputs that ONNX ships with its own tests."""

import dataclasses
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import karat
from conformance.onnx import convert
from conformance.tests import support

# The counts here are those of ONNX 1.12. Later releases add cases, which are then judged too.
AT_LEAST = {
    "max_pool2d": 16,
    "avg_pool2d": 15,
    "strided_slice": 8,
    "winograd_conv2d": 6,
    "cast": 12,
    "matmul": 13,
    "conv2d": 26,
}

INEXPRESSIBLE = {
    "test_Conv3d": "depth",
    "test_basic_convinteger": "output type",
    "test_gemm_all_attributes": "beta",
    "test_gemm_beta": "beta",
    "test_gemm_default_matrix_bias": "matrix bias",
    "test_qlinearconv": "zero point",
    "test_qlinearmatmul_2D": "zero point",
    "test_maxpool_2d_uint8": "integers",
    "test_cast_DOUBLE_to_FLOAT": "type",
    "test_cast_FLOAT_to_STRING": "type",
    "test_Conv2d_winograd": "kernel",
    "test_Conv2d_groups_winograd": "kernel",
    "test_Conv2d_groups_thnn_winograd": "kernel",
    "test_Conv2d_no_bias_winograd": "kernel",
    "test_Conv2d_dilated_winograd": "dilation",
    "test_Conv2d_depthwise_strided_winograd": "stride",
    "test_Conv2d_padding_winograd": "stride",
    "test_Conv2d_strided_winograd": "stride",
    "test_conv_with_autopad_same_winograd": "stride",
    "test_conv_with_strides_and_asymmetric_padding_winograd": "stride",
    "test_conv_with_strides_no_padding_winograd": "stride",
    "test_conv_with_strides_padding_winograd": "stride",
}

WITHOUT_ARITHMETIC = ("max_pool2d", "strided_slice", "cast")


def is_truncated(case):
    """ONNX 1.12 made its outputs in bf16 by dropping the low half of each f32."""
    if case.op != "cast" or case.params["dtype"] != "bf16":
        return False
    return np.array_equal(case.inputs["input"].view("u4") >> 16, case.outputs["output"].view("u2"))


@pytest.fixture(scope="module")
def conversion():
    cases, refused = {}, {}
    for example in convert.examples():
        try:
            cases[example.name] = convert.convert(example)
        except convert.Inexpressible as lack:
            refused[example.name] = str(lack)
    return cases, refused


@pytest.fixture
def cases(conversion):
    assert conversion[0], f"there are no cases in {convert.DATA}"
    return {name: case for name, case in conversion[0].items() if not is_truncated(case)}


def check(folder, cases):
    """The exit status of `karat check`, and the status of each case."""
    for name, case in cases.items():
        karat.save(folder / f"{name}.safetensors", case)
    run = support.karat("check", folder)
    statuses = {Path(each["id"]).stem: each["status"] for each in run.cases}
    assert statuses.keys() == cases.keys(), run.out + run.err
    return run.status, statuses


def test_all_that_the_spec_can_express_is_converted(conversion):
    cases, refused = conversion
    assert Counter(case.op for case in cases.values()) >= Counter(AT_LEAST)
    assert sum("output_indices" in case.outputs for case in cases.values()) >= 2
    assert refused.items() >= INEXPRESSIBLE.items()


def test_karat_check_accepts_onnx_outputs(cases, tmp_path):
    status, statuses = check(tmp_path, cases)
    assert status == 0, statuses
    assert {statuses[name] for name in cases if cases[name].op in WITHOUT_ARITHMETIC} == {"exact"}


def test_a_truncated_cast_fails(conversion, tmp_path):
    truncated = {name: case for name, case in conversion[0].items() if is_truncated(case)}
    if not truncated:
        pytest.skip("this release of ONNX rounds")
    assert len(truncated) == 3
    status, statuses = check(tmp_path, truncated)
    assert (status, set(statuses.values())) == (1, {"fail"}), statuses


def test_the_reference_gives_onnx_outputs(cases):
    for name, case in cases.items():
        outputs = karat.reference.compute(case.op, list(case.inputs.values()), case.params, True)
        for ours, theirs in zip(outputs, case.outputs.values(), strict=False):
            assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), name
            if case.op in WITHOUT_ARITHMETIC:
                assert ours.tobytes() == theirs.tobytes(), name
            else:
                # The tolerance of ONNX's own runner.
                np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-7, err_msg=name)


def test_a_changed_value_fails(cases, tmp_path):
    changed = {}
    for name, case in cases.items():
        for role, output in case.outputs.items():
            if not 0 < output.size < 10_000:  # The one larger case would take most of the time.
                continue
            wrong = output.copy()
            place = np.where(np.isfinite(wrong), np.abs(wrong), 0).argmax()
            wrong.flat[place] += 1 if wrong.dtype.kind == "i" else wrong.flat[place] / 1000
            outputs = case.outputs | {role: wrong}
            changed[f"{name}_{role}"] = dataclasses.replace(case, outputs=outputs)
    status, statuses = check(tmp_path, changed)
    assert {case.op for case in changed.values()} == AT_LEAST.keys()
    assert (status, set(statuses.values())) == (1, {"fail"}), statuses
