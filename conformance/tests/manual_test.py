"""The examples in the manual work as it says."""

import re
import subprocess
import sys
from pathlib import Path

from conformance.tests.support import karat


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", Path("docs", page).read_text(), re.S)[1]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}


def test_links_between_pages_lead_somewhere():
    pages = [Path("README.md"), *Path("docs").rglob("*.md")]
    broken = []
    for page in pages:
        for path, anchor in re.findall(r"\]\(([\w./-]*\.md|(?=#))#?([\w-]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append((page, path, anchor))
    assert broken == []
    readme = pages[0].read_text()
    assert [page for page in Path("docs").glob("*.md") if f"({page})" not in readme] == []


def test_the_case_file_example_is_exact(tmp_path):
    subprocess.run(
        [sys.executable, "-c", example("case-files.md", "python")], cwd=tmp_path, check=True
    )
    assert karat("check", "pooled.safetensors", cwd=tmp_path).statuses == {"exact"}
