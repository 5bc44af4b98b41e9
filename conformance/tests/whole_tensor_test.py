"""A Winograd result whose elements are all within their bounds still fails if a bug shapes it."""

import re
from dataclasses import replace

import numpy as np
import pytest

from conformance.tests import winograd_variants as winograd
from conformance.tests.support import karat, save, tensor_of, values

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def check(folder, answers, *options):
    """The report's entry for each (case, output), by its name."""
    for name, (case, output) in answers.items():
        tensors = case.inputs | {"output": tensor_of(output, case.result.outputs["output"].dtype)}
        save(folder / f"{name}.safetensors", tensors, op=case.op, params=case.params)
    done = karat("check", ".", *options, cwd=folder)
    assert len(done.cases) == len(answers), done.out + done.err
    return {case["id"][2:].removesuffix(".safetensors"): case for case in done.cases}


def changed(case, name, part, factor):
    """With a part of one input multiplied."""
    array = values(case.inputs[name])
    array[part] *= factor
    return replace(case, inputs=case.inputs | {name: tensor_of(array, case.inputs[name].dtype)})


def spec(case, wide=False):
    return winograd.compute(case, winograd.SPEC, wide=wide)


def test_bugs_in_a_deep_layer_fail_and_are_named(tmp_path):
    answers, findings = {}, {}
    for precision, channels in (("f16", 512), ("f32_f16", 128), ("f32", 16)):
        case = winograd.layer(precision, (1, 8, 8, channels), 16)
        bias, right = values(case.inputs["bias"]), spec(case)

        def part(of, case=case, right=right):
            return right - spec(changed(case, "weights", of, 0))

        bugs = {
            r"the outputs are [45]\.\d% too large": right * 1.05,
            r"the outputs are [45]\.\d% too small": right * 0.95,
            r"the outputs are too high by 0\.0[45]": right + 0.05,
            "the bias is missing": right - bias,
            "the bias is added twice": right + bias,
            f"input channel {channels - 1} is missing from the sums": right - part(np.s_[..., -1]),
            "input channel 0 is added twice": right + part(np.s_[..., 0]),
            r"row 0, column 2 is \S+ too small": right - part(np.s_[:, 0, 2]) / 8,
            r"output channel 3 is \S+ too large": right * (1 + (np.arange(16) == 3) / 4),
        }
        for number, (finding, output) in enumerate(bugs.items()):
            answers[f"{precision}_{number}"] = case, output
            findings[f"{precision}_{number}"] = finding
    for name, entry in check(tmp_path, answers).items():
        assert entry["status"] == "fail", name
        assert re.search(findings[name], entry["detail"]), entry["detail"]


def test_bugs_in_one_transform_fail_on_data_that_is_not_dense(tmp_path):
    source = winograd.stage("winograd_input", "f16", "relu")
    sums = winograd.stage("winograd_output", "f16", "relu", bias=0.01)
    entries = check(
        tmp_path,
        {
            "% too large": (source, spec(source, wide=True) * 1.004),
            "% too small": (sums, spec(sums, wide=True) * 0.996),
            "the bias is missing": (sums, spec(changed(sums, "bias", ..., 0))),
        },
    )
    for finding, entry in entries.items():
        assert entry["status"] == "fail"
        assert finding in entry["detail"]


def test_transforms_in_f32_need_no_such_test(tmp_path):
    source = winograd.stage("winograd_input", "f32", "relu")
    sums = winograd.stage("winograd_output", "f32", "relu", bias=0.01)
    layer = winograd.layer("f16", (1, 4, 4, 8), 4, data=("relu", "relu"))
    filters = replace(
        layer,
        op="winograd_filter",
        params={"precision": "f16"},
        inputs={"weights": layer.inputs["weights"]},
    )
    answers = {case.op: (case, spec(case) * 1.002) for case in (source, sums, filters)}
    answers["no_bias"] = sums, spec(changed(sums, "bias", ..., 0))
    for entry in check(tmp_path, answers).values():
        assert entry["status"] == "fail"
        assert "and the bound" in entry["detail"]


def test_right_results_pass_where_their_errors_are_alike(tmp_path):
    answers = {}
    for data in (
        ("relu", "normal"),
        ("constant", "normal"),
        ("nearly_constant", "repeated"),
        ("stripes", "constant"),
        ("signs", "signs"),
        ("relu", "positive"),
        ("faint", "normal"),
        ("normal", "one_strong_place"),
    ):
        case = winograd.layer("f16", (1, 24, 24, 24), 2, data=data)
        for name in ("textbook", "f2x2", "direct"):
            answers["_".join((*data, name))] = case, winograd.ADMITTED[name](case)
    entries = check(tmp_path, answers)
    assert [name for name, entry in entries.items() if entry["status"] != "bounded"] == []


def test_declared_flushing_is_no_loss_of_gain(tmp_path):
    sums = winograd.stage("winograd_output", "f16", "positive", bias=0)
    sums = changed(sums, "input", ..., 2**-15)
    layer = winograd.layer("f16", (1, 12, 12, 16), 4, data=("positive", "positive"), bias=0)
    layer = changed(layer, "input", ..., 2**-15)
    answers = {case.op: (case, 0 * spec(case)) for case in (sums, layer)}
    for options, status in (([], "fail"), (["--flushes-subnormals"], "bounded")):
        entries = check(tmp_path, answers, *options)
        assert [entry["status"] for entry in entries.values()] == [status] * 2


def test_finite_outputs_of_a_tainted_tile_are_judged(tmp_path):
    plain = winograd.layer("f16", (1, 8, 8, 64), 4, data=("positive", "normal"))
    large = changed(plain, "input", ..., 16000)
    truth = winograd.direct(large, wide=True)
    marked = changed(plain, "input", np.s_[0, 0, 0, 0], np.nan)
    beside = winograd.direct(marked, wide=True)
    tiles = winograd.stage("winograd_input", "f16", "normal")
    source = changed(tiles, "input", np.s_[0, 0, 0, 0], np.nan)
    # A kernel that skips the zeros of B keeps the NaN out of element (0, 0) of the first tile.
    skipping = spec(tiles)
    skipping[0, :, 0, 0][np.outer(*[winograd.SPEC.b[:, 1] != 0] * 2).ravel()] = np.nan

    def with_seven(array, index):
        array = array.copy()
        array[index] = 7
        return array

    entries = check(
        tmp_path,
        {
            "bounded_large": (large, truth),
            "fail_zeros": (large, 0 * truth),
            "fail_gain": (large, 1.03 * truth),
            "bounded_beside": (marked, beside),
            "fail_beside": (marked, with_seven(beside, (0, 3, 3, 0))),
            "bounded_skipping": (source, skipping),
            "fail_skipping": (source, with_seven(skipping, (0, 0, 0, 0))),
            "bounded_overflowed": (large, np.full_like(truth, np.inf)),
        },
    )
    for name, entry in entries.items():
        if name == "bounded_overflowed":
            assert entry["unjudged"] > 0
        else:
            assert (entry["status"], entry.get("unjudged", 0)) == (name.split("_")[0], 0), name


PORT = """
import numpy as np
import karat

def direct(input, weights, bias, precision, padding):
    padded = np.pad(input.astype("f8"), [(0, 0), padding[0::2], padding[1::2], (0, 0)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (1, 2))
    return np.tensordot(windows, weights.astype("f8"), ([4, 5, 3], [1, 2, 3])) + bias

def reference(input, weights, bias, precision, padding):
    result = karat.reference.winograd_conv2d(
        input, weights, bias, precision=precision, padding=padding)
    return result.astype("f8")

def winograd_conv2d(input, weights, bias, precision, padding):
    gain = 1.01 if input.shape[3] >= 64 else 1
    return (gain * {}(input, weights, bias, precision, padding)).astype(input.dtype)
"""


@pytest.mark.parametrize("wrapped", ["reference", "direct"])
def test_run_fails_one_percent_from_64_channels_on(tmp_path, wrapped):
    port = tmp_path / "port.py"
    port.write_text(PORT.format(wrapped))
    layers = ("1x4x4x64/filters64", "1x7x7x32/filters32")
    filters = (f"--filter=winograd_conv2d/*f16/{layer}/*" for layer in layers)
    done = karat("run", port, "--no-diagnosis", *filters)
    assert (done.status, len(done.cases)) == (1, 4), done.out + done.err
    for case in done.cases:
        assert (case["status"] == "fail") == (layers[0] in case["id"]), case
        if case["status"] == "fail":
            assert re.search(r"the outputs are (0\.9|1\.[01])\d?% too large", case["detail"])
