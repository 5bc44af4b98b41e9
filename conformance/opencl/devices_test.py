"""Listing and choosing a device, and what happens where there is none or it fails."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from conformance.opencl.mocked import PORT, change, run
from conformance.tests.support import karat

CASE = "slice/u8/3x24/begin1,3/size2,21/align64"
# PoCL then has two devices.
TWO = {"POCL_DEVICES": "basic pthread"}


def list_devices(**environment):
    command = ["accelerated/opencl/devices"]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def device_of(done):
    assert done.statuses == {"exact"}
    return done.report["ports"][0]["device"]


@pytest.fixture(scope="module")
def names():
    found = re.findall(r"^[ *] \d+: (.*)", list_devices(**TWO).stdout, re.M)
    if [name.split("-")[0] for name in found] != ["basic", "pthread"]:
        pytest.skip("this needs PoCL as the only driver")
    return found


def test_the_list_marks_the_choice(names):
    assert f"* 0: {names[0]}\n     GPU: no, f16: " in list_devices(**TWO).stdout
    done = list_devices(**TWO, KARAT_OPENCL_DEVICE="1")
    assert (done.returncode, re.findall(r"^\* (.*)", done.stdout, re.M)) == (0, [f"1: {names[1]}"])


@pytest.mark.parametrize(("choice", "number"), [("", 0), ("1", 1), ("PThread", 1), ("portable", 0)])
def test_the_port_takes_the_chosen_device(names, choice, number):
    done = karat("run", "opencl", "--filter", CASE, **TWO, KARAT_OPENCL_DEVICE=choice)
    assert device_of(done) == names[number]


def test_without_a_choice_a_gpu_comes_first(names):
    assert device_of(run(CASE, **TWO, MOCK_DEVICE="second_gpu")) == names[1]


@pytest.mark.parametrize("choice", ["2", "-1", "9" * 30, "acme", "x" * 300])
def test_a_wrong_choice_names_what_exists(names, choice):
    line = karat("run", "opencl", "--filter", CASE, **TWO, KARAT_OPENCL_DEVICE=choice).complaint()
    assert f"no OpenCL device matches '{choice[:32]}'; there is 0: basic" in line
    assert "; 1: pthread" in line
    done = list_devices(**TWO, KARAT_OPENCL_DEVICE=choice)
    assert (done.returncode, "*" in done.stdout) == (2, False)
    assert done.stderr.strip() in line


def test_no_driver(tmp_path):
    nothing = {"OCL_ICD_VENDORS": str(tmp_path)}
    assert "no OpenCL driver; install one" in karat("run", "opencl", **nothing).complaint()
    done = list_devices(**nothing)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("no OpenCL driver")


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({"MOCK_FAIL": "clGetDeviceIDs", "MOCK_ERROR": "-1"}, "no OpenCL device: a driver is"),
        ({"MOCK_FAIL": "clGetDeviceIDs", "MOCK_ERROR": "-6"}, "the host is out of memory"),
        ({"MOCK_FAIL": "clCreateContext", "MOCK_ERROR": "-2"}, "the device is not available"),
        ({"MOCK_DEVICE": "embedded"}, "it lacks OpenCL's full profile"),
        ({"MOCK_DEVICE": "old"}, "it lacks OpenCL 1.2"),
    ],
)
def test_no_usable_device(environment, message):
    assert message in run(CASE, **environment).complaint()


@pytest.mark.parametrize(
    "function",
    ["clCreateBuffer", "clEnqueueWriteBuffer", "clEnqueueNDRangeKernel", "clEnqueueReadBuffer"],
)
def test_out_of_memory_fails_the_case_and_says_so(function):
    # Drivers allocate late, so any of these may be the one to find out.
    done = run(CASE, MOCK_FAIL=function, MOCK_ERROR="-4")
    assert (done.status, done.statuses) == (1, {"fail"})
    assert f"{function}: the device is out of memory" in done.out


def test_a_device_that_is_found_full_at_first_use_does_not_fail_a_huge_case():
    huge = "--filter=slice/u8/2147483904/begin2147483827/*/huge_tensor"
    full = {"MOCK_FAIL": "clEnqueueMigrateMemObjects", "MOCK_ERROR": "-4"}
    (case,) = karat("run", PORT, "--depth=full", huge, **full).cases
    assert case["status"] == "unsupported"
    assert "could not allocate device memory" in case["detail"]


def test_a_failed_build_shows_its_log():
    done = run(CASE, **change("long start = 0;", "long start = misspelt;"))
    assert (done.status, done.statuses) == (1, {"fail"})
    assert "the kernels do not build" in done.out
    assert re.search(r"slice\.cl:\d+.*misspelt", done.out)


def test_the_mock_can_fail_every_function_that_the_library_calls():
    def imports(path):
        return set(re.findall(rb"\0(cl[A-Z]\w+)(?=\0)", Path(path).read_bytes()))

    mock = b"".join(path.read_bytes() for path in Path("conformance/opencl").glob("mock*.c"))
    called = imports("accelerated/opencl/libkarat_opencl.so")
    assert len(called) > 20
    assert called <= set(re.findall(rb"cl[A-Z]\w+", mock))


def test_the_example_in_the_manual_prints_philox_s_first_block():
    done = subprocess.run(["conformance/opencl/example"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "6627e8d5 e169c58d bc57ac4c 9b00dbd8\n")
