"""The examples in the manual work as it says."""

import re
import subprocess
import sys
from pathlib import Path

from conformance.tests.support import karat


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", Path("docs", page).read_text(), re.S)[1]


def build_port(folder, source):
    (folder / "acme.c").write_text(source)
    include = Path("reference/include").absolute()
    flags = ["-std=c11", "-Wall", "-Werror", "-O2", "-shared", "-fPIC", f"-I{include}"]
    subprocess.run(["gcc", *flags, "acme.c", "-o", "libacme.so"], cwd=folder, check=True)
    return karat("run", "libacme.so", "--filter=max_pool2d/f32/*", cwd=folder)


def test_the_porting_example_passes_and_fails_with_its_bug(tmp_path):
    source = example("porting.md", "c")
    done = build_port(tmp_path, source)
    assert (done.status, done.statuses) == (0, {"exact", "bounded", "unsupported"})
    done = build_port(tmp_path, source.replace("best = -INFINITY", "best = 0"))
    assert done.status == 1
    assert "POOL-4" in done.out


def test_the_case_file_example_is_exact(tmp_path):
    subprocess.run(
        [sys.executable, "-c", example("case-files.md", "python")], cwd=tmp_path, check=True
    )
    assert karat("check", "pooled.safetensors", cwd=tmp_path).statuses == {"exact"}
