"""`karat run pytorch` and the like, with stand-ins for the frameworks."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from conformance.tests.support import empty_folder_in_copy, karat

# PyTorch's waivers cover any failure of these cases, and none of the others.
WAIVED = "--filter=strided_slice/u8/*/bymax*"
OTHERS = "--filter=strided_slice/f32/3x31/*"
WRONG_PORT = 'NAME = "pytorch"\ndef strided_slice(input, **params): return input[None]\n'


@pytest.fixture
def wrong_pytorch(tmp_path):
    """The environment of an installation whose PyTorch adapter gives wrong shapes."""
    adapters = empty_folder_in_copy(tmp_path / "files", "conformance/adapters")
    shutil.copy("conformance/adapters/pytorch.waivers", adapters)
    (adapters / "pytorch.py").write_text(WRONG_PORT)
    (tmp_path / "torch.py").touch()
    return {"KARAT_RUNFILES": str(tmp_path / "files"), "PYTHONPATH": str(tmp_path)}


@pytest.mark.parametrize(
    ("name", "module"),
    [("pytorch", "torch"), ("torchao", "torchao and torch")]
    + [(name, name) for name in ("jax", "tensorflow", "onnxruntime", "gguf")],
)
def test_a_framework_that_is_not_installed_is_named(name, module):
    assert re.search(f"{name}: .* lacks {module}: install it", karat("run", name).complaint())


def test_the_doctor_says_which_libraries_are_there():
    out = karat("doctor", OCL_ICD_VENDORS=os.devnull).out
    assert re.search(r"^  ok +numpy +karat run numpy$", out, re.M)
    assert re.search(r"^  missing +onnxruntime +pip install onnxruntime onnx$", out, re.M)


def test_a_library_has_its_waivers_and_the_users_too(wrong_pytorch, tmp_path):
    done = karat("run", "pytorch", WAIVED, "--no-diagnosis", **wrong_pytorch)
    waived = [case["waived"] for case in done.cases if case["status"] == "waived"]
    assert (done.status, waived[0]["library"]) == (0, "pytorch")
    failed = karat("run", "pytorch", WAIVED, OTHERS, **wrong_pytorch)
    assert failed.status == 1
    assert failed.findings[0]["repeat"].startswith("karat run pytorch ")

    (tmp_path / "mine").write_text("strided_slice/f32/* Known.\n")
    words = [WAIVED, OTHERS, "--waivers", tmp_path / "mine", "--no-diagnosis"]
    both = karat("run", "pytorch", *words, **wrong_pytorch)
    used = [each.get("library") for each in both.report["waivers"] if each["state"] == "used"]
    assert (both.status, used) == (0, [None, "pytorch"])


def test_its_waivers_cover_no_other_port_of_that_name(wrong_pytorch, tmp_path):
    (tmp_path / "mine.py").write_text(WRONG_PORT)
    done = karat("run", "pytorch", tmp_path / "mine.py", WAIVED, "--no-diagnosis", **wrong_pytorch)
    assert {case["port"] for case in done.cases if case["fell_short"]} == {"pytorch#2"}


def test_its_report_merges_with_one_that_has_other_waivers(wrong_pytorch, tmp_path):
    (tmp_path / "mine").write_text("strided_slice/f32/* Known.\n")
    runs = [
        ["pytorch", "--shard=1/2"],
        ["reference", "--waivers", tmp_path / "mine"],
        ["pytorch", "--shard=2/2"],
    ]
    paths = [tmp_path / f"{number}.json" for number in range(len(runs))]
    for words, path in zip(runs, paths, strict=True):
        path.write_text(json.dumps(karat("run", *words, WAIVED, **wrong_pytorch).report))
    assert karat("report", "merge", *paths, "--json", tmp_path / "all").status == 0
    merged = json.loads((tmp_path / "all").read_text())
    lines = Path("conformance/adapters/pytorch.waivers").read_text().splitlines()
    count = sum(not line.startswith(("format ", "#")) for line in lines)
    assert [each.get("library") for each in merged["waivers"]] == ["pytorch"] * count + [None]
    waived = sum(case["status"] == "waived" for case in merged["cases"])
    assert sum(each["waived"] for each in merged["waivers"]) == waived > 0
