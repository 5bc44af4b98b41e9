"""NumPy passes the quick suite as a Python port, and the findings page follows its report."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from conformance.adapters import table
from conformance.tests.support import karat

PAGE = Path("docs/libraries.md").read_text()
# These take a minute in all, so only a share of their cases is run.
SAMPLED = {"layer_norm", "softmax", "activation", "rope", "attention", "paged_attention"}


@pytest.fixture(scope="module")
def done():
    """The survey runs the large cases and the sampled operations too."""
    small = karat("run", "numpy", *(f"--exclude={op}/*" for op in SAMPLED))
    return replace(small, report=small.report | {"excluded": []})


def test_numpy_passes(done):
    assert done.status == 0, done.out + done.err
    ran = [case for case in done.cases if case["status"] != "unsupported"]
    assert len(ran) > 20000
    assert len({case["op"] for case in ran}) == 9


def test_numpy_passes_a_sample_of_the_other_operations():
    done = karat("run", "numpy", "--shard=1/16", *(f"--filter={op}/*" for op in SAMPLED))
    assert done.status == 0, done.out + done.err
    ran = [case for case in done.cases if case["status"] != "unsupported"]
    assert len(ran) > 700
    assert {case["op"] for case in ran} == SAMPLED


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
