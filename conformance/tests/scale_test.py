"""Several workers, shards, and a run that is interrupted."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from conformance.tests.support import KARAT, karat, processes_of, wait_until

PORT = Path("conformance/tests/libodd.so").absolute()
MANY = [f"--filter={op}_pool2d/f32/nchw/2x3x*" for op in ("avg", "max")]


@pytest.mark.parametrize(
    "oddity",
    ["wrong_value", *(pytest.param(each, marks=pytest.mark.long) for each in ("", "write_after"))],
)
def test_several_workers_give_the_report_of_one(oddity):
    one, three = (karat("run", PORT, *MANY, jobs, ODDITY=oddity) for jobs in ("-j1", "-j3"))
    assert len(one.cases) > 500
    assert three.report == one.report
    assert three.out == one.out


def test_several_workers_share_fresh_cases_and_stop_at_one_failure():
    ids = [case["id"] for case in karat("run", PORT, "--fresh=0.5", "-j", "3").cases]
    assert len(set(ids)) == len(ids) > 3
    done = karat("run", PORT, *MANY, "--jobs=3", "--fail-fast", ODDITY="wrong_value")
    assert (done.status, sum(case["fell_short"] for case in done.cases)) == (1, 1)
    assert not done.report["complete"]


@pytest.mark.parametrize("first", [0, 1])
def test_shards_cover_each_case_once(first):
    whole = karat("list", *MANY).out.split()
    shards = [karat("list", *MANY, f"--shard={i + first}/3").out.split() for i in range(3)]
    assert sorted(each for shard in shards for each in shard) == sorted(whole)
    assert min(map(len, shards)) > len(whole) / 4


def test_a_bazel_test_honours_sharding(tmp_path):
    def tests_of(**environment):
        command = [
            "conformance/reference_pool",
            "reference",
            "pool",
            "--large=sample",
            "--gtest_filter=max_pool2d.f16:max_pool2d.bf16",
        ]
        settings = os.environ | environment | {"XML_OUTPUT_FILE": str(tmp_path / "out.xml")}
        subprocess.run(command, env=settings, capture_output=True, check=True)
        return [
            each.get("name") for each in ElementTree.parse(tmp_path / "out.xml").iter("testcase")
        ]

    status = {"GTEST_TOTAL_SHARDS": "2", "GTEST_SHARD_STATUS_FILE": str(tmp_path / "status")}
    first, second = (tests_of(GTEST_SHARD_INDEX=str(i), **status) for i in range(2))
    assert first
    assert second
    assert sorted(first + second) == sorted(tests_of())
    assert (tmp_path / "status").exists()


@pytest.mark.parametrize(
    ("number", "jobs"), [(signal.SIGINT, 1), (signal.SIGINT, 3), (signal.SIGTERM, 1)]
)
def test_an_interrupt_leaves_an_incomplete_report_and_no_worker(tmp_path, number, jobs):
    library = shutil.copy(PORT, tmp_path)
    reports = [f"--{kind}={tmp_path}/report.{kind}" for kind in ("json", "junit", "html")]
    last = '{"format_version": 1, "spec_version": 1}'
    (tmp_path / "report.json").write_text(last)
    command = [KARAT, "run", library, *MANY, "--timeout=1000", f"-j{jobs}", *reports]
    with subprocess.Popen(
        command,
        env=os.environ | {"ODDITY": "hang"},
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        wait_until(lambda: sum(is_hung(each) for each in processes_of(library)) == jobs)
        assert (tmp_path / "report.json").read_text() == last
        for _ in range(100):  # `timeout` sends it twice.
            os.kill(run.pid, number)
        assert run.stderr.read().endswith("interrupted\n")
    assert run.returncode == -number
    assert processes_of(library) == []
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["complete"], report["passed"]) == (False, False)
    assert {case["status"] for case in report["cases"]} == {"exact"}
    assert ElementTree.parse(tmp_path / "report.junit").getroot().get("errors") == "1"
    assert ">Incomplete<" in (tmp_path / "report.html").read_text()
    assert len(list(tmp_path.iterdir())) == 4


def is_hung(pid):
    return Path(f"/proc/{pid}/comm").read_text() == "hung\n"
