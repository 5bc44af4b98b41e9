"""The command line, and the list of cases."""

import os
import pty
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from safetensors.numpy import load_file

from conformance.tests.support import KARAT, empty_folder_in_copy, karat

ODD = "conformance/tests/libodd.so"  # It has no fills.
FEW = "--filter=max_pool2d/f32/nchw/2x3x4x?/k2x2s2x2/bell"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["frobnicate"], "no command 'frobnicate'"),
        (["run", "--bogus"], "--bogus"),
        (["run", "--level=close"], "--level takes bounded or exact"),
        (["run", "--depth=deep"], "--depth takes quick or full"),
        (["run", "--timeout=0"], "--timeout"),
        (["run", "referenc"], "no such built-in port (cuda, "),
        (["run", "reference", "--filter=nothing/*"], "no case matches the filter 'nothing/*'"),
        (["run", "reference", FEW, "--filter=max_pol*"], "no case matches the filter 'max_pol*'"),
        (["run", "reference", "--json=/no/such/folder/report.json"], "cannot write"),
        (["run", "reference", FEW, "--require=nonesuch"], "nonesuch: there is no such"),
        (["run", ODD, "--filter=philox_block/*", f"--require={ODD}"], "it is required"),
        (["run", "-j0"], "--jobs takes a number from 1 to 256"),
        (["run", "--shard=3/2"], "--shard takes I/N"),
        (["run", "--shard=1/0"], "--shard takes I/N"),
        (["run", "--shard=2"], "--shard takes I/N"),
        (["run", "reference", FEW, "--shard=1/1000000"], "this shard has no case"),
        (["run", "reference", FEW, "--html=/no/such/folder/report.html"], "cannot write"),
        (["run", "reference", FEW, "--reproducers=/dev/null/cases"], "cannot make"),
        (["report"], "show, merge, compare or verify"),
        (["report", "compare", "one.json"], "two JSON reports"),
        (["report", "merge", "one.json"], "--json, --junit or --html"),
        (["report", "verify", "nowhere.json"], "No such file"),
        (["new-port"], "one folder"),
        (["new-port", "/dev/null/port"], "cannot make"),
        (["doctor", "x86"], "no arguments"),
        (["list", "--filter=nothing"], "no case matches"),
        (["list", "pool"], "takes no arguments"),
        (["export"], "one folder"),
        (["export", "/dev/null/cases", FEW], "cannot make"),
        (["check"], "case files"),
        (["check", "nowhere.safetensors"], "No such file"),
        (["check", "docs"], "holds no .safetensors file"),
    ],
)
def test_what_cannot_be_done_gets_one_line(words, cause):
    assert cause in karat(*words).complaint()


def test_help_names_every_command_and_option():
    manual = Path("docs/command.md").read_text().partition("\n## Statuses\n")[0]
    commands = re.findall(r"^  karat ([a-z][-a-z ]*[a-z])", karat("--help").out, re.M)
    assert {"run", "list", "export", "check", "doctor", "report merge"} < set(commands)
    for command in commands:
        assert f"`karat {command}" in manual
        options = set(re.findall(r"--[a-z-]+", karat(*command.split(), "--help").out))
        assert "--help" in options
        assert {option for option in options if f"`{option}" not in manual} == set()


def test_the_version_is_the_packages():
    version = tomllib.loads(Path("pyproject.toml").read_text())["project"]["version"]
    assert karat("--version").out == (
        f"karat: version {version}, spec version 1, port interface version 1\n"
    )


def test_ids_are_unique_and_safe_as_filters_and_paths():
    quick, full = karat("list").out.split(), karat("list", "--depth=full").out.split()
    assert len(set(quick)) == len(quick) >= 20000
    assert set(quick) < set(full)
    assert len({case_id.lower() for case_id in full}) == len(full)
    assert all(
        re.fullmatch(r"[a-z0-9_]+(/[a-z0-9_,+@-]([a-z0-9_,+@=.-]|NHWC)*){2,}", case_id)
        for case_id in full
    )
    assert len({case_id.split("/")[0] for case_id in quick}) == 31


def test_a_run_of_every_port_prints_a_table_and_says_why_it_skips():
    done = karat("run", "--filter=random_bits/u32/5/any", FEW, CUDA_VISIBLE_DEVICES="")
    assert done.status == 0
    assert re.search(r"^port +random +slice +sparse +pool +winograd$", done.out, re.M)
    assert re.search(r"^reference +1 exact +- +- +4 exact +-$", done.out, re.M)
    later = karat("run", FEW, "--filter=softmax/f32/input=1x64/*", CUDA_VISIBLE_DEVICES="")
    assert re.search(r"^port +random +slice +sparse +pool +winograd +softmax$", later.out, re.M)
    assert re.search(r"^cuda: skipped: \w", done.out, re.M)
    assert "cuda" not in {case["port"] for case in done.cases}
    assert "cuda: " in karat("run", FEW, "--require=cuda", CUDA_VISIBLE_DEVICES="").complaint()


def test_the_report_has_its_documented_fields():
    report = karat("run", "reference", FEW).report
    assert (report["format_version"], report["spec_version"], report["passed"]) == (1, 1, True)
    assert (
        report["cases"][0].items()
        >= {
            "id": "max_pool2d/f32/nchw/2x3x4x2/k2x2s2x2/bell",
            "op": "max_pool2d",
            "status": "exact",
            "port": "reference",
            "fell_short": False,
        }.items()
    )
    manual = Path("docs/formats.md").read_text().partition("\n## Case files\n")[0]
    port = report["ports"][0]
    assert [
        key
        for key in [*report, *report["cases"][0], *port, *port["kernels"][0]]
        if f"`{key}`" not in manual
    ] == []


def test_a_report_goes_through_a_link(tmp_path):
    (tmp_path / "link.json").symlink_to("real.json")
    assert karat("run", "reference", FEW, "--json", tmp_path / "link.json").status == 0
    assert (tmp_path / "link.json").is_symlink()
    assert '"passed": true' in (tmp_path / "real.json").read_text()


def test_the_progress_bar_is_only_for_a_terminal():
    assert karat("run", "reference", FEW).err == ""
    ours, theirs = pty.openpty()
    subprocess.run(
        [KARAT, "run", "reference", FEW],
        stdout=subprocess.DEVNULL,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm"},
        check=True,
    )
    assert re.match(rb"\rreference \[=+ +\] 1/4", os.read(ours, 4096))


def test_exported_files_open_in_the_library_and_check_as_exact(tmp_path):
    done = karat(
        "export",
        "out",
        FEW,
        "--filter=strided_slice/*/align0",
        "--filter=sparse_*/rows3/*",
        BUILD_WORKING_DIRECTORY=str(tmp_path),
    )
    assert done.status == 0
    tensors = load_file(tmp_path / "out/max_pool2d/f32/nchw/2x3x4x6/k2x2s2x2/bell.safetensors")
    assert (tensors["input"].reshape(2, 3, 2, 2, 3, 2).max(axis=(3, 5)) == tensors["output"]).all()
    checked = karat("check", tmp_path / "out", "--level=exact")
    assert (checked.status, checked.statuses) == (0, {"exact"})
    assert f"wrote {len(checked.cases)} case files" in done.out


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("(f32/nchw/2x3x4x6/k2x2s2x2/bell) [0-9a-f]+", r"\1 0", "does not match its golden"),
        ("f32/nchw/2x3x4x6/k2x2s2x2/bell ", "renamed ", "has no golden"),
        (r"spec version \d+", "spec version 0", "is not for spec version"),
    ],
)
def test_a_reference_that_strays_from_the_goldens_judges_nothing(tmp_path, old, new, cause):
    copy = empty_folder_in_copy(tmp_path, "golden/manifests")
    manifest = shutil.copytree("golden/manifests", copy, dirs_exist_ok=True) / "pool.txt"
    manifest.write_text(re.sub(old, new, manifest.read_text()))
    sample = next(Path("golden/samples").glob("max_pool2d--f32*"))
    for words in (["run", "reference", FEW], ["check", sample], ["export", tmp_path, FEW]):
        assert cause in karat(*words, KARAT_RUNFILES=str(tmp_path)).complaint()

    # The Bazel test of that group fails too, and the group after it is unharmed.
    shim = ["conformance/reference_pool", "reference", "pool", "--gtest_filter=max_pool2d.f*"]
    done = subprocess.run(
        shim, env={"KARAT_RUNFILES": tmp_path}, capture_output=True, text=True, check=False
    )
    assert (done.returncode, cause in done.stdout) == (1, True)
    assert ("OK ] max_pool2d.f16" in done.stdout) == ("golden" in cause)
