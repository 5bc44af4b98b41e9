"""No command costs the user a file, and no report is lost on its way out."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from conformance.tests.support import KARAT, karat

PORT = Path("conformance/tests/libodd.so").absolute()
ID = "max_pool2d/f32/nchw/2x3x4x6/k2x2s2x2/bell"
ONE = f"--filter={ID}"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    (folder / "kernels.py").write_text("def max_pool2d(input): ...\n")
    (folder / "other.json").write_text('{"format_version": 1}')
    (folder / "page.html").write_text("<!DOCTYPE html><title>Mine</title>")
    (folder / "art.svg").write_text("<svg xmlns='http://www.w3.org/2000/svg'/>")
    (folder / "empty").touch()
    (folder / "link").symlink_to("r.json")
    shutil.copy(PORT, folder / "lib.so")
    karat("run", "./lib.so", ONE, "--json=r.json", "--html=r.html", "--junit=r.xml", cwd=folder)
    for shard in "12":
        few = ONE.replace("x6", "x*")
        karat("run", "./lib.so", few, f"--shard={shard}/2", f"--json={shard}.json", cwd=folder)
    karat("run", "reference", ONE, "--json=reference.json", cwd=folder)
    return folder


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("run --json kernels.py reference", "is not what that option writes"),
        ("run reference --json other.json", "is not what that option writes"),
        ("run reference --html page.html", "is not what that option writes"),
        ("run reference --html r.json", "is not what that option writes"),
        ("run reference --junit r.html", "is not what that option writes"),
        ("check r.xml --json lib.so", "is not what that option writes"),
        ("bench reference --chart art.svg", "is not what that option writes"),
        ("report show r.json --html kernels.py", "is not what that option writes"),
        ("run ./lib.so --json lib.so", "is an input"),
        ("run reference --waivers empty --html empty", "is an input"),
        ("report show r.json --html link", "is an input"),
        ("report merge 1.json 2.json --json ./2.json", "is an input"),
        ("run reference --json new --html ./new", "for two reports"),
        ("report merge --json 1.json 2.json", "has results of its own"),
        ("report merge --json reference.json r.json", "has results of its own"),
        ("run ./typo.so --json r.json --html r.html --junit r.xml", "r.json is left as it was"),
        ("run reference --filter typo/* --json r.json", "r.json is left as it was"),
        ("run reference --waivers typo --json r.json", "r.json is left as it was"),
        ("bench ./typo.so --json r.json", "r.json is left as it was"),
    ],
)
def test_a_report_replaces_only_an_earlier_one(folder, command, cause):
    before = contents(folder)
    assert cause in karat(*command.split(), cwd=folder).complaint()
    assert contents(folder) == before


def test_an_earlier_report_or_an_empty_file_is_replaced(folder, tmp_path):
    report = json.loads((folder / "r.json").read_text())
    (tmp_path / "r.json").write_text("\ufeff" + json.dumps(report, sort_keys=True))
    shutil.copy(folder / "r.html", tmp_path)
    (tmp_path / "r.xml").touch()
    words = ["--json=r.json", "--html=r.html", "--junit=r.xml"]
    assert karat("run", "reference", ONE, *words, cwd=tmp_path).status == 0
    assert all(b"reference" in each for each in contents(tmp_path).values())
    for _ in range(2):
        merge = ["merge", folder / "1.json", folder / "2.json", f"--json={tmp_path}/all"]
        assert karat("report", *merge).status == 0


@pytest.mark.parametrize(("command", "status"), [(["run", PORT, ONE], 1), (["report", "show"], 0)])
def test_a_report_is_written_though_nobody_reads_the_output(folder, tmp_path, command, status):
    reader, writer = os.pipe()
    os.close(reader)
    stored = [folder / "r.json"] if "show" in command else ["--no-diagnosis"]
    done = subprocess.run(
        [KARAT, *command, *stored, f"--json={tmp_path}/r"],
        stdout=writer,
        env=os.environ | {"ODDITY": "wrong_value"},
        check=False,
    )
    os.close(writer)
    assert (done.returncode, json.loads((tmp_path / "r").read_text())["complete"]) == (status, True)


def test_export_replaces_a_recording_only_when_forced(tmp_path):
    path = tmp_path / f"{ID}.safetensors"
    for _ in range(2):
        assert karat("export", tmp_path, ONE).status == 0
    exported = karat("check", tmp_path)
    assert exported.report["from_reference"] == 1
    assert "1 of the files still have the reference's results" in exported.out

    recording = path.read_bytes()[:-4] + b"AAAA"
    path.write_bytes(recording)
    assert "--force replaces" in karat("export", tmp_path, ONE.replace("x6", "x?")).complaint()
    assert (path.read_bytes(), len(contents(tmp_path))) == (recording, 4)
    done = karat("check", tmp_path)
    assert (done.status, done.report["from_reference"]) == (1, 3)
    assert karat("export", tmp_path, ONE, "--force").status == 0
    assert karat("check", tmp_path).status == 0


def test_inputs_alone_pass_nothing(tmp_path):
    cases = [ONE, "--filter=sparse_validate/*/rows3/*", "--filter=slice/f32/65/*"]
    assert karat("export", tmp_path, "--inputs-only", *cases).status == 0
    for data in contents(tmp_path).values():
        assert not any(key in data for key in (b'"output', b'"error"', b'"view"'))
    done = karat("check", tmp_path)
    assert (done.status, done.statuses) == (2, {"invalid"})
    assert all("has only inputs" in case["detail"] for case in done.cases)


def test_each_filter_of_check_must_match(tmp_path):
    karat("export", tmp_path, ONE)
    done = karat("check", tmp_path, "--filter=max_pool2d/*", "--filter=avgpool2d/*")
    assert "no file matches the filter 'avgpool2d/*'" in done.complaint()


def test_a_reproducer_that_has_been_edited_is_kept(tmp_path):
    def files():
        words = [ONE, "--no-diagnosis", f"--reproducers={tmp_path}"]
        return karat("run", PORT, *words, ODDITY="wrong_value").findings[0]["files"]

    first = files()
    assert files() == first
    Path(first[1]).write_text("// Mine.")
    assert set(files()).isdisjoint(first)
    assert Path(first[1]).read_text() == "// Mine."
