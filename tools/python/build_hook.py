"""Has Bazel build the package's compiled files and resources, when pip makes a wheel."""

import os
import platform
import re
import subprocess
import tarfile
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


def _platform_tag(folder: Path) -> str:
    """The wheel brings every library but glibc, so the newest version that it uses is the tag."""
    files = [folder / "libkarat.so", *(folder / "_files").rglob("*")]
    programs = [path for path in files if path.is_file() and path.read_bytes()[:4] == b"\x7fELF"]
    needs = subprocess.check_output(["readelf", "--version-info", *programs], text=True)
    minors = [int(each) for each in re.findall(r"\bGLIBC_2\.(\d+)", needs)]
    return f"{f'manylinux_2_{max(minors)}' if minors else 'linux'}_{platform.machine()}"


class BazelHook(BuildHookInterface):  # type: ignore[type-arg]
    """pyproject.toml names this file."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError("Karat has compiled parts, so it cannot be installed with -e")
        # pip hides what a build prints and asks, so this one must not run sudo or install extras.
        environment = os.environ | {"KARAT_MINIMAL": "1"}
        command = [f"{self.root}/tools/bazel", "--batch", "build", "//tools/python:built_files"]
        if subprocess.run(command, cwd=self.root, env=environment, check=False).returncode != 0:
            raise SystemExit("karat: the C parts could not be built; the cause is above")
        self._folder = tempfile.TemporaryDirectory()
        with tarfile.open(Path(self.root, "bazel-bin/tools/python/built_files.tar")) as archive:
            archive.extractall(self._folder.name, filter="data")
        build_data["force_include"][self._folder.name] = "karat"
        build_data["pure_python"] = False
        # ctypes needs no particular Python.
        build_data["tag"] = "py3-none-" + _platform_tag(Path(self._folder.name))

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()
