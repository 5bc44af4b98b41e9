"""--within: the most telling cases first."""

import re
from xml.etree import ElementTree

import pytest

from conformance.tests.support import karat

FEW = [f"--filter={op}_pool2d/f32/nchw/2x3x?x*" for op in ("avg", "max")]


@pytest.mark.parametrize("jobs", ["-j1", "-j3"])
def test_with_time_to_spare_the_report_is_that_of_a_plain_run(jobs):
    plain, timed = (
        karat("run", "reference", *FEW, *more) for more in ([], [jobs, "--within=9999"])
    )
    assert len(plain.cases) > 400
    assert timed.cases == plain.cases
    assert (timed.report["complete"], timed.report["ports"][0]["not_reached"]) == (True, 0)
    assert "(100.0%)" in timed.out


def test_even_the_shortest_run_has_a_case_and_says_what_it_left(tmp_path):
    files = [f"--junit={tmp_path}/r.xml", f"--json={tmp_path}/r.json"]
    done = karat("run", "reference", *FEW, "--within=1e-9", *files)
    assert done.status == 0
    assert re.search(r"reached 1 of the \d+ cases", done.out)
    assert re.search(r"PASSED: all 1 cases that ran; --within reached 0\.\d% of", done.out)
    root = ElementTree.parse(tmp_path / "r.xml").getroot()
    assert (root.get("errors"), root.get("skipped")) == ("0", "1")
    verified = karat("report", "verify", tmp_path / "r.json", *FEW)
    assert (verified.status, "--within left cases out" in verified.out) == (1, True)


@pytest.mark.parametrize("words", [["--within=0"], ["--within=soon"], ["--within=1", "--fresh=1"]])
def test_a_wrong_time_is_refused(words):
    assert "--within" in karat("run", "reference", *words).complaint()
