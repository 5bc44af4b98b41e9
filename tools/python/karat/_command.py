"""Starts the karat command, so that it runs `.py` ports in this interpreter."""

import os
import sys
from pathlib import Path

_PACKAGE = Path(__file__).absolute().parent


def program() -> Path:
    """In a wheel it is inside the package. Among Bazel's files it is two folders up."""
    installed = _PACKAGE / "_files/karat"
    return installed if installed.exists() else _PACKAGE.parents[1] / "karat"


def environment() -> dict[str, str]:
    """What the command needs set."""
    return os.environ | {"KARAT_PYTHON": sys.executable}


def main() -> None:
    """The package's console script."""
    os.execve(program(), ["karat", *sys.argv[1:]], environment())
