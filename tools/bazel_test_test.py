"""The script behind karat_conformance_test, in the environment that Bazel gives each shard."""

import os
import subprocess
from xml.etree import ElementTree

import pytest

from conformance.tests.support import karat

ONE = "max_pool2d/f32/nchw/2x3x4x6/k2x2s2x2/bell"
SHARDS = 3


def statuses(folder, cases, oddity=""):
    """Of the shards, in ascending order."""
    found = []
    for shard in range(SHARDS):
        (folder / str(shard)).mkdir()
        environment = os.environ | {
            "ODDITY": oddity,
            "TESTBRIDGE_TEST_ONLY": cases,
            "TEST_TOTAL_SHARDS": str(SHARDS),
            "TEST_SHARD_INDEX": str(shard),
            "TEST_SHARD_STATUS_FILE": str(folder / "status"),
            "TEST_UNDECLARED_OUTPUTS_DIR": str(folder / str(shard)),
            "XML_OUTPUT_FILE": str(folder / f"{shard}.xml"),
        }
        command = ["tools/bazel_test.sh", "tools/karat", "conformance/tests/libodd.so"]
        found.append(subprocess.run(command, env=environment, check=False).returncode)
    return sorted(found)


# With the second, the other shards have only cases that the port has no kernel for.
@pytest.mark.parametrize("cases", [ONE, "max_pool2d/*/nchw/2x3x4x6/k2x2s2x2/bell"])
def test_a_shard_with_nothing_to_run_does_not_fail_a_right_port(tmp_path, cases):
    assert statuses(tmp_path, cases) == [0, 0, 0]
    roots = [ElementTree.parse(path).getroot() for path in tmp_path.glob("*.xml")]
    assert [root.get("errors") for root in roots] == ["0"] * SHARDS
    assert sum(int(root.get("tests")) - int(root.get("skipped")) for root in roots) == 1
    merged = karat("report", "merge", *tmp_path.glob("*/report.json"), "--json", tmp_path / "all")
    assert (merged.status, merged.out.splitlines()[-1]) == (0, "PASSED")


def test_a_wrong_port_fails_in_the_shard_that_has_the_case(tmp_path):
    assert statuses(tmp_path, ONE, "wrong_value") == [0, 0, 1]


@pytest.mark.parametrize(
    ("cases", "oddity"), [(ONE, "decline"), (ONE, "no_device"), ("misspelt/*", "")]
)
def test_it_is_no_pass_if_no_shard_runs_a_case(tmp_path, cases, oddity):
    assert statuses(tmp_path, cases, oddity) == [2, 2, 2]
