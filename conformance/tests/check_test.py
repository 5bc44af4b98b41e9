"""karat check on recordings of TensorFlow and PyTorch, and on files of its own making."""

import json
import struct
from pathlib import Path

import numpy as np
import pytest

from conformance.tests.support import karat, pack, save, tensor_of, values
from golden import casefile

RECORDED = sorted(Path("conformance/tests/recorded").rglob("*.safetensors"))
IMAGE = np.arange(16, dtype="f4").reshape(1, 1, 4, 4)
POOL = {"input": tensor_of(IMAGE), "output": tensor_of(IMAGE[..., 1::2, 1::2])}
PARAMS = {"kernel": [2, 2], "stride": [2, 2]}


def pool_file(path, tensors=POOL, **metadata):
    return save(path, tensors, **{"op": "max_pool2d", "params": PARAMS} | metadata)


def status_of(path, *words):
    (case,) = karat("check", path, *words).cases
    return case["status"]


def test_recordings_pass_and_are_exact_where_they_should_be():
    done = karat("check", "conformance/tests/recorded")
    assert (done.status, len(done.cases)) == (0, len(RECORDED))
    assert len({case["op"] for case in done.cases}) == 13
    for case in done.cases:
        assert case["status"] in ("exact", casefile.load(Path(case["id"])).metadata["least"]), case
    assert karat("check", "conformance/tests/recorded", "--level=exact").status == 1


def test_the_samples_are_exact():
    done = karat("check", "golden/samples", "--level=exact")
    assert (done.status, len({case["op"] for case in done.cases})) == (0, 31)


def changed(tensor, flip):
    """With its middle element moved by a quarter of the largest, or an integer's bit flipped."""
    if tensor.dtype not in ("f16", "bf16", "f32", "f64"):
        bits = tensor.bits.copy()
        bits.flat[bits.size // 2] ^= flip
        return casefile.Tensor(tensor.dtype, bits)
    array = np.array(values(tensor))
    old, step = array.flat[array.size // 2], abs(array[np.isfinite(array)]).max(initial=0) / 4 or 1
    bits = tensor.bits.copy()
    bits.flat[array.size // 2] = tensor_of(
        np.array([old - np.copysign(step, old) if np.isfinite(old) else 0]), tensor.dtype
    ).bits[0]
    return casefile.Tensor(tensor.dtype, bits)


def test_a_recording_with_one_value_changed_fails(tmp_path):
    for number, path in enumerate(RECORDED):
        case = casefile.load(path)
        for name, tensor in case.result.outputs.items():
            if tensor.bits.size:
                # The next index may hold a tie, and be right too.
                flip = 64 if case.op == "max_pool2d" else 1
                tensors = case.inputs | case.result.outputs | {name: changed(tensor, flip)}
                save(
                    tmp_path / f"{number}_{path.stem}_{name}.safetensors", tensors, **case.metadata
                )
    done = karat("check", tmp_path)
    assert (done.status, [case["id"] for case in done.cases if case["status"] != "fail"]) == (1, [])


def test_errors_are_judged_by_kind_and_row(tmp_path):
    def status(rows, **metadata):
        indices = {"indices": tensor_of(np.array(rows, "i8"))}
        return status_of(
            save(
                tmp_path / "f", indices, op="sparse_validate", params={"shape": [2, 2]}, **metadata
            )
        )

    assert status([[0, 1], [0, 1]], error={"kind": "repeated", "row": 1}) == "exact"
    assert status([[0, 1], [0, 1]], error={"kind": "repeated", "row": 0}) == "fail"
    assert status([[0, 1], [0, 1]], error={"kind": "out_of_order", "row": 1}) == "fail"
    assert status([[0, 1], [0, 1]]) == "fail"
    assert status([[0, 1], [1, 1]], error={"kind": "repeated", "row": 1}) == "fail"


@pytest.mark.parametrize(
    ("begin", "size", "view", "status"),
    [
        (16, 16, "64", "exact"),
        (16, 16, None, "exact"),
        (16, 16, "null", "bounded"),
        (16, 16, "0", "fail"),
        (16, 15, "null", "exact"),
        (16, 15, "64", "bounded"),
        (8, 16, "32", "fail"),
        (16, 15, str(2**62), "fail"),
    ],
)
def test_views(tmp_path, begin, size, view, status):
    vector = np.arange(48, dtype="f4")
    tensors = {"input": tensor_of(vector), "output": tensor_of(vector[begin : begin + size])}
    stated = {"view": view} if view else {}
    assert (
        status_of(
            save(
                tmp_path / "f",
                tensors,
                op="slice",
                params={"begin": [begin], "size": [size]},
                **stated,
            )
        )
        == status
    )


def test_moved_nans_keep_their_bits_and_computed_ones_need_not(tmp_path):
    signalling, quiet = (
        casefile.Tensor("f32", np.full((1, 1, 1, 1), bits, "u4"))
        for bits in (0x7F800001, 0xFFC00002)
    )
    tensors = {"input": signalling, "output": quiet}
    assert (
        status_of(pool_file(tmp_path / "f", tensors, params={"kernel": [1, 1], "stride": [1, 1]}))
        == "exact"
    )
    assert (
        status_of(
            save(tmp_path / "f", tensors, op="slice", params={"begin": [0] * 4, "size": [1] * 4})
        )
        == "fail"
    )


def test_flushing_must_be_declared(tmp_path):
    tensors = {
        "input": tensor_of(IMAGE * np.float32(1e-41)),
        "output": tensor_of(np.zeros((1, 1, 2, 2), "f4")),
    }
    path = pool_file(tmp_path / "f", tensors, op="avg_pool2d")
    assert (status_of(path), status_of(path, "--flushes-subnormals")) == ("fail", "bounded")


def test_a_wrong_shape_or_type_fails_without_computing_what_the_parameters_ask(tmp_path):
    state = {"key": tensor_of(np.zeros(1, "u8")), "counter": tensor_of(np.zeros(2, "u8"))}
    params = {"dtype": "f32", "shape": [2**55]}
    assert (
        status_of(
            save(
                tmp_path / "f",
                state | {"output": POOL["output"]},
                op="random_normal",
                params=params,
            )
        )
        == "fail"
    )
    assert (
        status_of(
            save(
                tmp_path / "f",
                state,
                op="random_normal",
                params=params,
                error={"kind": "bad_argument"},
            )
        )
        == "fail"
    )
    assert (
        status_of(
            pool_file(tmp_path / "f", POOL | {"output": tensor_of(IMAGE[..., 1::2, 1::2], "f16")})
        )
        == "fail"
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"op": "min_pool2d"}, "no operation `min_pool2d`"),
        ({"karat_format": "2"}, "format version 2"),
        ({"params": "{'kernel': [2, 2]}"}, "`params` is not JSON"),
        ({"params": "[" * 100000}, "`params` is not JSON"),
        ({"params": [2, 2]}, "not a JSON object"),
        ({"params": {"kernel": [2, 2]}}, "needs the parameter `stride`"),
        ({"params": PARAMS | {"pading": [0] * 4}}, "no parameter `pading`"),
        ({"params": PARAMS | {"padding": [0, 0]}}, "`padding` must be a list of 4 integers"),
        ({"params": PARAMS | {"kernel": [2.5, 2]}}, "`kernel` must be a list of 2 integers"),
        ({"params": PARAMS | {"kernel": [2**63, 2]}}, "too big"),
        ({"params": PARAMS | {"ceil_mode": "no"}}, "true or false"),
        ({"params": PARAMS | {"layout": "CHWN"}}, "one of NCHW, NHWC"),
        ({"error": {"kind": "output_too_small"}}, "both an `error` and the result"),
        ({"error": {"kind": "oops"}}, "no error kind `oops`"),
        ({"error": {"kind": "repeated"}}, "needs an integer `row`"),
        ({"tensors": {"input": POOL["input"]}}, "lacks the result `output`"),
        ({"tensors": {"output": POOL["output"]}}, "lacks the input `input`"),
        ({"tensors": POOL | {"output_\033[2J": POOL["output"]}}, r"no tensor `output_\x1b[2J`"),
    ],
)
def test_an_inconsistent_file_gets_one_line(tmp_path, change, cause):
    done = karat("check", pool_file(tmp_path / "f", **change))
    assert cause in done.complaint()
    assert done.statuses == {"invalid"}


def parts(tmp_path):
    whole = pool_file(tmp_path / "whole").read_bytes()
    (size,) = struct.unpack_from("<Q", whole)
    return json.loads(whole[8 : 8 + size]), whole[8 + size :]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"shape": [1, 1, 2, 3]}, "its shape needs 24"),
        ({"shape": [2**40, 2**40]}, "too large"),
        ({"shape": [-2, -2]}, "negative"),
        ({"shape": [1] * 63 + [2, 2]}, "at most 64"),
        ({"dtype": "F24"}, "unknown dtype F24"),
        ({"data_offsets": [0, 16]}, "overlap"),
        ({"data_offsets": [80, 64]}, "not a range"),
    ],
)
def test_a_header_that_disagrees_with_its_data_gets_one_line(tmp_path, change, cause):
    header, data = parts(tmp_path)
    header["output"] |= change
    (tmp_path / "f").write_bytes(pack(header, data))
    assert cause in karat("check", tmp_path / "f").complaint()


def test_every_truncation_is_invalid_and_the_other_files_are_still_judged(tmp_path):
    whole = pool_file(tmp_path / "whole.safetensors").read_bytes()
    for size in range(len(whole)):
        (tmp_path / f"{size}.safetensors").write_bytes(whole[:size])
    done = karat("check", tmp_path)
    assert done.status == 2
    assert done.err.count(": truncated: ") == len(done.err.splitlines()) == len(whole)
    assert [case["status"] for case in done.cases] == ["invalid"] * len(whole) + ["exact"]


def test_no_damaged_byte_crashes_the_reader(tmp_path):
    whole = pool_file(tmp_path / "whole").read_bytes()
    for place in range(len(whole)):
        for byte in b'\0\xff9-"[':
            (tmp_path / f"{place}_{byte}.safetensors").write_bytes(
                whole[:place] + bytes([byte]) + whole[place + 1 :]
            )
    done = karat("check", tmp_path)
    assert (done.status, len(done.cases)) == (2, 6 * len(whole))


def test_files_as_other_writers_make_them_give_the_same_result(tmp_path):
    header, data = parts(tmp_path)
    header["__metadata__"] |= {"format": "pt", "note": "caf\u00e9\0", "error": "null"}
    header["__metadata__"]["params"] = json.dumps(
        {"layout": "nchw", "dilation": None} | PARAMS, indent=2
    ).replace("\n", "\r\n")
    # Another order of keys, and headers that leave the data at every alignment.
    for padding in range(8):
        header["__metadata__"]["source"] = "x" * padding
        (tmp_path / f"a b \u00e9{padding}.SafeTensors").write_bytes(
            pack(dict(reversed(header.items())), data)
        )
    (tmp_path / "._shadow.safetensors").write_bytes(b"\0\5\26\7")
    (tmp_path / "loop").symlink_to(".")
    done = karat("check", tmp_path)
    assert (done.status, [case["status"] for case in done.cases]) == (0, ["exact"] * 8)


def test_a_filter_chooses_files_by_operation_or_path():
    def ops(glob):
        return {case["op"] for case in karat("check", "golden/samples", f"--filter={glob}").cases}

    assert ops("slice/*") == ops("slice--*") == {"slice"}
    assert "no file matches" in karat("check", "golden/samples", "--filter=nothing").complaint()
