"""What a port does not compute, or never gets to: it is counted, shown, and no pass."""

import json
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from conformance.tests.support import KARAT, karat, save, tensor_of

PORT = Path("conformance/tests/libodd.so").absolute()
SOME = "--filter=max_pool2d/f32/*/2x3x[04]x*"
FEW = "--filter=max_pool2d/f32/nchw/2x3x4x?/k2x2s2x2/bell"
WIDE = "--filter=max_pool2d/f32/nchw/2x3x5x3/*"


def run(oddity, *words):
    return karat("run", PORT, "--no-diagnosis", *words, ODDITY=oddity)


@pytest.mark.parametrize(
    ("oddity", "never", "rule"),
    [
        ("shuns_misaligned", "a misaligned input", "GEN-5"),
        ("shuns_threads", "several threads", "GEN-8"),
        ("shuns_indices", "the optional output", "POOL-5"),
    ],
)
def test_a_declined_placement_is_not_tested(oddity, never, rule):
    assert rule not in run("", FEW).report["ports"][0]["untested_rules"]
    done = run(oddity, FEW)
    partly = sum("partly_declined" in case for case in done.cases)
    assert (done.status, done.statuses) == (0, {"exact"})
    assert f"of 4 cases, {partly} declined in some placements ({25 * partly}%)" in done.out
    assert never in done.out.split("never ran with")[1].splitlines()[0]
    assert rule in done.report["ports"][0]["untested_rules"]


def test_every_report_tells_no_kernel_from_declined(tmp_path):
    files = {kind: tmp_path / kind for kind in ("json", "junit", "html")}
    cases = [SOME, "--filter=random_bits/u32/5/any"]
    done = run("shuns_nhwc decline", *cases, *(f"--{kind}={files[kind]}" for kind in files))
    report = json.loads(files["json"].read_text())
    whys = [case.get("why") for case in report["cases"]]
    declined, counts = whys.count("declined"), report["ports"][0]["operations"]["max_pool2d"]
    assert (whys.count("no_kernel"), counts["declined"]) == (1, declined)
    assert sum(counts["reasons"].values()) == declined > counts["reasons"]["too wide"] > 0

    share = f"max_pool2d: of {len(whys) - 1} cases, {declined} declined ("
    shown, verified = (
        karat("report", *words).out
        for words in (["show", files["json"]], ["verify", files["json"], *cases])
    )
    for text in (done.out, shown, verified, files["html"].read_text()):
        assert f"({declined} declined, 1 no kernel)" in text
    for text in (done.out, shown, verified, files["html"].read_text(), files["junit"].read_text()):
        assert all(each in text for each in (share, "too wide", "layout=NHWC"))
    skips = [each.get("message") for each in ElementTree.parse(files["junit"]).iter("skipped")]
    assert set(skips) == {"unsupported: declined", "unsupported: no kernel"}


def test_a_named_port_that_computes_nothing_is_no_pass(tmp_path):
    done = run("shuns_elements", "reference", SOME, "--filter=max_pool2d/f32/nchw/0x*")
    assert "in which odd computed an element" in done.complaint()
    assert done.report["ports"][0]["counts"]["exact"] > 0
    assert "odd computed" in run("", "reference", "--filter=random_bits/u32/5/any").complaint()

    shards = [tmp_path / name for name in "12"]
    for path in shards:
        run("shuns_elements", "reference", SOME, f"--shard={path.name}/2", f"--json={path}")
    merged = karat("report", "merge", *shards, f"--json={tmp_path}/all")
    assert "odd computed no element" in merged.complaint()
    assert "GAP  odd computed no element" in karat("report", "verify", tmp_path / "all", SOME).out


def test_cases_with_nothing_to_compute_can_pass_by_themselves():
    assert run("shuns_elements", "--filter=max_pool2d/f32/nchw/0x*").status == 0


def test_a_result_with_nothing_judged_is_no_pass(tmp_path):
    """The sum overflows in some order, so that an infinity is neither right nor wrong."""
    image = np.array([[[[3e38, -3e38, 3e38]]]], "f4")
    tensors = {"input": tensor_of(image), "output": tensor_of(np.full((1, 1, 1, 1), np.inf, "f4"))}
    save(
        tmp_path / "a.safetensors",
        tensors,
        op="avg_pool2d",
        params={"kernel": [1, 3], "stride": [1, 1]},
    )
    done = karat("check", tmp_path)
    assert "nothing could be judged" in done.complaint()
    assert (done.cases[0]["status"], done.cases[0]["why"]) == ("unsupported", "unjudged")
    assert karat("check", tmp_path, "--level=exact").status == 1


def test_an_operation_that_keeps_timing_out_is_given_up(tmp_path):
    widths = "--filter=max_pool2d/f32/nchw/*x6/*"
    done = run("hang", FEW.replace("?", "2"), widths, "--filter=slice/f32/65/*", "--timeout=1")
    pools = [case.get("why", case["status"]) for case in done.cases if case["op"] != "slice"]
    assert (done.status, pools.count("timeout"), done.report["complete"]) == (1, 3, False)
    assert f"; {pools.count('not_run')} more were not run" in done.out
    assert {case["status"] for case in done.cases if case["op"] == "slice"} == {"exact"}


@pytest.mark.long
def test_waived_timeouts_cost_no_other_case(tmp_path):
    (tmp_path / "known").write_text("max_pool2d/* status=timeout Known.")
    cases = "--filter=max_pool2d/f32/nchw/*x6/*/bell"
    done = run("hang", FEW, cases, "--timeout=1", f"--waivers={tmp_path}/known")
    assert (done.status, done.statuses) == (0, {"exact", "waived"})
    assert done.report["ports"][0]["counts"]["waived"] > 3


@pytest.mark.long
def test_a_port_that_always_hangs_says_so_without_a_terminal():
    done = subprocess.run(
        [KARAT, "run", PORT, "--timeout=2", "--filter=max_pool2d/*"],
        env={"ODDITY": "stuck", "KARAT_RUNFILES": Path.cwd().parent},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stdout.count("\nTIMEOUT  ")) == (1, 1)
    assert done.stderr.startswith("odd: 0/")


def test_a_slow_first_call_has_time_in_every_worker():
    done = run("compiles_first abort", FEW, "--timeout=1")
    assert [case["status"] for case in done.cases] == ["exact", "exact", "crash", "exact"]


def test_wide_parameters_come_last_are_named_and_can_be_declared_away():
    done = run("narrow", WIDE, "--filter=max_pool2d/f32/nhwc/2x3x*/bell", "--timeout=1")
    (finding,) = done.findings
    assert "declare `integer_bits = 32`" in finding["reason"]
    declared = run("narrow declares_32", WIDE, "--filter=max_pool2d/f32/nhwc/2x3x*/bell")
    assert (declared.status, "has 32-bit integers" in declared.out) == (0, True)
    for case, again in zip(done.cases, declared.cases, strict=True):
        assert case["status"] == "exact" or "32 bits" in again["detail"]
