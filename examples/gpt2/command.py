"""Runs the gpt2 command, for the tests, the check and the benchmark."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from safetensors.numpy import load_file

GPT2 = Path("examples/gpt2/gpt2_core").absolute()


def users_path(text: str) -> Path:
    """A path as whoever typed `bazel run` means it."""
    return Path(os.environ.get("BUILD_WORKING_DIRECTORY", ""), text).absolute()


def run(*words: str | bytes | Path) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([GPT2, *words], capture_output=True, check=False)


def generate(model: Path, prompts: Sequence[str], *options: str) -> dict[str, Any]:
    """The command's JSON. Each sequence also gets its `logits`, and `printed` is the port's."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "logits.safetensors")
        done = run(f"--model={model}", "--json", f"--logits={file}", *options, "--", *prompts)
        if done.returncode != 0:
            sys.exit(done.stderr.decode(errors="replace").strip())
        logits = load_file(file)
    report: dict[str, Any] = json.loads(done.stdout) | {"printed": done.stderr}
    for index, sequence in enumerate(report["sequences"]):
        sequence["logits"] = logits[str(index)]
    return report
