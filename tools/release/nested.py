"""For tests that run Bazel themselves, on a copy of the checkout."""

import os
import shutil
import subprocess
from pathlib import Path

CHECKOUT = Path("tools/defs.bzl").resolve().parent.parent


def copy_checkout(folder: Path) -> Path:
    """The files as they are now, which need not be committed."""
    left_out = [".git", ".*cache", "bazel-*", "external", "__pycache__", "user.bazelrc"]
    return shutil.copytree(CHECKOUT, folder, ignore=shutil.ignore_patterns(*left_out))


def run(command: list[str | Path], cwd: Path, **more: str) -> subprocess.CompletedProcess[str]:
    """Runs it without the settings of the test around it, and lets it install nothing."""
    outer = ("TEST_", "RUNFILES_", "XML_", "KARAT_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(outer)}
    environment |= {"KARAT_NO_INSTALL": "1"} | more
    done = subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, text=True, check=False
    )
    print(done.stdout, done.stderr)
    return done
