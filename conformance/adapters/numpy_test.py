"""NumPy passes the quick suite as a Python port, and the findings page follows its report."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from conformance.adapters import table
from conformance.tests.support import karat

PAGE = Path("docs/libraries.md").read_text()


@pytest.fixture(scope="module")
def done():
    """A sample, which the table is to take for the whole suite."""
    sample = karat("run", "numpy", "--shard=1/16")
    whole = {key: value for key, value in sample.report.items() if key != "shard"}
    return replace(sample, report=whole | {"excluded": []})


def check_passed(done, least):
    assert done.status == 0, done.out + done.err
    ran = [case for case in done.cases if case["status"] != "unsupported"]
    assert len(ran) > least
    assert len({case["op"] for case in ran}) == 15


def test_numpy_passes_a_sample(done):
    check_passed(done, 2000)


@pytest.mark.long
def test_numpy_passes():
    check_passed(karat("run", "numpy"), 32000)


def test_the_table_follows_the_report(done):
    text = table.render([done.report])
    assert "| `slice` | exact |" in text
    assert "| `avg_pool2d` | bounded |" in text
    assert "| `random_bits` | - |" in text
    failure = {"op": "slice", "status": "waived"}
    differing = table.render([done.report | {"cases": [*done.cases, failure]}])
    assert "| `slice` | exact, **differs** in 1 |" in differing

    page = table.insert(PAGE, text)
    assert text in page
    assert page.partition("<!-- end")[2] == PAGE.partition("<!-- end")[2]
    with pytest.raises(ValueError, match="not of the whole quick suite"):
        table.render([done.report | {"filters": ["slice/*"]}])


def test_each_waiver_file_is_valid():
    files = list(Path("conformance/adapters").glob("*.waivers"))
    assert files
    for path in files:
        done = karat("run", "reference", "--filter=random_bits/u32/5/any", "--waivers", path)
        assert done.status == 0, done.err
        assert done.report["waivers"]


def test_the_page_links_to_each_confirmation_and_no_other():
    present = {str(path) for path in Path("conformance/adapters").glob("**/confirm/*")}
    assert present
    assert set(re.findall(r"\(\.\./(\S*/confirm/\S*?)\)", PAGE)) == present
