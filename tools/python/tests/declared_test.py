"""Optional inputs, real parameters, strides and work in place, from Python."""

import functools
import math

import numpy as np
import pytest

import karat as package
from conformance.tests.support import karat, run_kernels

ROWS = "--filter=rms_norm/f32/input=3x1?/*"
POOLS = "--filter=max_pool2d/f32/nchw/2x3x4x?/k2x2s2x2/bell"
NORM = """
@karat.kernel{claims}
def rms_norm(input, weight=None, *, epsilon, out):
    {before}
    out[...] = karat.reference.rms_norm(input, weight, epsilon=epsilon)
"""
POOL = """
@karat.kernel(strided={strided})
def max_pool2d(input, kernel, stride, out):
    {before}
    out[...] = karat.reference.max_pool2d(input, kernel=kernel, stride=stride)
"""
AS_DENSE = "np.lib.stride_tricks.as_strided({0}, strides=np.empty({0}.shape, 'f4').strides)"


@pytest.fixture
def run(tmp_path):
    return functools.partial(run_kernels, tmp_path)


def test_the_reference_follows_the_formula():
    x, weight = np.array([[3, -4], [0, 0]], "f4"), np.array([2, 1], "f4")
    root = math.sqrt(12.5 + 3.5)
    assert package.reference.rms_norm(x, epsilon=3.5).tolist() == [[3 / root, -4 / root], [0, 0]]
    assert package.reference.rms_norm(x, weight, epsilon=3.5)[0].tolist() == [6 / root, -4 / root]
    with pytest.raises(package.Error, match="one row"):
        package.reference.rms_norm(x, weight[:1], epsilon=0)


@pytest.mark.parametrize("epsilon", [1e-5, 0, math.inf])
def test_a_case_file_keeps_a_real_parameter_and_leaves_an_input_out(tmp_path, epsilon):
    x = np.arange(6, dtype="f4").reshape(2, 3)
    case = package.Case("rms_norm", {"epsilon": epsilon}, {"input": x, "weight": None})
    if epsilon == math.inf:
        case.error = package.Error("bad_argument")
    else:
        case.outputs = {"output": package.reference.rms_norm(x, epsilon=epsilon)}
    package.save(tmp_path / "norm.safetensors", case)
    loaded = package.load(tmp_path / "norm.safetensors")
    assert (loaded.params, list(loaded.inputs)) == ({"epsilon": epsilon}, ["input"])
    assert karat("check", tmp_path / "norm.safetensors").statuses == {"exact"}


def test_a_right_kernel_passes_every_placement(run):
    done = run(NORM.format(claims="(strided=True, in_place=True)", before=""), ROWS)
    assert done.statuses == {"exact"}
    counts = done.report["ports"][0]["operations"]["rms_norm"]
    assert counts["placements"]["strides"]["accepted"] == len(done.cases)
    assert counts["rules"]["GEN-11"] == len(done.cases)
    assert {"a weight", "no weight"} <= counts["settings"].keys()


def test_only_a_kernel_that_declares_them_gets_those_placements(run):
    check = "assert input.flags.c_contiguous and not np.may_share_memory(input, out)"
    assert run(NORM.format(claims="", before=check), ROWS).statuses == {"exact"}


def test_a_kernel_that_cannot_work_in_place_is_told_so(run):
    (finding,) = run(NORM.format(claims="(in_place=True)", before="out[...] = 0"), ROWS).findings
    assert finding["rule"] == "GEN-11"
    assert "only when the output lies on the input" in str(finding)


@pytest.mark.parametrize(
    ("before", "said"),
    [
        (f"input = {AS_DENSE.format('input')}", "strides:"),
        (f"{AS_DENSE.format('out')}[...] = 0", "gap"),
    ],
    ids=["reads as dense", "clears as dense"],
)
def test_strides_apply_to_earlier_operations_too(run, before, said):
    dense, strided = (POOL.format(strided=each, before=before) for each in (0, 1))
    assert run(dense, POOLS).statuses == {"exact"}
    done = run(strided, "--filter=max_pool2d/f32/nchw/2x3x4x1[2468]/k2x2s2x2/bell")
    assert {finding["rule"] for finding in done.findings} == {"GEN-10"}
    assert said in str(done.cases)


def test_a_function_without_the_optional_input_declines_calls_that_have_it(run):
    source = """
    @karat.kernel
    def rms_norm(input, epsilon):
        return karat.reference.rms_norm(input, epsilon=epsilon)
    """
    for case in run(source, ROWS).cases:
        assert case["status"] == ("unsupported" if "/weight=" in case["id"] else "exact")


def test_a_new_operations_name_binds_nothing_by_itself(run):
    helper = "def rms_norm(x): return x\ndef rmsnorm(x): return x\n"
    assert "put @karat.kernel before it" in run(helper, ROWS).complaint()
    done = run(helper + POOL.format(strided=False, before="", after=""), POOLS)
    assert done.statuses == {"exact"}
    assert "to have rms_norm tested, put @karat.kernel before it" in done.out


def test_a_users_call_may_leave_the_weight_out():
    calls = ["rms_norm bf16 input=2x5x96 epsilon=1E-6", "rms_norm f16 input=7 weight=7 epsilon=0"]
    done = karat("run", "reference", *(f"--call={each}" for each in calls))
    assert done.statuses == {"exact"}
    first = done.cases[0]["id"]
    assert first.startswith("rms_norm/bf16/input=2x5x96/epsilon=1e-06/")
    assert [case["id"] for case in karat("run", "reference", "--filter", first).cases] == [first]
    assert "needs a number" in karat("list", "--call=rms_norm f32 input=4 epsilon=x").complaint()
