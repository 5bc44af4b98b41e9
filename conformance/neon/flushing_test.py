"""ARMv7's flushing is real, is declared, and is all that keeps neon-armv7 from being exact."""

import numpy as np
import pytest

from conformance.tests.support import export, karat, values

SMALLEST_NORMAL = 2.0**-126  # Of f32 and of bf16.
FILTERS = [f"*_pool2d/*/{data}" for data in ("subnormal", "tiny", "wide", "ties")]


@pytest.fixture(scope="module")
def run():
    done = karat("run", "neon-armv7", *(f"--filter={each}" for each in FILTERS))
    assert done.status == 0, done.out + done.err
    return done


def has_subnormal(tensor):
    sizes = np.abs(values(tensor))
    return bool(np.any((sizes > 0) & (sizes < SMALLEST_NORMAL)))


def inexact(run):
    return {case["id"] for case in run.cases if case["status"] != "exact"}


def test_f32_and_bf16_flush_and_f16_does_not(run):
    assert {tuple(name.split("/")[:2]) for name in inexact(run)} == {
        (op, dtype) for op in ("max_pool2d", "avg_pool2d") for dtype in ("f32", "bf16")
    }


def test_the_port_declares_just_that(run):
    (port,) = run.report["ports"]
    claims = {(tuple(k["types"]), k["level"], k["flushes_subnormals"]) for k in port["kernels"]}
    assert claims == {(("f16",), "exact", False), ((), "bounded", True)}


def test_only_cases_with_a_subnormal_are_inexact(run, tmp_path):
    cases = export(tmp_path, *FILTERS)
    with_subnormals = {
        case.metadata["id"]
        for case in cases
        if has_subnormal(case.inputs["input"]) or has_subnormal(case.result.outputs["output"])
    }
    assert inexact(run) <= with_subnormals
    assert len(cases) - len(with_subnormals) > 100
