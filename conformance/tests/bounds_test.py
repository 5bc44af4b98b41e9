"""The bounds pass results that are legitimately different, and fail those that are slightly wrong.

Each test answers the suite's own cases in NumPy, and has karat check judge the answers.
"""

from dataclasses import replace
from functools import partial, reduce
from itertools import product

import numpy as np
import pytest

from conformance.tests import winograd_variants as winograd
from conformance.tests.support import export, karat, save_answer, tensor_of, values
from golden import model

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def judge(folder, cases, answer):
    """Each case's status, by its id."""
    for case in cases:
        save_answer(
            folder, case, {"output": tensor_of(answer(case), case.result.outputs["output"].dtype)}
        )
    done = karat("check", ".", cwd=folder)
    return {case["id"][2:].removesuffix(".safetensors"): case["status"] for case in done.cases}


def having(status, statuses):
    return [case_id for case_id in statuses if statuses[case_id] == status]


def assert_legitimate(statuses, overflowing=()):
    """All pass but the cases named, in which every output overflows and none can be judged."""
    assert having("fail", statuses) == []
    assert set(having("unsupported", statuses)) == set(overflowing)
    assert set(statuses.values()) - {"unsupported"} == {"exact", "bounded"}


def expected(case):
    return values(case.result.outputs["output"])


def exported(name, *filters):
    return pytest.fixture(scope="module", name=name)(
        lambda tmp_path_factory: export(tmp_path_factory.mktemp(name), *filters)
    )


_normals = exported("normals", "random_normal/*/block*", "random_normal/*/409?/any")
_truncated = exported("truncated", "random_truncated_normal/*/block0*")
_averages = exported(
    "averages",
    "avg_pool2d/*/nchw/*x????/k1x*s[12]x2/*",
    "avg_pool2d/*/nchw/*/k[2-7]x[2-7]s[124]x[124]/*",
    "avg_pool2d/*/k64x64*",
)
_stages = exported("stages", "winograd_input/*", "winograd_filter/*", "winograd_output/*")
_convolutions = exported("convolutions", "winograd_conv2d/*")


def candidates(case, count, angle_type=None, clamp=1e-7):
    """The first normals of the case's stream, by NumPy's own functions."""
    dtype = "f64" if case.params["dtype"] == "f64" else "f32"
    params = {"dtype": dtype, "shape": [count + count % 2]}
    real = np.dtype(f"f{int(dtype[1:]) // 8}").type
    u, v = (
        values(model.evaluate("random_uniform", params, case.inputs).outputs["output"])
        .astype(real)
        .reshape(-1, 2)
        .T
    )
    radius, angle = (
        np.sqrt(-2 * np.log(np.maximum(u, real(clamp)))),
        (angle_type or real)(2 * np.pi) * v,
    )
    return np.column_stack([np.sin(angle) * radius, np.cos(angle) * radius]).ravel()[:count]


def normal(case, **how):
    return candidates(case, expected(case).size, **how)


def test_normals_may_use_another_maths_library(tmp_path, normals):
    assert_legitimate(judge(tmp_path, normals, normal))


def test_normals_may_not_be_a_little_off(tmp_path, normals):
    wide = [
        case
        for case in normals
        if case.params["dtype"] in ("f32", "f64") and expected(case).size > 100
    ]
    scaled = judge(
        tmp_path / "a",
        wide,
        lambda case: expected(case) * (1 + (2**-18 if case.params["dtype"] == "f32" else 2**-47)),
    )
    assert set(scaled.values()) == {"fail"}
    assert having("fail", judge(tmp_path / "b", normals, partial(normal, clamp=2**-23)))


def truncated_by(keep, case):
    stream = candidates(case, 64)
    return stream[keep(abs(stream))][: expected(case).size]


def test_a_candidate_at_the_limit_may_go_either_way(tmp_path, truncated):
    for dtype, step in (("f32", 2**-21), ("f64", 2**-50)):
        cases = [case for case in truncated if case.params["dtype"] == dtype]
        strict = partial(truncated_by, lambda size, step=step: size < 2 - step)
        assert any(abs(strict(case) - expected(case)).max() > 0.01 for case in cases)
        assert_legitimate(judge(tmp_path / dtype, cases, strict))


@pytest.mark.parametrize(
    "keep", [lambda size: size <= 2, lambda size: size < 1.9999, lambda size: size < 2.0001]
)
@pytest.mark.parametrize("dtype", ["f32", "f64"])
def test_another_limit_fails(tmp_path, truncated, keep, dtype):
    cases = [case for case in truncated if case.params["dtype"] == dtype]
    assert having("fail", judge(tmp_path, cases, partial(truncated_by, keep)))


def taps_of(case):
    """[tap, ...the output's shape], for the unpadded cases of `averages`."""
    axes = (2, 3) if case.params["layout"] == "NCHW" else (1, 2)
    windows = np.lib.stride_tricks.sliding_window_view(
        values(case.inputs["input"]).astype("f4"), case.params["kernel"], axis=axes
    )
    for axis, stride in zip(axes, case.params["stride"], strict=True):
        windows = windows.take(range(0, windows.shape[axis], stride), axis)
    return np.moveaxis(windows.reshape(*windows.shape[:4], np.prod(windows.shape[4:])), -1, 0)


def tree(taps):
    return taps[0] if len(taps) == 1 else tree(taps[::2]) + tree(taps[1::2])


OVERFLOWING_TREES = [
    f"avg_pool2d/{dtype}/{geometry}/huge"
    for dtype in ("f32", "bf16")
    for geometry in (
        "nchw/2x3x2x4099/k1x4097s1x2",
        "nchw/2x3x64x64/k64x64s1x1",
        "nchw/2x3x7x7/k7x7s1x1",
        "nhwc/2x64x64x3/k64x64s1x1",
    )
]


@pytest.mark.parametrize(
    ("average", "overflowing"),
    [
        (lambda taps: tree(taps) * np.float32(1 / len(taps)), OVERFLOWING_TREES),
        (lambda taps: reduce(np.add, taps[::-1]) / np.float32(len(taps)), []),
        (lambda taps: reduce(np.add, taps * np.float32(1 / len(taps))), []),
        (lambda taps: taps.astype("f8").mean(axis=0), []),
    ],
    ids=["tree_and_reciprocal", "reversed", "scaled_first", "float64"],
)
def test_averages_may_be_summed_in_any_order(tmp_path, averages, average, overflowing):
    assert_legitimate(judge(tmp_path, averages, lambda case: average(taps_of(case))), overflowing)


def test_averages_may_not_be_summed_in_half_or_drop_a_tap(tmp_path, averages):
    halves = [case for case in averages if case.inputs["input"].dtype == "f16"]
    in_half = judge(
        tmp_path / "a",
        halves,
        lambda case: reduce(np.add, taps_of(case).astype("f2")) / np.float32(len(taps_of(case))),
    )
    assert in_half["avg_pool2d/f16/nchw/2x3x64x64/k64x64s1x1/ones"] == "fail"
    assert in_half["avg_pool2d/f16/nchw/2x3x8x64/k4x4s4x4/bell"] == "fail"
    plain = [
        case
        for case in averages
        if case.metadata["id"].endswith("/bell") and expected(case).size and len(taps_of(case)) < 50
    ]
    dropped = judge(
        tmp_path / "b", plain, lambda case: tree(taps_of(case)[1:]) / np.float32(len(taps_of(case)))
    )
    assert set(dropped.values()) == {"fail"}


@pytest.mark.parametrize(
    "answer",
    [
        partial(winograd.compute, algorithm=winograd.TFLITE),
        partial(winograd.compute, algorithm=winograd.TFLITE_FUSED),
        partial(winograd.compute, algorithm=winograd.SPEC, wide=True),
    ],
    ids=["tflite", "tflite_fused", "float64"],
)
def test_winograd_may_use_tflites_matrices_or_wider_arithmetic(
    tmp_path, stages, convolutions, answer
):
    assert_legitimate(judge(tmp_path, stages + convolutions, answer))


OVERFLOWING_TILES = [
    f"winograd_conv2d/{precision}/2x6x6x3/filters5/p0,0,0,0/ones_times2p11"
    for precision in ("f16", "f32_f16")
]


@pytest.mark.parametrize(
    ("answer", "overflowing"),
    [
        (partial(winograd.compute, algorithm=winograd.TEXTBOOK), OVERFLOWING_TILES),
        (partial(winograd.compute, algorithm=winograd.F2), []),
        (partial(winograd.direct, wide=True), []),
    ],
    ids=["textbook", "f2x2", "direct_float64"],
)
def test_a_convolution_may_use_another_algorithm(tmp_path, convolutions, answer, overflowing):
    assert_legitimate(judge(tmp_path, convolutions, answer), overflowing)


def test_direct_convolution_passes_unless_its_sum_stalls_in_half(tmp_path, convolutions):
    stalled = "winograd_conv2d/f16/1x10x10x1024/filters6/p0,0,0,0/offset_positive"
    assert having("fail", judge(tmp_path, convolutions, winograd.direct)) == [stalled]


def test_six_by_six_tiles_are_too_noisy_on_dense_cases(tmp_path, convolutions):
    plain = [
        case
        for case in convolutions
        if case.metadata["id"].startswith("winograd_conv2d/f32/")
        and case.metadata["id"].endswith("/bell")
    ]
    statuses = judge(tmp_path, plain, partial(winograd.compute, algorithm=winograd.F6))
    assert 0.2 < len(having("fail", statuses)) / len(plain) < 0.7


def test_a_sum_in_half_fails_where_f32_is_promised(tmp_path, convolutions):
    mixed = [case for case in convolutions if case.params["precision"] == "f32_f16"]
    assert having(
        "fail",
        judge(tmp_path, mixed, partial(winograd.compute, algorithm=winograd.SPEC, sum_type="f2")),
    )


def test_the_rms_limit_is_four_times_the_references_error(tmp_path, convolutions):
    dense = [case for case in convolutions if "/2x67x70x5/" in case.metadata["id"]]
    for factor, status in ((3.5, "bounded"), (4.5, "fail")):

        def amplified(case, factor=factor):
            truth = winograd.direct(case, wide=True)
            return truth + factor * (expected(case) - truth)

        assert list(judge(tmp_path / status, dense, amplified).values()) == [status] * 3


def test_zeros_and_a_dropped_channel_fail_in_every_precision(tmp_path, stages, convolutions):
    plain = [
        case
        for case in stages + convolutions
        if case.metadata["id"].endswith("/bell")
        and case.inputs.get("input", case.inputs.get("weights")).bits.size
        and expected(case).size
    ]
    assert set(judge(tmp_path / "a", plain, lambda case: 0 * expected(case)).values()) == {"fail"}

    def without_last_channel(case):
        weights = values(case.inputs["weights"])
        weights[..., -1] = 0
        inputs = case.inputs | {"weights": tensor_of(weights, case.inputs["weights"].dtype)}
        return values(model.evaluate(case.op, case.params, inputs).outputs["output"])

    shallow = [
        case
        for case in plain
        if case.op == "winograd_conv2d"
        and case.inputs["input"].bits.shape[3] < 100
        # A single output may lose next to nothing by chance.
        and expected(case).size > 1
    ]
    assert set(judge(tmp_path / "b", shallow, without_last_channel).values()) == {"fail"}


def test_a_nan_may_spoil_only_its_own_tiles(tmp_path, convolutions):
    corner = "/2x14x13x2/filters2/p1,1,1,1/bell+nan@place0"
    marked = [case for case in convolutions if case.metadata["id"].endswith(corner)]
    assert len(marked) == 3

    def changed(y, x, value, case):
        result = expected(case)
        result[0, y, x, 0] = value
        return result

    for y, x, value in ((3, 3, 7), (0, 0, 7), (3, 4, np.nan)):
        statuses = judge(tmp_path / f"{y}{x}", marked, partial(changed, y, x, value))
        assert set(statuses.values()) == {"fail"}
    assert set(judge(tmp_path / "direct", marked, winograd.direct).values()) == {"bounded"}


def named(case_id, case):
    return replace(case, metadata={"id": case_id})


@pytest.mark.parametrize("precision", ["f16", "f32_f16", "f32"])
def test_admitted_algorithms_pass_on_users_data(tmp_path, precision):
    kinds = [(kind, "normal") for kind in winograd.DATA]
    kinds += [("relu", kind) for kind in winograd.DATA if kind != "normal"]
    shapes = [((1, 32, 32, 8), 1), ((2, 10, 10, 48), 8)]
    cases = [
        named(
            f"{'_'.join(data)}_{filters}",
            winograd.layer(precision, shape, filters, data=data, seed=seed),
        )
        for seed, (data, (shape, filters)) in enumerate(product(kinds, shapes))
    ]
    for name, answer in winograd.ADMITTED.items():
        assert having("fail", judge(tmp_path / name, cases, answer)) == [], name


def test_one_transform_passes_on_users_data(tmp_path):
    cases = [
        named(f"{op}_{data}_{seed}", winograd.stage(op, "f16", data, seed=seed))
        for op, data, seed in product(
            ("winograd_input", "winograd_output"), winograd.DATA, range(3)
        )
    ]
    for name in ("spec", "float64"):
        assert having("fail", judge(tmp_path / name, cases, winograd.ADMITTED[name])) == [], name


@pytest.mark.parametrize(
    ("precision", "gain", "bias"), [("f16", 0.025, 0.3), ("f32_f16", 0.008, 0.1)]
)
def test_small_errors_of_gain_and_bias_fail_in_a_deep_layer(tmp_path, precision, gain, bias):
    case = winograd.layer(precision, (1, 14, 14, 512), 16)
    right = winograd.compute(case, winograd.SPEC)
    outputs = {
        "right": right,
        "gain": right * (1 + gain),
        "bias": right - bias * values(case.inputs["bias"]),
    }
    cases = [named(name, case) for name in outputs]
    statuses = judge(tmp_path, cases, lambda case: outputs[case.metadata["id"]])
    assert statuses == {"right": "bounded", "gain": "fail", "bias": "fail"}
