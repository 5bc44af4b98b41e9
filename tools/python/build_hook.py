"""Has Bazel build the package's compiled files and resources, when pip makes a wheel."""

import subprocess
import sysconfig
import tarfile
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BazelHook(BuildHookInterface):  # type: ignore[misc]
    """pyproject.toml names this file."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError("Karat has compiled parts, so it cannot be installed with -e")
        for words in (["build", "//tools/python:built_files"], ["shutdown"]):
            subprocess.run([Path(self.root, "tools/bazel"), *words], cwd=self.root, check=True)
        self._folder = tempfile.TemporaryDirectory()
        with tarfile.open(Path(self.root, "bazel-bin/tools/python/built_files.tar")) as archive:
            archive.extractall(self._folder.name, filter="data")
        build_data["force_include"][self._folder.name] = "karat"
        build_data["pure_python"] = False
        # ctypes needs no particular Python.
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()
