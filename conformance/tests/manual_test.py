"""The examples in the manual work as it says."""

import re
import subprocess
import sys
from pathlib import Path

from conformance.tests.support import karat


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", Path("docs", page).read_text(), re.S)[1]


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}


def test_every_relative_link_leads_somewhere():
    notes = list(Path("accelerated").glob("*/README.md"))
    assert notes
    # Pages also link to source files, which are not among this test's data.
    checkout = Path("README.md").resolve().parent
    broken = []
    for page in [Path("README.md"), *Path("docs").rglob("*.md"), *notes]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
            target = checkout / (page.parent / path if path else page)
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append((page, path, anchor))
    assert broken == []
    readme = Path("README.md").read_text()
    assert [
        page for page in [*Path("docs").glob("*.md"), *notes] if f"({page})" not in readme
    ] == []


def test_the_case_file_example_is_exact(tmp_path):
    subprocess.run(
        [sys.executable, "-c", example("formats.md", "python")], cwd=tmp_path, check=True
    )
    assert karat("check", "pooled.safetensors", cwd=tmp_path).statuses == {"exact"}
