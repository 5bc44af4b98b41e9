"""When the worker of a .py port is started again after an exception."""

import re

import pytest

from conformance.tests.support import karat

STICKY = """
import karat

print("started", file=open("starts", "a"))
lost = False

def max_pool2d(input, kernel, stride):
    global lost
    if lost or input.shape[3] % 14 == 0:
        lost = STICKY
        raise RuntimeError("an illegal memory access was encountered")
    return karat.reference.max_pool2d(input, kernel=kernel, stride=stride)
"""
WIDTHS = "--filter=max_pool2d/f32/nchw/2x3x4x*/k2x2s2x2/bell"


def run(source, folder):
    (folder / "port.py").write_text(source)
    return karat("run", "port.py", WIDTHS, "--no-diagnosis", cwd=folder)


@pytest.mark.parametrize("sticky", [True, False])
def test_each_fault_costs_one_case_and_only_a_lost_device_a_new_worker(tmp_path, sticky):
    done = run(STICKY.replace("STICKY", str(sticky)), tmp_path)
    ran = [case for case in done.cases if case["status"] != "unsupported"]
    faulty = [case["id"] for case in ran if re.search("x(14|28|42|56|98|126)/", case["id"])]
    assert (len(ran), len(faulty)) == (40, 6)
    assert [case["id"] for case in ran if case["status"] != "exact"] == faulty
    assert (tmp_path / "starts").read_text().count("started") == (7 if sticky else 2)


def test_a_function_that_always_raises_does_not_start_a_worker_for_each_case(tmp_path):
    source = 'print("started", file=open("starts", "a"))\ndef max_pool2d(input, **params): typo'
    done = run(source, tmp_path)
    assert done.report["ports"][0]["counts"]["fail"] >= 40
    assert (tmp_path / "starts").read_text().count("started") <= 11
