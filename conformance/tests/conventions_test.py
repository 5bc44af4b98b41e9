"""Each convention is recognised, and is not once something else is wrong too."""

import re
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import karat
from conformance.tests import support, transformer_conventions

MAX = 2**63 - 1
NAN, INF, LOWEST = np.nan, np.inf, np.finfo("f4").min
BAD = karat.Error("bad_argument")


def ints(*values):
    return np.array(values, np.int64)


def fill(key_words):
    inputs = {"key": np.zeros(key_words, "u8"), "counter": np.zeros(3, "u8")}
    params = {"dtype": "u32", "shape": [0]}
    return karat.Case("random_bits", params, inputs, {"output": np.zeros(0, "u4")})


def rank9(begin):
    one = np.zeros([1] * 9, "f4")
    return karat.Case("slice", {"begin": begin, "size": [1] * 9}, {"input": one}, {"output": one})


def refused_slice(rank):
    params = {"begin": [0] * rank, "size": [1] * rank}
    return karat.Case("slice", params, {"input": np.zeros([1] * rank, "f4")}, error=BAD)


def backwards(begin, end, *output):
    params = {"begin": [begin], "end": [end], "strides": [-1]}
    return karat.Case("strided_slice", params, {"input": ints(7, 8)}, {"output": ints(*output)})


def reorder(shape, *values):
    inputs = {"indices": ints([1], [0], [0]), "values": ints(1, 2, 3)}
    outputs = {"output_indices": ints([0], [0], [1]), "output_values": ints(*values)}
    return karat.Case("sparse_reorder", {"shape": shape}, inputs, outputs)


def dense(shape, indices, values, result):
    inputs = {"indices": indices, "values": values, "default_value": np.array(0)}
    params = {"shape": shape, "validate_indices": False}
    if isinstance(result, karat.Error):
        return karat.Case("sparse_to_dense", params, inputs, error=result)
    return karat.Case("sparse_to_dense", params, inputs, {"output": result})


def average(result):
    image, output = (np.array([[[row]]], ml_dtypes.bfloat16) for row in ([256, 1, 1], [result]))
    params = {"kernel": [1, 3], "stride": 1}
    return karat.Case("avg_pool2d", params, {"input": image}, {"output": output})


def pooled(op, dtype, params, row, result):
    """The convention has nothing to do with the first output, which the second case changes."""
    image = np.array([[[row]]], dtype)
    outputs = (np.array([[[[result[0] + fault, *result[1:]]]]], dtype) for fault in (0, 4))
    return [karat.Case(op, params, {"input": image}, {"output": each}) for each in outputs]


def maximum(row, result, params=None):
    return pooled("max_pool2d", "f4", params or PAIRED, row, result)


def index_of_one(params, value):
    """Of an image whose only place is 0."""
    image, output = (np.full((1, 1, 1, 1), each, "f4") for each in (1, value))
    outputs = {"output": output, "output_indices": ints([[[1]]])}
    return karat.Case("max_pool2d", params | {"stride": 1}, {"input": image}, outputs)


def sum_of_ones(result):
    ones = np.ones((1, 3, 3, 512), "f2")
    inputs = {"input": ones, "weights": ones, "bias": np.zeros(1, "f2")}
    output = np.full((1, 1, 1, 1), result, "f2")
    return karat.Case("winograd_conv2d", {"precision": "f16"}, inputs, {"output": output})


def refused_pool(channels, pad, error):
    params = {"kernel": 2, "stride": 1, "dilation": 2, "padding": pad}
    image = np.zeros((1, channels, 3, 3), "f4")
    return karat.Case("max_pool2d", params, {"input": image}, error=error)


def refused_convolution(channels):
    image = np.zeros((1, 3, 3, channels), "f4")
    inputs = {"input": image, "weights": image, "bias": np.zeros(1, "f4")}
    return karat.Case("winograd_conv2d", {"precision": "f32"}, inputs, error=BAD)


def cast(dtype, row, *results):
    inputs = {"input": np.array(row, "f4")}
    outputs = (np.array(each, karat.dtype(dtype)) for each in results)
    return [karat.Case("cast", {"dtype": dtype}, inputs, {"output": each}) for each in outputs]


def block_of(format, values):
    """A row of one block, which ends in zeros."""
    row = np.zeros((1, 16 if format == "nvfp4" else 32), "f4")
    row[0, : len(values)] = values
    return row


def coded(format, values, scale):
    """The codes and the scale of one block of 4 bits."""
    codes = block_of(format, values).astype(ml_dtypes.float4_e2m1fn).view("u1")
    scales = np.full((1, 1), scale, karat.dtype("f8_e4m3" if format == "nvfp4" else "f8_e8m0"))
    return codes[:, 0::2] | codes[:, 1::2] << 4, scales


def quantized(format, *blocks, scale_rule="floor"):
    """A block is its elements, their codes and its scale. The second case has a wrong code."""
    inputs = {"input": np.vstack([block_of(format, each[0]) for each in blocks])}
    codes, scales = map(np.vstack, zip(*(coded(format, *each[1:]) for each in blocks), strict=True))
    wrong = codes.copy()
    wrong[0, 0] ^= 2
    params = {"format": format, "scale_rule": scale_rule}
    return [
        karat.Case("quantize", params, inputs, {"output": each, "output_scales": scales})
        for each in (codes, wrong)
    ]


def dequantized(format, dtype, values, scale, *results):
    inputs = dict(zip(("input", "scales"), coded(format, values, scale), strict=True))
    outputs = (block_of(format, each).astype(karat.dtype(dtype)) for each in results)
    params = {"format": format, "dtype": dtype}
    return [karat.Case("dequantize", params, inputs, {"output": each}) for each in outputs]


def dot(dtype, a, b, bias, *results):
    """A row times a column."""
    wide = "i4" if dtype.endswith("1") else dtype
    inputs = {"a": np.array([a], dtype), "b": np.array([b], dtype.replace("u", "i")).T.copy()}
    inputs["bias"] = np.array([bias], wide)
    return [
        karat.Case("matmul", {}, inputs, {"output": np.array([[each]], wide)}) for each in results
    ]


def requantized(weight, multiplier, zero_point, *results):
    """Of an input that is 1."""
    one = np.ones((1, 1, 1, 1), "i1")
    inputs = {"input": one, "weights": one * weight, "multiplier": np.array([multiplier], "f4")}
    params = {"rounding": "float", "output_zero_point": zero_point}
    return [
        karat.Case("quantized_conv2d", params, inputs, {"output": one * each}) for each in results
    ]


def times_ones(row, *results):
    inputs = {
        "a": block_of("q8_0", row),
        "b": np.ones((1, 32), "i1"),
        "b_scales": np.ones((1, 1), "f2"),
    }
    outputs = ({"output": np.array([[each]], "f4")} for each in results)
    return [karat.Case("quantized_matmul", {"format": "q8_0"}, inputs, each) for each in outputs]


def beside_a_nan_scale(row, *results):
    """Two columns of ones in mxfp4, of which the second gives 0."""
    scales = np.array([[127], [255]], "u1").view(ml_dtypes.float8_e8m0fnu)
    inputs = {"a": block_of("q8_0", row), "b": np.full((2, 16), 0x22, "u1"), "b_scales": scales}
    outputs = ({"output": np.array([[each, 0]], "f4")} for each in results)
    return [karat.Case("quantized_matmul", {"format": "mxfp4"}, inputs, each) for each in outputs]


HALVES = """
import numpy as np
import karat

@karat.kernel(types="f16")
def avg_pool2d(input, kernel, stride, layout):
    if (kernel, stride, layout) != ((2, 2), (2, 2), "NCHW"):
        raise karat.Unsupported
    rows, columns = (each // 2 * 2 for each in input.shape[2:])
    taps = [input[:, :, y:rows:2, x:columns:2] for y in (0, 1) for x in (0, 1)]
    with np.errstate(all="ignore"):
        return sum(taps) / 4
"""

PAD, OUTSIDE = karat.Error("padding_too_large"), karat.Error("scatter_out_of_bounds")
PAIRED = {"kernel": [1, 2], "stride": [1, 2]}
OVERHANGING = PAIRED | {"ceil_mode": True, "count_include_pad": True}
DILATED = {"kernel": [1, 2], "stride": [1, 1], "dilation": [1, 2], "padding": [0, 2, 0, 2]}
TIE = ([6, 0.75], [6, 0.5], 1)
ROUNDED_LOG = ([2**16 - 2**-8], [4], 2**14)
LOST = ([NAN, 6], [0, 6], 1)
WRAP = ([2**-127], [0], 2.0**127)
SUBNORMAL = ([6 * 2**-9], [6], 2**-9)
JUMP = ([6 * 256], [3], 448)

# A failure that the convention explains, and one that it does not.
PAIRS = {
    "longer-counter": (fill(1), fill(2)),
    "any-rank": (rank9([0] * 9), rank9([1] + [0] * 8)),
    "scalar-refused": (refused_slice(0), refused_slice(1)),
    "start-clamped": (backwards(-3, -3, 7), backwards(-3, -3, 8, 7)),
    "max-end-open": (backwards(1, MAX, 8, 7), backwards(1, MAX - 1, 8, 7)),
    "start-clamped+max-end-open": (backwards(-3, MAX, 7), backwards(-3, MAX, 8, 7)),
    "unstable-reorder": (reorder([2], 3, 2, 1), reorder([2], 3, 1, 2)),
    "extents-ignored": (reorder([-1], 2, 3, 1), reorder([-1, 1], 2, 3, 1)),
    "any-empty-shape": (
        dense([0, MAX], ints([0, 0]), ints(7), OUTSIDE),
        dense([1, MAX], ints([0, 0]), ints(7), OUTSIDE),
    ),
    "scalar-value": (
        dense([2], ints([0], [1]), np.array(7), ints(7, 7)),
        dense([2], ints([0], [2]), np.array(7), ints(7, 0)),
    ),
    "negative-wraps": (
        dense([2], ints([-1]), ints(7), ints(0, 7)),
        dense([2], ints([-1]), ints(7), ints(7, 0)),
    ),
    "lowest-start": maximum([1, 3, -INF, -INF], [3, LOWEST]),
    "nan-dropped": maximum([1, 3, NAN, 1], [3, 1]),
    "lowest-start+nan-dropped": maximum([1, 3, -INF, -INF, NAN, 1], [3, LOWEST, 1]),
    "nan-clamped": pooled("avg_pool2d", "f4", PAIRED, [1, 3, NAN, 1], [2, -INF]),
    "nan-clamped+nan-dropped": maximum([1, 3, NAN, 1, 1, NAN], [3, INF, 1]),
    "half-sum": pooled("avg_pool2d", "f2", PAIRED, [1, 3, 32768, 32768], [2, INF]),
    "half-sum+nan-clamped": pooled(
        "avg_pool2d", "f2", PAIRED, [1, 3, 32768, 32768, NAN, 1], [2, INF, -INF]
    ),
    "stray-tap": maximum([1, 2], [1, 2, 98, 99], DILATED),
    "stray-tap+nan-clamped": maximum([1, NAN], [1, INF, 98, 99], DILATED),
    "whole-window-divisor": pooled("avg_pool2d", "f4", OVERHANGING, [1, 3, 8], [2, 4]),
    "empty-window-index": (
        index_of_one({"kernel": [1, 2], "dilation": [1, 2], "padding": [0, 1, 0, 1]}, -INF),
        index_of_one({"kernel": 1}, 1),
    ),
    "half-accumulator": (sum_of_ones(2048), sum_of_ones(2052)),
    "narrow-average": (average(85.5), average(85)),
    "pad-below-kernel": (refused_pool(1, 2, PAD), refused_pool(1, 1, PAD)),
    "empty-refused": (refused_pool(0, 0, BAD), refused_pool(1, 0, BAD)),
    "channels-needed": (refused_convolution(0), refused_convolution(1)),
    "overflow-band": cast("f8_e4m3", [479, 480], [NAN, 448], [NAN, 416]),
    "always-saturates": cast("f8_e4m3", [1, 500, -INF], [1, 448, -448], [1, 448, 448]),
    "narrow-scale": dequantized("mxfp4", "f16", [6, 4], 2**-25, [0, 0], [0, 1]),
    "nan-scale-read": dequantized("mxfp4", "f32", [0.5, 1], NAN, [2.0**127, INF], [INF, INF]),
    "ties-to-zero": quantized("mxfp4", TIE),
    "least-scale": quantized("mxfp4", ([2**-126], [1], 2**-127)),
    "rounded-log": quantized("mxfp4", ([6 * 2**16 + 2**-5], [6], 2**16), scale_rule="rceil"),
    "scale-wraps": quantized("mxfp4", WRAP),
    "non-finite-lost": quantized("mxfp4", LOST),
    "subnormal-scale": quantized("nvfp4", SUBNORMAL),
    "scale-jumps": quantized("nvfp4", JUMP),
    "ties-to-zero+rounded-log": quantized("mxfp4", ROUNDED_LOG, TIE),
    "least-scale+rounded-log": quantized("mxfp4", ROUNDED_LOG, ([2**-126], [1], 2**-127)),
    "ties-to-zero+non-finite-lost": quantized("mxfp4", TIE, LOST),
    "ties-to-zero+rounded-log+non-finite-lost": quantized("mxfp4", ROUNDED_LOG, TIE, LOST),
    "ties-to-zero+scale-wraps+non-finite-lost": quantized("mxfp4", WRAP, TIE, LOST),
    "ties-to-zero+rounded-log+scale-wraps+non-finite-lost": quantized(
        "mxfp4", ROUNDED_LOG, WRAP, TIE, LOST
    ),
    "ties-to-zero+subnormal-scale": quantized("nvfp4", SUBNORMAL, TIE),
    "subnormal-scale+scale-jumps": quantized("nvfp4", JUMP, SUBNORMAL),
    "ties-to-zero+subnormal-scale+scale-jumps": quantized("nvfp4", TIE, SUBNORMAL, JUMP),
    "pairs-saturate": dot("u1", [255, 255, 1], [127, 127, 1], 0, 32768, 32767),
    "sum-through-f32": dot("i1", [1], [1], 2**24, 2**24, 2**24 + 2),
    "rounded-before-bias": dot("f2", [2048, 1], [1, 1], 1, 2048, 2046),
    "zero-point-first": requantized(1, 0.5, 1, 2, 0),
    "weights-halved": requantized(3, 1, 0, 4, 2),
    "pairs-saturate+sum-through-f32": dot(
        "u1", [255, 255], [127, 127], 2**24, 2**24 + 32768, 2**24 + 32766
    ),
    "zero-point-first+weights-halved": requantized(3, 1.125, 1, 6, 7),
    "activations-quantized": times_ones([127, 0.25], 127, 128),
    "nan-scale-read+activations-quantized": beside_a_nan_scale([127, 0.25], 127, 128),
    **transformer_conventions.PAIRS,
}


@pytest.mark.parametrize(
    ("name", "pair"), [*PAIRS.items(), ("nan-scale-read", beside_a_nan_scale([127, 1], 128, 127))]
)
def test_a_convention_matches_only_what_it_explains(name, pair, tmp_path):
    for number, case in enumerate(pair):
        karat.save(tmp_path / f"{number}.safetensors", case)
    found = [
        (each["status"], each.get("matches")) for each in support.karat("check", tmp_path).cases
    ]
    assert found == [("fail", name), ("fail", None)]


@pytest.mark.parametrize(
    ("options", "name"), [([], None), (["--flushes-subnormals"], "rounded-before-bias")]
)
def test_a_sum_before_its_bias_may_have_flushed_factors_if_that_is_declared(
    options, name, tmp_path
):
    """The second column's subnormal is flushed, and then meets an infinity in the second row."""
    inputs = {"a": [[2048, 1], [0, INF]], "b": [[1, 0], [1, 2**-20]], "bias": [1, 1]}
    outputs = {"output": np.array([[2048, 1], [INF, NAN]], "f2")}
    halves = {key: np.array(each, "f2") for key, each in inputs.items()}
    karat.save(tmp_path / "product.safetensors", karat.Case("matmul", {}, halves, outputs))
    (case,) = support.karat("check", tmp_path, *options).cases
    assert (case["status"], case.get("matches")) == ("fail", name)


def test_each_convention_is_tested_and_on_the_page():
    source = "".join(
        path.read_text() for path in Path().glob("conformance/families/*/conventions.c")
    )
    assert (
        PAIRS.keys() >= set(re.findall(r'^ +(?:{|X\(\w+, )"([a-z0-9+-]+)",', source, re.M)) != set()
    )
    page = Path("docs/libraries.md").read_text()
    assert [part for name in PAIRS for part in name.split("+") if f"`{part}`" not in page] == []


@pytest.mark.parametrize(
    ("name", "status"), [("half-sum", 0), ("narrow-average", 0), ("nan-clamped", 1)]
)
def test_a_waiver_may_name_any_convention_that_explains_the_failure(name, status, tmp_path):
    """An average of four is the same, whether it is divided or scaled."""
    port, waivers = tmp_path / "halves.py", tmp_path / "waivers"
    port.write_text(HALVES)
    waivers.write_text(f"* matches={name} Known.")
    done = support.karat("run", port, "--filter=avg_pool2d/f16/*", "--waivers", waivers)
    assert (done.status, "waived" in done.statuses) == (status, status == 0), done.out
