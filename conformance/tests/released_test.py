"""A port, waivers and reports that the first release made."""

import json
import platform
from pathlib import Path

import pytest

from conformance.tests.support import karat

RELEASED = Path("conformance/tests/released").absolute()
CASES = ["--filter=max_pool2d/f32/nchw/2x?x?x?/k2x2s*/*", "--exclude=*/k2x2s*d*"]
LIBRARY = RELEASED / "libacme.so"


@pytest.fixture
def merged(tmp_path):
    shards = sorted(RELEASED.glob("*.json"))
    assert karat("report", "merge", *shards, f"--json={tmp_path}/old").status == 0
    return tmp_path / "old"


def test_its_reports_merge_verify_and_open_whole(merged, tmp_path):
    done = karat("report", "verify", merged, *CASES, f"--library={LIBRARY}")
    assert (done.status, "lowest finite number" in done.out) == (0, True)
    assert karat("report", "show", RELEASED / "1.json", f"--json={tmp_path}/copy").status == 0
    assert json.loads((tmp_path / "copy").read_text()) == json.loads(
        (RELEASED / "1.json").read_text()
    )


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the library is for x86-64")
def test_its_port_and_waivers_give_the_same_statuses(merged, tmp_path):
    done = karat("run", LIBRARY, *CASES, f"--waivers={RELEASED}/acme.waivers")
    before = {case["id"]: case["status"] for case in json.loads(merged.read_text())["cases"]}
    assert {case["id"]: case["status"] for case in done.cases} == before
    assert (done.status, "waived" in done.statuses) == (0, True)
    (tmp_path / "new").write_text(json.dumps(done.report))
    assert karat("report", "compare", merged, tmp_path / "new").status == 0
