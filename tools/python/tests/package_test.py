"""The reference, case files and tensors, from Python."""

import inspect
import json
import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import karat
from conformance.tests import support
from karat import _arrays, _ops

SAMPLES = sorted(Path("golden/samples").glob("*.safetensors"))
RECORDINGS = sorted(Path("conformance/tests/recorded").rglob("*.safetensors"))
IMAGE = np.arange(32, dtype="f4").reshape(1, 2, 4, 4)


def bits(array):
    if array.dtype.name in ("float16", "bfloat16", "float32"):
        array = np.where(np.isnan(array), array.dtype.type("nan"), array)  # GEN-2.
    return array.dtype, array.shape, array.tobytes()


def test_each_function_gives_the_samples_results():
    refused = (case for case in map(karat.load, RECORDINGS) if case.error)
    cases = [*map(karat.load, SAMPLES), *refused]
    assert {case.op for case in cases} == set(_ops.OPS)
    assert any(case.error for case in cases)
    for case in cases:
        function = getattr(karat.reference, case.op)
        if case.error:
            with pytest.raises(karat.Error) as raised:
                function(**case.inputs, **case.params)
            assert (raised.value.kind, raised.value.index) == (case.error.kind, case.error.index)
            continue
        expected = [bits(each) for each in case.outputs.values()]
        got = function(**case.inputs, **case.params)
        got = () if got is None else got if isinstance(got, tuple) else (got,)
        assert [bits(each) for each in got] == expected[: _ops.OPS[case.op].required_outputs]
        inputs = [case.inputs.get(name) for name in _ops.OPS[case.op].inputs]
        whole = karat.reference.compute(case.op, inputs, case.params, True)
        assert [bits(each) for each in whole] == expected


@pytest.mark.parametrize("op", _ops.OPS.values(), ids=_ops.OPS)
def test_signatures_are_the_tables(op):
    parameters = inspect.signature(getattr(karat.reference, op.name)).parameters.values()
    table = {name: i >= op.required_inputs for i, name in enumerate(op.inputs)}
    table |= {each.name: each.optional for each in op.params}
    assert {each.name: each.default is None for each in parameters} == table


def test_any_layout_of_an_array_gives_the_same_result():
    expected = karat.reference.avg_pool2d(IMAGE, kernel=(2, 2), stride=(2, 2))
    misaligned = np.frombuffer(b"\0" + IMAGE.tobytes(), "f4", offset=1).reshape(IMAGE.shape)
    for image in (np.asfortranarray(IMAGE), IMAGE.astype(">f4"), misaligned, karat.dlpack(IMAGE)):
        got = karat.reference.avg_pool2d(image, kernel=2, stride=np.array([2, 2]))
        assert bits(got) == bits(expected)


@pytest.mark.parametrize(
    ("image", "params", "kind", "cause"),
    [
        (IMAGE.astype("f8"), {}, karat.Error, "bad_argument: input must have rank 4, in f32"),
        (IMAGE.astype("c16"), {}, TypeError, "no type for complex128"),
        (IMAGE, {"kernel": 5}, karat.Error, "output_too_small"),
        (IMAGE, {"kernel": (1, 2, 3)}, ValueError, "kernel takes 2 integers, not 3"),
        (IMAGE, {"kernel": 2**63}, OverflowError, "does not fit 64 bits"),
        (IMAGE, {"kernel": 2.5}, TypeError, "integer"),
        (IMAGE, {"layout": "CHW"}, ValueError, "layout is 'CHW'"),
    ],
)
def test_a_bad_call_names_its_cause(image, params, kind, cause):
    with pytest.raises(kind, match=cause):
        karat.reference.max_pool2d(image, **{"kernel": 2, "stride": 2} | params)


def test_an_error_crosses_processes():
    with pytest.raises(karat.Error) as raised:
        karat.reference.sparse_validate(np.array([[1], [3], [2]]), shape=[5])
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (copy.kind, copy.row, copy.dim) == ("out_of_order", 2, None)


@pytest.mark.parametrize("name", _arrays.TYPE_NAMES)
def test_every_type_survives_dlpack_and_a_file(name, tmp_path):
    kind = karat.dtype(name)
    assert karat.type_name(kind) == karat.type_name(name) == karat.type_name(kind.name) == name
    whole = (np.arange(6 * kind.itemsize) % 2).astype("u1").view(kind).reshape(2, 3)
    assert bits(_arrays.as_array(karat.dlpack(whole.T))) == bits(whole.T)

    params = {"begin": [0, 1], "size": [2, 2]}
    case = karat.Case("slice", params, {"input": whole}, {"output": whole[:, 1:]})
    karat.save(tmp_path / "one.safetensors", case)
    assert bits(karat.load(tmp_path / "one.safetensors").inputs["input"]) == bits(whole)
    assert support.karat("check", tmp_path).statuses == {"exact"}


class OnAGpu:
    """It answers DLPack's request for a copy on the host, unless it is given an error to raise."""

    def __init__(self, refusal=None):
        self.refusal = refusal

    def __dlpack_device__(self):
        return (2, 0)

    def __dlpack__(self, dl_device=None, copy=None):
        assert (dl_device, copy) == ((1, 0), True)
        if self.refusal:
            raise self.refusal
        return IMAGE.__dlpack__()


class LikeTensorFlow(OnAGpu):
    def __array__(self, dtype=None, copy=None):
        return IMAGE


class LikeOlderPyTorch(OnAGpu):
    def cpu(self):
        return karat.dlpack(IMAGE)


@pytest.mark.parametrize(
    "tensor", [OnAGpu(), LikeTensorFlow(RuntimeError()), LikeOlderPyTorch(TypeError())]
)
def test_a_tensor_on_a_gpu_is_copied_to_the_host(tensor):
    assert bits(_arrays.as_array(tensor)) == bits(IMAGE)


def test_saving_what_was_loaded_keeps_each_verdict(tmp_path):
    paths = SAMPLES + RECORDINGS
    copies = [tmp_path / f"{number}.safetensors" for number in range(len(paths))]
    for path, copy in zip(paths, copies, strict=True):
        case = karat.load(path)
        karat.save(copy, case)
        assert karat.load(copy).metadata == case.metadata
    before, after = (support.karat("check", *files) for files in (paths, copies))
    assert (before.status, len(before.cases)) == (0, len(paths))
    assert [case["status"] for case in after.cases] == [case["status"] for case in before.cases]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"op": "pool"}, "none of the operations"),
        ({"params": "{"}, "Expecting"),
        ({"params": {"kernel": [1, 1]}}, "needs the parameter stride"),
        ({"karat_format": "2"}, "format 2"),
        ({"error": {"kind": "bad_argument"}}, "cannot have the tensor output"),
    ],
)
def test_an_invalid_file_names_its_cause(tmp_path, changes, cause):
    tensors = dict.fromkeys(("input", "output"), support.tensor_of(IMAGE))
    metadata = {"op": "max_pool2d", "params": json.dumps({"kernel": [1, 1], "stride": [1, 1]})}
    path = support.save(tmp_path / "bad.safetensors", tensors, **metadata | changes)
    with pytest.raises(ValueError, match=f"bad.safetensors: .*{cause}"):
        karat.load(path)


def test_a_truncated_file_is_refused_and_a_bad_case_is_not_written(tmp_path):
    path = tmp_path / "cut.safetensors"
    path.write_bytes(SAMPLES[0].read_bytes()[:-1])
    with pytest.raises(ValueError, match=r"cut\.safetensors"):
        karat.load(path)
    with pytest.raises(ValueError, match="lacks the tensor output"):
        karat.save(path, karat.Case("slice", {"begin": [], "size": []}, {"input": IMAGE}))
    assert path.read_bytes() == SAMPLES[0].read_bytes()[:-1]


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    example = re.findall(r"```python\n(.*?)```", Path("docs/python.md").read_text(), re.S)[-1]
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    assert support.karat("check", "pool.safetensors").statuses == {"exact"}
