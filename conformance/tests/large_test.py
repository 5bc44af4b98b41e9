"""The large cases: what they cover, and how a large convolution is judged."""

import math
import re
from collections import defaultdict

import pytest

from conformance.tests.support import karat

# A direct convolution, which is right but not exact. WRONG moves one output by so much.
PORT = """
import os

import numpy as np

import karat


@karat.kernel(types="f32")
def winograd_conv2d(input, weights, bias, precision, padding):
    top, left, bottom, right = padding
    padded = np.pad(input, ((0, 0), (top, bottom), (left, right), (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), axis=(1, 2))
    with np.errstate(all="ignore"):
        output = np.einsum("nyxcij,oijc->nyxo", windows, weights) + bias
    *place, error = os.environ.get("WRONG", "0 0 0 0 0").split()
    output[tuple(map(int, place))] += float(error)
    return output
"""
LAYER = "--call=winograd_conv2d f32 input=2x17x21x5 weights=35x3x3x5 padding=1,9,0,2"


@pytest.fixture(scope="module")
def large():
    return karat("list", "--filter=*/large").out.split()


@pytest.fixture
def port(tmp_path):
    (tmp_path / "direct.py").write_text(PORT)
    return tmp_path / "direct.py"


def test_every_layer_of_the_benchmarks_is_tested_with_a_ragged_neighbour(large):
    parts = {part.removeprefix("part_of_") for each in large for part in each.split("/")}
    workloads = karat("bench", "--list", "--filter=*/layer").out.split()
    names = {re.sub("^(nhwc|nchw)_", "", each.split("/")[2]) for each in workloads}
    assert len(names) > 60
    assert names | {f"near_{name}" for name in names} <= parts


def test_every_operation_meets_each_alignment_and_an_earlier_call(large):
    met = defaultdict(set)
    for each in large:
        met[each.split("/")[0]] |= set(re.findall(r"src0_dst0|after_other_data|dst[1-9]", each))
    assert len(met) == 31
    assert [op for op, kinds in met.items() if len(kinds) < 3] == []


@pytest.mark.parametrize("op", ["max_pool2d", "avg_pool2d", "winograd_input", "winograd_conv2d"])
def test_each_extent_of_an_image_passes_16_bits(large, op):
    shapes = [re.search(r"/(\d+x\d+x\d+x\d+)/", each) for each in large if each.startswith(op)]
    extents = [list(map(int, shape[1].split("x"))) for shape in shapes]
    assert min(max(column) for column in zip(*extents, strict=True)) > 65535
    assert max(map(math.prod, extents)) > 2**20


def test_fresh_cases_are_large_too_and_come_back_by_id():
    options = ("run", "reference", "--seed=1", "--fresh=1e-9")
    assert "no fresh case" not in karat(*options, "--filter=slice/*/fresh_large_*").err
    (drawn,) = karat("list", "--filter=max_pool2d/*/fresh_large_5").out.split()
    assert math.prod(map(int, drawn.split("/")[3].split("x"))) > 2**14
    assert karat("run", "reference", f"--filter={drawn}").statuses == {"exact"}


def test_a_right_convolution_passes_in_patches_on_every_kind_of_data(port):
    done = karat("run", port, LAYER, "--no-diagnosis")
    assert done.status == 0, done.out
    assert sum(case["status"] == "bounded" for case in done.cases) > 20


@pytest.mark.parametrize(
    "wrong", ["0 0 0 0 1e-3", "1 15 29 34 -1e-3", "1 8 7 16 1e-3", "0 9 12 3 nan", "1 3 20 33 inf"]
)
def test_one_wrong_output_fails_wherever_it_lies(port, wrong):
    done = karat("run", port, LAYER, "--filter=*/bell/*/src0_dst8/*", "--no-diagnosis", WRONG=wrong)
    (case,) = done.cases
    assert case["status"] == "fail"
    assert case["detail"].startswith("1 of 33600 outputs differ")
    assert f"output[{','.join(wrong.split()[:4])}]" in case["detail"]


def test_a_second_port_is_judged_by_the_same_results():
    planted = "conformance/planted/libplanted.so"
    options = ("--filter=winograd_conv2d/f32/1x10x14x16/*/large", "--no-diagnosis")
    fault = {"KARAT_PLANTED": "skips_last_element"}
    alone = karat("run", planted, *options, **fault).cases
    both = karat("run", planted, planted, "reference", *options, **fault).cases
    assert sum(case["status"] == "fail" for case in alone) > 10
    assert [case.get("detail") for case in both] == [
        *(case.get("detail") for case in alone * 2),
        *[None] * len(alone),
    ]
