"""The port on devices that lack something: it is exact there, or says that it declines."""

import pytest

from conformance.opencl.layer_calls import ATTENTION, BYTES, LAYERS, QUANT, ROWS, first_cases
from conformance.opencl.mocked import change, run

NORMALS = "random_normal/f32/4097/any"
AVERAGES = (
    "avg_pool2d/f32/nchw/*/k3x3s2x2/subnormal",
    "avg_pool2d/f32/nchw/2x3x3x5*/k3x3s2x2p1*/bell",
)
HALVES = "winograd_input/f16/*/subnormal"

# As far off as OpenCL allows, to either side.
SLOPPY = """
#define SPOILED(x, ulps) as_float(as_int(x) + (as_int(x) & 4 ? ulps : -ulps))
#define ROUGH_DIVIDE(a, b) SPOILED((a) / (b), 2)
#define ROUGH_SQRT(x) SPOILED(sqrt(x), 2)
"""
HOOK = "#ifndef ROUGH_DIVIDE"


def assert_declined(done, note):
    assert done.statuses == {"unsupported"}
    assert all(note in case["detail"] for case in done.cases)


def test_without_f64_only_fills_of_f64_are_declined():
    declined = run("random_*/f64/21/any", MOCK_DEVICE="no_f64")
    assert_declined(declined, "the device has no f64")
    assert declined.status == 2  # No case ran, and that is no pass.
    others = (
        "random_bits/u64/37/any",
        "slice/f64/3x24/begin1,8/size2,16/align64/src0_dst8",
        "sparse_validate/i64/100003/order0/rows19/ascending+restart@18",
        "max_pool2d/f32/nchw/2x3x3x5/k3x3s2x2p1,1,1,1/bell",
        "winograd_filter/f32/5x3x3x3/zero",
    )
    assert run(*others, MOCK_DEVICE="no_f64").statuses == {"exact"}


def test_without_f32_subnormals_arithmetic_that_can_meet_them_is_declined():
    filters = (
        "avg_pool2d/f32/*/subnormal",
        "avg_pool2d/bf16/*/subnormal",
        "winograd_*/f32/*/subnormal",
    )
    assert_declined(run(*filters, MOCK_DEVICE="flushing"), "the device flushes f32 subnormals")


def test_without_f32_subnormals_the_rest_is_exact():
    filters = (
        "random_normal/f32/*/block*",
        "random_normal/f32/70001/any",
        "max_pool2d/f32/nchw/*subnormal",
        "avg_pool2d/f16/nchw/*subnormal",
        "winograd_conv2d/f32_f16/*/subnormal",
    )
    assert run(*filters, MOCK_DEVICE="flushing").statuses == {"exact"}


def test_without_f32_subnormals_only_the_layers_with_integer_sums_and_outputs_run():
    integers = [call for call in LAYERS if call.startswith(("matmul u8", "quantized_conv2d"))]
    assert run(calls=integers, MOCK_DEVICE="flushing").statuses == {"exact"}
    others = [call for call in LAYERS if call not in integers]
    done = run(*first_cases(others), calls=others, MOCK_DEVICE="flushing")
    assert_declined(done, "the device flushes f32 subnormals")


def test_small_work_groups_fail_only_the_kernels_that_share_local_memory():
    assert run(calls=QUANT, MOCK_DEVICE="few_items").statuses == {"exact"}
    done = run(*first_cases(ROWS[:1]), calls=ROWS[:1], MOCK_DEVICE="few_items")
    assert done.statuses == {"fail"}
    assert "norm_rows needs work groups of 64 items" in done.out


def test_the_mock_does_flush():
    floats = change(
        "best = max(best, key);",
        "best = max(best, flipped(as_int4(as_float4(flipped(key)) + 0.0f)));",
    )
    case = "max_pool2d/f32/nchw/1x1x4x40/k2x2s2x2/subnormal"
    assert run(case, **floats).statuses == {"exact"}
    assert run(case, **floats, MOCK_DEVICE="flushing").statuses == {"fail"}


def test_sloppy_division_and_roots_are_corrected():
    assert run(NORMALS, *AVERAGES, **change(HOOK, SLOPPY + HOOK)).statuses == {"exact"}
    assert run(calls=ROWS + QUANT + ATTENTION, **change(HOOK, SLOPPY + HOOK)).statuses == {"exact"}


@pytest.mark.parametrize(
    ("case", "head", "shortcut"),
    [
        (NORMALS, "float exact_sqrt(float x) {", "return ROUGH_SQRT(x);"),
        (AVERAGES[1], "float exact_divide(float a, float b) {", "return ROUGH_DIVIDE(a, b);"),
    ],
)
def test_uncorrected_they_would_show(case, head, shortcut):
    undefined = "#undef ROUGH_DIVIDE\n#undef ROUGH_SQRT\n"
    done = run(case, **change(head, undefined + SLOPPY + head + shortcut))
    assert done.status == 1
    assert done.statuses <= {"bounded", "fail"}


def native_half(rounded):
    """Stands in for a device's own half, which PoCL lacks, with this body for rounded()."""
    condition = "#if TYPE == F16 && NATIVE_HALF\n#pragma"
    stand_in = f"""#if NATIVE_HALF
        typedef float value;
        typedef float4 value4;
        value4 value_of(element4 bits) {{ return widen(bits); }}
        element4 bits_of(value4 values) {{ return narrow(values); }}
        value4 rounded(value4 v) {{ return {rounded}; }}
        #elif 0
        #pragma"""
    return change(condition, stand_in) | {"MOCK_DEVICE": "f16"}


@pytest.mark.parametrize(
    ("rounded", "path"),
    [
        ("widen(narrow(v))", "input_by_tile, native half"),
        ("fabs(v) < 0x1p-14f ? (value4)(0) : widen(narrow(v))", "input_by_tile"),
        ("v", "input_by_tile"),
    ],
    ids=["sound", "flushing", "unrounded"],
)
def test_native_half_is_used_only_if_it_is_exact(rounded, path):
    done = run(HALVES, **native_half(rounded))
    assert done.statuses == {"exact"}
    assert {each for case in done.cases for each in case["paths"]} == {path}


# Each stands in for an extension that PoCL lacks.
DOT_PRODUCTS = {
    "khr_dot": """#define __opencl_c_integer_dot_product_input_4x8bit_packed 1
        int dot_4x8packed_ss_int(uint x, uint y) { char4 a = as_char4(x), b = as_char4(y);""",
    "arm_dot": """#define cl_arm_integer_dot_product_int8 1
        int arm_dot(char4 a, char4 b) {""",
}


@pytest.mark.parametrize("extension", DOT_PRODUCTS)
@pytest.mark.parametrize(("last", "status"), [("a.w * b.w", "exact"), ("0", "fail")])
def test_an_instruction_for_dot_products_is_used(extension, last, status):
    hook = "// The dot product of four i8"
    body = f"return a.x * b.x + a.y * b.y + a.z * b.z + {last}; }}\n"
    stand_in = change(hook, DOT_PRODUCTS[extension] + body + hook)
    done = run(*first_cases(BYTES), calls=BYTES, **stand_in, MOCK_DEVICE=extension)
    assert done.statuses == {status}
    assert not any("the call failed" in case.get("detail", "") for case in done.cases)
