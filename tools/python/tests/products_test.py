"""Casts, block formats and products, as a user of the Python package meets them."""

import functools

import numpy as np
import pytest

import karat as package
from conformance.tests.support import karat, run_kernels

reference = package.reference
SMALL = "--filter=matmul/f32/a=16x128/b=128x32/dtype=f32/*"
BATCHES = "--filter=matmul/f32/a=260x1024/b=1024x16/*_in_batches*/large"
MATMUL = """
def tf32(x):
    return (x.view("u4") & np.uint32(0xFFFFE000)).view("f4")

def in_half(a, b):
    sums = np.zeros((len(a), b.shape[1]), "f2")
    for row, column in zip(a.T, b):
        sums = (sums + np.outer(row, column)).astype("f2")
    return sums.astype("f4")

def split_if_alone(a, b):
    if len(a) > 1:
        return karat.reference.matmul(a, b)
    return (a.astype("f8") @ b.astype("f8")).astype("f4")

@karat.kernel(types="f32", {claims})
def matmul(a, b):
    with np.errstate(all="ignore"):
        return {result}
"""


@pytest.fixture
def run(tmp_path):
    return functools.partial(run_kernels, tmp_path)


def test_a_cast_rounds_to_even_and_saturates_only_if_asked():
    x = np.array([17, 19, 464, 465], "f4")
    assert reference.cast(x, dtype="f8_e4m3", saturate=True).tolist() == [16, 20, 448, 448]
    assert np.isnan(reference.cast(x, dtype="f8_e4m3").astype("f4")).tolist() == [0, 0, 0, 1]


def test_a_quantized_product_is_that_of_the_dequantized_weights():
    weights = np.tile(np.array([6, -3, 0.5, 0], "f4"), (2, 8)) * np.array([[1], [16]], "f4")
    codes, scales = reference.quantize(weights, format="mxfp4")
    assert codes.shape == (2, 16) and scales.astype("f4").tolist() == [[1], [16]]
    assert (reference.dequantize(codes, scales, format="mxfp4") == weights).all()
    a = np.arange(32, dtype="f4").reshape(1, 32)
    assert (reference.quantized_matmul(a, codes, scales, format="mxfp4") == a @ weights.T).all()


def test_a_convolution_pads_with_zeros_or_with_the_zero_point():
    image, ones = np.full((1, 1, 2, 2), 3), np.ones((1, 1, 3, 3))
    assert (reference.conv2d(image.astype("f4"), ones.astype("f4"), padding=1) == 12).all()
    whole = (image.astype("i1"), ones.astype("i1"), np.array([0.125], "f4"))
    for rounding, want in {"float": 0, "single": 1, "double": 1}.items():
        got = reference.quantized_conv2d(*whole, rounding=rounding, padding=1, input_zero_point=2)
        assert (got == want).all()


def test_a_right_product_passes(run):
    assert run(MATMUL.format(claims="", result="a @ b"), SMALL).status == 0


@pytest.mark.parametrize(
    ("result", "found", "claim"),
    [
        ("tf32(a) @ tf32(b)", "11 bits of each operand, as TF32 does, and cuts", "operand_bits"),
        ("in_half(a, b)", "11 bits while summing, as f16 does, and rounds", "accumulator_bits"),
    ],
)
def test_narrow_arithmetic_is_measured_and_passes_once_declared(run, result, found, claim):
    cases = [SMALL.replace("*", kind) for kind in ("bell", "cancel", "positive", "single")]
    done = run(MATMUL.format(claims="", result=result), *cases)
    assert done.status == 1
    assert found in done.findings[0]["measured"] and f"declare `{claim} = 11`" in done.out
    declared = run(MATMUL.format(claims=f"{claim}=11", result=result), *cases)
    assert declared.status == 0
    assert declared.report["ports"][0]["kernels"][0][claim] == 11


def test_check_takes_the_same_declaration(tmp_path):
    a, b = np.random.default_rng(0).standard_normal((2, 32, 32), "f4")
    cut = [(x.view("u4") & np.uint32(0xFFFFE000)).view("f4") for x in (a, b)]
    path = tmp_path / "product.safetensors"
    package.save(path, package.Case("matmul", {}, {"a": a, "b": b}, {"output": cut[0] @ cut[1]}))
    assert karat("check", path).statuses == {"fail"}
    assert karat("check", path, "--operand-bits=11").statuses == {"bounded"}
    assert "operand-bits" in karat("check", path, "--operand-bits=1").complaint()


@pytest.mark.parametrize(("factor", "status"), [(1, "bounded"), (1.1, "fail")])
def test_a_small_scale_may_come_before_a_large_one(tmp_path, factor, status):
    a, b = np.full((2, 1, 1), 1e-18, "f4")
    large, small = np.array([[2.0**20], [2.0**-20]], "f4")
    inputs = {"a": a, "b": b, "a_scale": large, "b_scale": small}
    output = a @ b * small * large * np.float32(factor)
    path = tmp_path / "product.safetensors"
    package.save(path, package.Case("matmul", {}, inputs, {"output": output}))
    assert karat("check", path).statuses == {status}


@pytest.mark.parametrize(("beside", "status"), [(3, "bounded"), (4, "fail")])
def test_a_multiplier_that_is_a_nan_excuses_only_its_own_filter(tmp_path, beside, status):
    inputs = {
        "input": np.full((1, 1, 1, 1), 3, "i1"),
        "weights": np.ones((2, 1, 1, 1), "i1"),
        "multiplier": np.array([np.nan, 1], "f4"),
    }
    output = np.array([-128, beside], "i1").reshape(1, 2, 1, 1)
    path = tmp_path / "product.safetensors"
    case = package.Case("quantized_conv2d", {"rounding": "float"}, inputs, {"output": output})
    package.save(path, case)
    assert karat("check", path).statuses == {status}


def test_bits_that_change_with_the_batch_fail_only_a_kernel_that_denies_it(run):
    done = run(MATMUL.format(claims="", result="split_if_alone(a, b)"), BATCHES)
    assert done.status == 0
    counts = done.report["ports"][0]["operations"]["matmul"]["invariance"]
    assert counts["alone"] == {"changed": 1} and counts["in other batches"] == {"same": 1}
    claimed = MATMUL.format(claims="batch_invariant=True", result="split_if_alone(a, b)")
    assert [case["rule"] for case in run(claimed, BATCHES).cases] == ["GEN-12"]
    assert "GEN-12" in run(claimed, SMALL).report["ports"][0]["untested_rules"]


def test_only_a_matrix_times_itself_shares_memory(run):
    source = MATMUL.format(claims="", result="a @ b + np.float32(np.shares_memory(a, b))")
    assert run(source, SMALL).status == 0
    (case,) = run(source, "--filter=matmul/f32/a=24x24/b=24x24/dtype=f32/itself").cases
    assert case["status"] == "fail" and "b lies on a" in case["memory"]


def test_a_users_own_product_runs(run):
    call = "--call=matmul f32 a=5x300 b=300x7"
    assert run(MATMUL.format(claims="", result="a @ b"), call).status == 0
    assert run(MATMUL.format(claims="", result="a[:, :-1] @ b[:-1]"), call).status == 1


def test_an_exception_while_a_long_case_waits_fails_only_its_own_case(run):
    source = """
        @karat.kernel
        def cast(input, dtype):
            if input.size % 7 == 3:
                raise ValueError("no")
            return karat.reference.cast(input, dtype=dtype)
    """
    done = run(source, "--filter=cast/f16/*", "--no-diagnosis")
    assert done.status == 1 and done.report["complete"]
    assert done.statuses == {"exact", "fail", "unsupported"}
