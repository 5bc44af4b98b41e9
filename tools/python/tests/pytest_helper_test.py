"""karat.operation_tests, as the manual uses it."""

import os
import re
import subprocess
import sys
from pathlib import Path

PORT = """
import karat

def philox_block(keys, counters):
    return karat.reference.philox_block(keys, counters)

def winograd_filter(weights, precision):
    return -karat.reference.winograd_filter(weights, precision=precision)

def sparse_reorder(indices, values):
    raise karat.Unsupported
"""


def test_each_operation_passes_fails_or_is_skipped(tmp_path):
    page = Path("docs/python.md").read_text()
    example = re.search(r"## With pytest\s+```python\n(.*?)```", page, re.S)[1]
    example = example.replace('"my_kernels.py"', '"my_kernels.py", "--exclude=*/large"')
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests/test_it.py").write_text(example)
    (tmp_path / "tests/my_kernels.py").write_text(PORT)
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            "--config-file",
            os.devnull,
            "-p",
            "no:cacheprovider",
            "tests",
        ],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(Path("tools/python").absolute())},
        capture_output=True,
        text=True,
        check=False,
    )
    assert "1 failed, 1 passed, 29 skipped" in done.stdout
    assert "test_kernels[winograd_filter]" in done.stdout
    assert "WINO-5" in done.stdout
